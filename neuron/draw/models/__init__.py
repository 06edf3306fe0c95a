"""The pictures of a Neuron, a Layer and an MLP at work on one row."""
