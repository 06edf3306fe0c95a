"""Formulas as text: the printer and the parser."""
