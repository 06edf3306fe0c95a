"""Pictures of graphs and models, laid out by Graphviz."""
