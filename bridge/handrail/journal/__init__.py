"""What happened, kept on the person's computer."""
