"""The `neuron` command."""
