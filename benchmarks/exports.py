"""Reading bibliographic exports.

python -m benchmarks.exports matching FILE ...   The rules' precision and recall, with DOIs hidden.
python -m benchmarks.exports speed [FILE ...]    Beside metaknowledge, on Web of Science's text.
python -m benchmarks.exports growth              Reading and refining 5,000 and 50,000 records.
"""

import collections
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import nx_ddpg as nd
from benchmarks.harness import GIB, in_fresh_process, table, timed
from nx_ddpg._data.build import gc_paused
from nx_ddpg.io.ids import dois_in
from nx_ddpg.io.records.collection import read_records
from nx_ddpg.io.records.record import Record
from nx_ddpg.io.records.resolving import resolve_references
from nx_ddpg.io.records.sources import source_of


def matching(*paths):
    """Judge the references that have a DOI. A match to a record with another or none is wrong."""
    rows = []
    for path in paths:
        records = source_of(path, None).records(Counter())
        by_doi = {record.doi: record.id for record in records if record.doi}
        cited = [text for record in records for text in record.references if dois_in(text)]
        truths = [{by_doi[doi] for doi in dois_in(text) if doi in by_doi} for text in cited]
        hidden = [re.sub(r"(?i)[,. ]*(DOI |https?://\S*|10\.\d{4,}/).*", "", t) for t in cited]
        citing = [Record(f"citing {at}", references=[text]) for at, text in enumerate(hidden)]
        blind = [replace(record, doi="", references=[]) for record in records]
        resolve_references(blind + citing, Counter())
        ids = {record.id for record in records}
        found = [ids.intersection(record.references) for record in citing]
        right = sum(bool(a & b) for a, b in zip(found, truths, strict=True))
        matched, proven = sum(map(bool, found)), sum(map(bool, truths))
        shares = (f"{100 * right / max(total, 1):.1f}" for total in (matched, proven))
        rows.append([Path(path).name, f"{len(cited):,}", f"{proven:,}", *shares])
    print(table(["file", "references with a DOI", "inside", "precision", "recall"], rows))


def write_export(path, n, seed=0):
    """Write n made-up records on 50 topics, each with 180 words and 40 references.

    A tenth of the references stay inside. Seven in ten have a DOI, and half of the others are
    cited only once.
    """
    rng = np.random.default_rng(seed)
    syllables = np.array([a + b for a in "bdfgklmnprstvz" for b in "aeiou"])
    lexicon = np.array(list(map("".join, rng.choice(syllables, (60_000, 4)))))
    frequency = np.cumsum(1 / (np.arange(len(lexicon)) + 10))

    def cite(work):
        doi = f", DOI 10.1000/ex.{work}" * (work % 10 < 7)
        return "{} A, {}, {}, V{}, P{}".format(*describe(work)) + doi

    def describe(work):
        author, venue = lexicon[work % 20_011].title(), f"J {lexicon[work % 499].upper()} RES"
        return author, 1990 + work % 31, venue, 1 + work % 97, 1 + work % 1009

    with open(path, "w", encoding="utf-8-sig") as file:
        file.write("FN Clarivate Analytics Web of Science\nVR 1.0\n")
        for work in range(n):
            topic, ranks = work % 50, np.searchsorted(frequency, rng.random(180) * frequency[-1])
            text = lexicon[(ranks + 1000 * topic * (rng.random(180) < 0.3)) % len(lexicon)]
            inside = topic + 50 * rng.integers(max(work // 50, 1), size=4)
            shared = n + topic + 50 * (n / 10 * rng.random(18) ** 3).astype(int)
            once = 10 * n + 18 * work + np.arange(18)
            references = "\n   ".join(map(cite, np.concatenate([inside, shared, once]).tolist()))
            author, year, venue, volume, page = describe(work)
            file.write(
                f"PT J\nAU {author}, A\n   {text[0].title()}, B\nTI {' '.join(text[:10])}\n"
                f"SO {venue}\nLA English\nDT Article\nDE {'; '.join(text[10:15])}\n"
                f"AB {' '.join(text[15:])}\nC1 Example Univ, Dept {text[1]}, Zürich.\n"
                f"CR {references}\nNR 40\nTC {work % 83}\nJ9 {venue}\nPY {year}\nVL {volume}\n"
                f"BP {page}\nEP {page + 9}\nDI 10.1000/ex.{work}\nUT WOS:{work:015}\nER\n\n"
            )
        file.write("EF\n")


def speed(*paths):
    """metaknowledge builds no features, so the ratio is to reading, matching and the graph."""
    collections.Hashable = Hashable  # metaknowledge needs this old name.
    import metaknowledge

    metaknowledge.VERBOSE_MODE = False

    def matched(path):
        with gc_paused():
            records = read_records([path], None, Counter())
            return records.links(outside=False).graph([], None, Counter())

    calls = nd.read_network, matched, lambda p: metaknowledge.RecordCollection(p).networkCitation()
    with tempfile.TemporaryDirectory() as folder:
        write_export(made_up := Path(folder, "5,000 made-up records.txt"), 5000)
        rows = []
        for path in *paths, made_up:
            runs = [[timed(partial(call, str(path)))[0] for call in calls] for _ in range(5)]
            whole, ours, theirs = np.min(runs, axis=0)
            seconds = (f"{value:.2f} s" for value in (whole, ours, theirs))
            rows.append([Path(path).name, *seconds, f"{theirs / ours:.1f}"])
    print(table(["file", "`read_network`", "without features", "metaknowledge", "ratio"], rows))


def _read_and_refine(warm_up, path):
    nd.refine_graph(nd.read_network(warm_up), "features")
    reading, G = timed(lambda: nd.read_network(path))
    return reading, timed(lambda: nd.refine_graph(G, "features"))[0], G.number_of_edges()


def growth():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        write_export(warm_up := Path(folder, "warm-up.txt"), 2000)
        for n in 5000, 50_000:
            write_export(path := Path(folder, "export.txt"), n)
            (*seconds, links), peak = in_fresh_process(_read_and_refine, warm_up, path)
            times = (f"{value:.1f} s" for value in (*seconds, sum(seconds)))
            rows.append([f"{n:,}", f"{links:,}", *times, f"{peak / GIB:.2f} GiB"])
    print(table(["records", "links", "reading", "refining", "both", "peak"], rows))


if __name__ == "__main__":
    {case.__name__: case for case in (matching, speed, growth)}[sys.argv[1]](*sys.argv[2:])
