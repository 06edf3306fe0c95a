"""The lesson page: the player, stepping through gradient descent."""
