"""Testing gradients by nudging, and marking answers."""
