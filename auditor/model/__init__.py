"""What a board is, once it has been loaded."""
