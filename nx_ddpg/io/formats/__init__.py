"""Graph files and matrices, and what their writers share."""
