"""The two ends of the data flow: what users bring to arrays, and arrays to graphs."""
