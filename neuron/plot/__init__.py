"""Plots of a fit and of its cost."""
