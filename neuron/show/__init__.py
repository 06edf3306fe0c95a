"""Formulas, explanations, diagrams, plots and the lesson page. Loaded on first use."""
