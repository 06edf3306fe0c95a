"""Models, their losses, and saving them."""
