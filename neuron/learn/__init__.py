"""Models, losses, optimizers, training and storage."""
