"""The outline of a graph, and its steps. Pictures, text and pages all show these."""
