"""What a graph is used for: label propagation, projection and embedding."""
