"""Slides, and one player for them, for lessons and for the playground."""
