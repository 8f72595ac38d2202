"""What keeps unsuitable text out of Discord."""
