"""What reading left out or merged. Each count that is not zero stands in ``G.graph``."""

import networkx as nx

from nx_ddpg._data.report import INDEX

#: Each count's attribute, and its line in the command's summary.
COUNTS = {
    "files_skipped": "Files not read",
    "pages_skipped": "Pages that are no articles",
    "redirects": "Redirects followed",
    "bad_front_matter": "Notes whose front matter is no YAML",
    "stray_lines": "Lines outside the records skipped",
    "empty_records": "Records skipped for lack of a title, text, id and references",
    "incomplete_records": "Records that seem cut off",
    "unnamed_references": "References that name no work",
    "self_references": "References of a work to itself",
    "comment_lines": "Comment lines skipped",
    "title_rows": "Title rows skipped",
    "repeated_headers": "Repeated headers skipped",
    "sheets_skipped": "Sheets not read",
    "zero_entries": "Stored zeros that are no link",
    "rows_merged": "Repeated rows merged",
    "repeated_nodes": "Repeated rows of nodes merged",
    "nodes_dropped": "Nodes dropped for lack of features",
    "links_dropped": "Links dropped with them",
    "labels_dropped": "Labels dropped for lack of a node",
    "nodes_kept": "Nodes kept without features",
    "empty_texts": "Nodes without text",
    "placeholder_texts": "Placeholders taken for no text",
}
#: The references of an export that mean one of its records, by the rule that found it.
MATCHES = {
    "matched_by_id": "id",
    "matched_by_doi": "DOI",
    "matched_by_page": "author, year, volume and page",
    "matched_by_title": "title and year",
    "matched_by_source": "author, year and source",
    "matched_by_name": "name",
}
#: All that ``G.graph`` says about the reading of files.
FILE_FACTS = (
    *("formats", "records", "duplicate_records", "merged_records", "export_notes"),
    *("references_listed", "references_outside", *MATCHES, *COUNTS),
)


def forget_counts(G: nx.Graph) -> None:
    """Remove the counts that a stored result has kept of the files that it was made from."""
    if INDEX in G.graph:
        for name in FILE_FACTS:
            G.graph.pop(name, None)
