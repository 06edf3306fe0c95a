"""Placing a graph from left to right, on as many lines as a slide needs."""
