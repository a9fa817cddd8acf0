"""DOIs and databases' ids, which files spell in many ways."""

import re
from collections.abc import Collection, Iterable
from urllib.parse import unquote

_DOI = re.compile(r"10\.\d{4,9}/\S+")
#: How each kind of id may be written. Its group holds the part that all spellings share.
_SPELLED = re.compile(
    r"(?:(?:https?://)?(?:dx\.|www\.)?doi\.org/|doi[: ] ?)*(?P<doi>10\.\d{4,9}/\S+)"
    r"|(?:https?://(?:api\.)?openalex\.org/(?:works/)?)?(?P<openalex>(?-i:W)\d+|(?<=/)w\d+)"
    r"|(?:wos|isi):?(?P<wos>[0-9a-z]{15})"
    r"|2-s2\.0-(?P<scopus>\d+)"
    r"|(?:https?://(?:www\.)?lens\.org/)?(?P<lens>(?:\d{3}-){4}\d\d[\dx])"
    r"|(?:pmid: ?|medline:|https?://pubmed\.ncbi\.nlm\.nih\.gov/)(?P<pmid>\d+)/?",
    re.IGNORECASE,
)


def work_key(text: str) -> str | None:
    """Return what all spellings of a work's id share, such as "openalex:w1", if it is one."""
    if not (found := _SPELLED.fullmatch(text)):
        return None
    kind = str(found.lastgroup)
    return f"{kind}:{unquote(found[kind]).lower()}"


def id_key(text: str) -> str:
    """Return the `work_key`, or any other id as it is."""
    return work_key(text) or text


def id_keys(texts: Iterable[str]) -> list[str]:
    return [text if text.isdecimal() else id_key(text) for text in texts]


def any_shared(texts: Iterable[str], others: Collection[str]) -> bool:
    """Whether any id is among the others, however the two spell it."""
    return not set(id_keys(others)).isdisjoint(map(id_key, texts))


def dois_in(text: str) -> list[str]:
    """Return the DOIs in a text, bare and in lower case, without the punctuation around them."""
    if "%" in text:
        text = unquote(text)
    dois = []
    for doi in _DOI.findall(text.lower()):
        doi = doi.rstrip(".,;")
        if doi[-1] in ")]" and doi.count(doi[-1]) > doi.count("(" if doi[-1] == ")" else "["):
            doi = doi[:-1]
        dois.append(doi)
    return dois
