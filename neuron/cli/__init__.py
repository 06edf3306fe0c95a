"""The `neuron` command and the reader of its data files."""
