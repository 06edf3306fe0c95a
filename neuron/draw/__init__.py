"""Pictures of graphs and models, placed here and rendered by Graphviz."""
