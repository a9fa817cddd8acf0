"""Communities, and their names."""
