"""Labels for all nodes from a few: propagation, classification, and better seeds."""
