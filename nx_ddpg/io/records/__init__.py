"""Bibliographic exports and wikis. Each format becomes records, and the records a network."""
