"""One made-up bibliography, written as each database exports it."""

import csv
import io
import json
from typing import NamedTuple


class Work(NamedTuple):
    number: int
    author: str
    title: str
    year: int
    doi: str = ""
    cites: tuple[int, ...] = ()

    @property
    def abstract(self):
        return f"We study {self.title.lower()}, and compare graphs."

    @property
    def page(self):
        return 100 * self.number + 1


WORKS = [
    Work(1, "Alpha", "Sparse graphs from noisy tables", 2019, "10.1000/A1", (9,)),
    Work(2, "Müller", "Folding proteins, and sparse graphs", 2020, "", (1, 9)),
    Work(3, "Gamma", "Noisy tables of folding proteins", 2021, "10.1000/a3", (1, 2)),
    Work(4, "Delta", "Trees as sparse graphs", 2022, "10.1000/a4", (3,)),
]
OUTSIDE = Work(9, "Omega", "An outside work on trees", 2001)
BY_NUMBER = {work.number: work for work in [*WORKS, OUTSIDE]}
#: The citations, by title.
LINKS = {(w.title, BY_NUMBER[k].title) for w in WORKS for k in w.cites if k != OUTSIDE.number}
VENUE = "Journal of Examples"


def cited(work, style):
    return [style(BY_NUMBER[number]) for number in work.cites]


def wos_style(w):
    author = w.author.replace("ü", "u")
    return f"{author} A, {w.year}, J EXAMPLES, V7, P{w.page}" + f", DOI {w.doi}" * bool(w.doi)


def old_scopus_style(w):
    return f"{w.author}, A., Beta, B., {w.title} ({w.year}) J Ex, 7 (1), pp. {w.page}-{w.page + 9}"


def new_scopus_style(w):
    return f"{w.author} A.; Beta B., {w.title}, J Ex, 7, 1, pp. {w.page}-{w.page + 9}, ({w.year})"


def wos_fields(w):
    return {
        "PT": "J",
        "AU": [f"{w.author}, A", "Beta, B"],
        "TI": w.title,
        "SO": VENUE.upper(),
        "AB": w.abstract,
        "CR": cited(w, wos_style),
        "PY": w.year,
        "VL": 7,
        "BP": w.page,
        "DI": w.doi,
        "UT": f"WOS:{w.number:015}",
    }


def table(rows, delimiter=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter, lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({k: "; ".join(v) if isinstance(v, list) else v for k, v in row.items()})
    return text.getvalue()


def wos_text(works=WORKS):
    lines = ["FN Clarivate Analytics Web of Science", "VR 1.0"]
    for fields in map(wos_fields, works):
        for tag, value in fields.items():
            if value:
                lines.append(
                    f"{tag} " + "\n   ".join(value if isinstance(value, list) else [str(value)])
                )
        lines += ["ER", ""]
    return "\n".join([*lines, "EF", ""])


def wos_table(works=WORKS):
    return table(list(map(wos_fields, works)), "\t")


def wos_bibtex(works=WORKS):
    entries = []
    for w in works:
        author = w.author.replace("ü", r"{\"u}")
        fields = {"Author": f"{author}, A. and Beta, B.", "Title": w.title, "Journal": VENUE}
        fields |= {"Year": w.year, "Volume": 7, "Pages": f"{w.page}-{w.page + 9}", "DOI": w.doi}
        fields |= {"Abstract": w.abstract, "Unique-ID": f"ISI:{w.number:015}"}
        fields["Cited-References"] = "\n   ".join(f"{text}." for text in cited(w, wos_style))
        lines = "".join(f"{name} = {{{{{value}}}}},\n" for name, value in fields.items())
        entries.append(f"@article{{ ISI:{w.number:015},\n{lines}}}\n")
    return "\n".join(entries)


def scopus(works=WORKS, style=new_scopus_style):
    return table(
        [
            {"Authors": f"{w.author} A.; Beta B.", "Title": w.title, "Year": w.year}
            | {"Source title": VENUE, "Volume": 7, "Page start": w.page, "DOI": w.doi}
            | {"Abstract": w.abstract, "References": cited(w, style), "EID": f"2-s2.0-{w.number}"}
            for w in works
        ]
    )


def lens(works=WORKS):
    def lens_id(w):
        return f"000-000-000-000-{w.number:03}"

    return table(
        [
            {"Lens ID": lens_id(w), "Title": w.title, "Publication Year": w.year, "DOI": w.doi}
            | {"Author/s": f"Ann {w.author}; Bo Beta", "Abstract": w.abstract}
            | {"References": cited(w, lens_id)}
            for w in works
        ]
    )


def openalex_works(works=WORKS):
    def address(w):
        return f"https://openalex.org/W{w.number}"

    def inverted(text):
        words = text.split()
        return {word: [at for at, other in enumerate(words) if other == word] for word in words}

    return [
        {"id": address(w), "title": w.title, "publication_year": w.year}
        | {"doi": f"https://doi.org/{w.doi}" if w.doi else None}
        | {"authorships": [{"author": {"display_name": f"Ann {w.author}"}}]}
        | {"abstract_inverted_index": inverted(w.abstract), "referenced_works": cited(w, address)}
        for w in works
    ]


def ris(works=WORKS):
    return "".join(
        f"TY  - JOUR\nAU  - {w.author}, A.\nTI  - {w.title}\nPY  - {w.year}\nDO  - {w.doi}\n"
        f"AB  - {w.abstract}\nER  - \n\n"
        for w in works
    )


def pubmed(works=WORKS):
    return "".join(
        f"PMID- {w.number}\nDP  - {w.year} Jan\nTI  - {w.title}\n"
        + f"LID - {w.doi} [doi]\n" * bool(w.doi)
        + f"AB  - {w.abstract.replace(', and compare', ',' + chr(10) + '      and compare')}\n"
        + f"FAU - {w.author}, Ann\nSO  - J Ex. {w.year}.\n\n"
        for w in works
    )


WITH_REFERENCES = {
    "savedrecs.txt": wos_text(),
    "savedrecs.tsv": wos_table(),
    "savedrecs.bib": wos_bibtex(),
    "bibliometrix.csv": table(list(map(wos_fields, WORKS))),
    "scopus.csv": scopus(),
    "old-scopus.csv": scopus(style=old_scopus_style),
    "lens.csv": lens(),
    "page.json": json.dumps({"meta": {"count": 4}, "results": openalex_works()}, indent=1),
    "works.jsonl": "\n".join(map(json.dumps, openalex_works())),
}
WITHOUT_REFERENCES = {"works.ris": ris(), "pubmed.nbib": pubmed()}
