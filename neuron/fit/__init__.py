"""Lowering a cost: the objective, descent, the solvers, and what a run says of itself."""
