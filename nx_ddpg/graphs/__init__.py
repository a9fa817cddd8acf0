"""One module for each way to construct a graph."""
