"""Delimited text, workbooks, JSON and Parquet, as tables of links and of nodes."""
