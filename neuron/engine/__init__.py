"""The engine. Start with `core.py`."""
