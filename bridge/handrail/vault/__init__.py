"""Keys, tokens and encryption."""
