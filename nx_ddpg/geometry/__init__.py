"""Dissimilarities between rows of a feature matrix, and searches among them. Arrays only."""
