"""What publishers add to an abstract: headings and a copyright notice."""

import re

_SECTION = r"""(?:(?:research|practical|social|managerial|theoretical|main|principal|study|key
    |trial)\ )?(?:aim|approach|background|conclusion|context|contribution|design|discussion|finding
    |funding|implication|importance|interpretation|intervention|introduction|limitation|material
    |measurement|method|methodology|motivation|objective|originality|outcomes?\ measure|outcome
    |participant|patient|purpose|registration|relevance|result|setting|significance|subject
    |summary|value)s?\b"""
_HEADING = rf"([.?!)]\s+){_SECTION}(?:(?:\s*[/,&]\s*|,?\ and\ ){_SECTION})*"
_MARKED_HEADING = re.compile(rf"(?ix){_HEADING}(?:\s*:|\.\s|\s*[-–—]\s|[–—])")
_BARE_HEADING = re.compile(rf"(?ix){_HEADING}(?:\s*[-–—:])?")
#: An abstract with such a heading is structured, even where the export has lost its colons.
_SURE_HEADING = re.compile(r"originality ?/ ?value|methodology ?/ ?approach")
_SIGN = r"(?:copyright:? )?(?:©|\(c\) ?(?:19|20)\d\d\b)"
_CLOSING_NOTICE = re.compile(
    rf"(?i)(?<=[\s.])(?:crown )?{_SIGN}"
    r"|(?<=\. )(?:published by|all rights reserved|copyright \d{4})"
)
#: Scopus puts the notice first, and its last stop right before the text or a capitalised word.
_OPENING_NOTICE = re.compile(
    rf"(?i:{_SIGN}.{{0,150}}?all rights reserved\.|{_SIGN}.{{0,150}}?[^\d]\.)(?=\s*[A-Z][a-z ])"
)
#: A closing notice starts within this many characters of the end.
NOTICE_LENGTH = 250


def without_boilerplate(text: str) -> str:
    """Return a text without its copyright notice and, if it has several, its headings."""
    if opening := _OPENING_NOTICE.match(text):
        text = text[opening.end() :].lstrip()
    if closing := _CLOSING_NOTICE.search(text, max(len(text) - NOTICE_LENGTH, 0)):
        text = text[: closing.start()]
    is_sure = "/" in text and _SURE_HEADING.search(text.lower())
    bare, headings = (_BARE_HEADING if is_sure else _MARKED_HEADING).subn(r"\1", f". {text}")
    return bare[2:] if headings > 1 else text
