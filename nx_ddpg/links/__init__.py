"""What a link looks like: explaining the given ones, and suggesting the missing ones."""
