"""MediaWiki dumps and folders of Markdown notes."""

import bz2
import gzip
import sys
import tempfile
import tracemalloc
from collections import Counter
from datetime import date
from pathlib import Path
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nx_ddpg.io.json_values import from_json, to_json
from nx_ddpg.io.records.mediawiki import read_dumps
from nx_ddpg.io.records.notes import read_notes


def revision(text, year=2020):
    return (
        f"<revision><id>{year}</id><timestamp>{year}-01-01T00:00:00Z</timestamp>"
        f"<contributor><id>1</id></contributor><text>{escape(text)}</text></revision>"
    )


def page(title, text="", ns=0, year=2020, extra=""):
    return f"<page><title>{title}</title><ns>{ns}</ns>{extra}{revision(text, year)}</page>\n"


def redirect(title, target):
    return page(title, extra=f"<redirect title={quoteattr(target)} />")


def dump(*pages, case="first-letter", name="dewiki"):
    return (
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n'
        f"<siteinfo><dbname>{name}</dbname><case>{case}</case><namespaces>"
        '<namespace key="0" /><namespace key="6">Datei</namespace>'
        '<namespace key="14">Kategorie</namespace><namespace key="100">Portal</namespace>'
        f"</namespaces></siteinfo>\n{''.join(pages)}</mediawiki>"
    ).encode()


def articles(folder, *parts):
    paths = [folder / f"{number}.xml" for number in range(len(parts))]
    for path, part in zip(paths, parts, strict=True):
        path.write_bytes(part)
    counts = Counter()
    return {record.id: record for record in read_dumps(paths, counts)}, +counts


def notes(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    counts = Counter()
    return {record.id: record for record in read_notes(folder, None, counts)}, +counts


@pytest.mark.parametrize(
    ("markup", "links"),
    [
        ("[[b_c]] [[ B  c |x]] [[:b c#Part]] [[B%20c]] [[B&nbsp;c]] [[B&#x20;c]]", ["B c"]),
        (
            "[[AT&amp;T]] [[Rock&notes]] [[ß]] [[e\u0301]] [[ა]]",
            ["AT&T", "Rock&notes", "ß", "É", "ა"],
        ),
        ("[[a]] [[#Part]] [[{{PAGENAME}} x]] [[B<!-- c -->]]", ["B"]),
        ("<!-- [[B]] --><nowiki>[[C]]</nowiki><pre>[[D]]</pre><math>[[E]]</math>", []),
        ("{{box|x=[[B]]}}<ref>[[C]]</ref>\n{|\n|[[D|d]]||[[E]]\n|}", ["B", "C", "D", "E"]),
        ("[[Datei:x.png|mini|A [[B]]]]<gallery>\nx.png|A [[C|c]]\n</gallery>", ["B", "C"]),
        ("[[portal:B]] [[User talk:B]] [[Bild:x.jpg]] [[:Category:B]] [[WP:B]]", []),
        ("[[fr:B]] [[:zh-yue:B]] [[Wikt:b]] [[s:B|b]]", []),
        ("[[CSI: Miami]] [[UTC+01:00]] [[re:publica]]", ["CSI: Miami", "UTC+01:00", "Re:publica"]),
    ],
)
def test_links_are_spelled_as_mediawiki_resolves_them(tmp_path, markup, links):
    records, _ = articles(tmp_path, dump(page("A", markup), page("Re:publica")))
    assert records["A"].references == links


def test_a_case_sensitive_wiki_keeps_initials(tmp_path):
    records, _ = articles(tmp_path, dump(page("a", "[[a]] [[A]] [[b]]"), case="case-sensitive"))
    assert records["a"].references == ["A", "b"]


def test_an_article_has_plain_text_and_categories(tmp_path):
    markup = """{{box|x=1}}__NOTOC__
'''Ants''' are [[insect]]s<ref name="a">Book</ref> &amp; [[B|bees]],<br>H<sub>2</sub>O.
== More ==
* [https://example.org A site] https://example.org
[[File:x.png|thumb|An [[ant]]|200px]]
[[kategorie:social_insects|Ant]] [[Category:Social insects]] [[fr:Fourmi]]"""
    record = articles(tmp_path, dump(page("A", markup)))[0]["A"]
    assert record.others == {"text": "Ants are insects & bees, H2O.\nMore\nA site\nAn ant"}
    assert (record.title, record.keywords) == ("A", ["Social insects"])


def test_redirects_are_followed_across_parts(tmp_path):
    first = dump(
        page("A", "[[One]] [[B]] [[Back]] [[Loop]] [[Away]] [[Old]]"),
        redirect("One", "Two"),
        redirect("Back", "A"),
        redirect("Loop", "Loop"),
        redirect("Away", "Portal:B"),
    )
    second = dump(redirect("Two", "B"), page("Old", "#redirect [[c#d]]"), page("Portal:B", ns=100))
    records, counts = articles(tmp_path, first, second)
    assert {name: x.references for name, x in records.items()} == {"A": ["B", "Loop", "C"]}
    assert counts == {"redirects": 6, "pages_skipped": 1}


def test_the_newest_revision_that_has_text_wins(tmp_path):
    deleted = revision("", 2024).replace("<text>", '<text deleted="deleted" bytes="9">')
    history = dump(page("A", "old", year=2001, extra=revision("new", 2022) + deleted))
    for parts in [history, dump(page("A", "older"))], [dump(page("A", "older")), history]:
        records, counts = articles(tmp_path, *parts)
        assert (records["A"].others["text"], counts) == ("new", {"duplicate_records": 1})


def test_old_revisions_are_not_held(tmp_path):
    path = tmp_path / "history.xml"
    path.write_bytes(dump(page("A", "new", extra=revision("word " * 20_000, 2001) * 300)))
    articles(tmp_path, dump(page("Imports")))
    tracemalloc.start()
    read_dumps([path], Counter())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 3


@pytest.mark.parametrize(("suffix", "compress"), [("bz2", bz2.compress), ("gz", gzip.compress)])
def test_compressed_dumps_whole_and_cut_off(tmp_path, suffix, compress):
    path = tmp_path / f"wiki.xml.{suffix}"
    path.write_bytes(compress(dump(page("A", "[[B]]"))))
    assert read_dumps([path], Counter())[0].references == ["B"]
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ValueError, match=r"wiki\.xml.*cut off"):
        read_dumps([path], Counter())


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (dump(page("A"), page("B"))[:-30], "cut off at or after line 4"),
        (dump(page("A & B")), "not well-formed.*line 3"),
        (dump(page("")), "line 3: a page has no title"),
        (dump(page("A")).replace(b"<text>", b'<text bytes="9">'), "line 3: a stub dump"),
        (dump(name="frwiki"), "line 2: frwiki is another wiki than dewiki"),
        (b'<!DOCTYPE m [<!ENTITY a "b">]>' + dump(), "line 1: the XML entity 'a' is refused"),
        (b"<graphml/>", "not <mediawiki>"),
        (b"", "not well-formed"),
    ],
    ids=range(8),
)
def test_bad_dumps_are_refused(tmp_path, part, message):
    with pytest.raises(ValueError, match=rf"1\.xml: .*{message}"):
        articles(tmp_path, dump(), part)


def test_a_missing_parser_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "mwparserfromhell", None)
    with pytest.raises(ImportError, match=r"pip install 'nx-ddpg\[wiki\]'"):
        articles(tmp_path, dump(page("A", "text")))


@pytest.mark.parametrize(
    "text",
    [
        *("[[My Note]]", "[[my note|shown]]", "![[My Note#^block]]", "[[far/My Note.md#Part]]"),
        *("[[../far/My Note]]", "[[Nickname]]", "[[20200101120000]]", "[x]([[Nickname]])"),
        *("[x](../far/My%20Note.md#part)", "[x](</far/my note.md> 'title')", "[x](My%20Note)"),
        *("[x][1]\n\n[1]: ../far/My%20Note.md", "[x](../../far/My%20Note/)", "![](My%20Note.md)"),
        *("|a|\n|-|\n|[[My Note\\|x]]|", "|a|\n|-|\n|[[My Note|x]]|", "<div>\n[[My Note]]\n</div>"),
        *('---\nup: ["[[My Note|x]]"]\n---', "---\nup: [[My Note]]\n---", "up:: [[My Note]]"),
        *("x[^1]\n\n[^1]: [[Nickname]]", "!!! note\n\n    [[My Note]]", "# A\n\t- [[My Note]]"),
        *("`%%` [[My Note]] `%%`", "$5 for [[My Note]], or $6", "`<!--` [[My Note]] `-->`"),
        pytest.param(
            "".join("\t" * n + "- x\n" for n in range(15)) + "\t" * 15 + "- [[My Note]]", id="deep"
        ),
    ],
)
def test_ways_to_link_to_a_note(tmp_path, text):
    target = "---\naliases: [nickname]\nid: 20200101120000\n---"
    records, _ = notes(tmp_path, {"near/a.md": text, "far/My Note.md": target})
    assert records["a"].references == ["My Note"]


@pytest.mark.parametrize(
    "text",
    [
        *("`[[b]]`", "```\n[[b]]\n```", "~~~\n[x](b.md)", "x\n\n    [[b]]", "<code>[[b]]</code>"),
        *("<!--\n\n[[b]]\n\n-->", "%%\n\n[[b]]\n\n%%", r"\[[b]]", "$[[b]]$", "$$\n[[b]]\n$$"),
        *("[[a]] [[#Part]] [x](#part) [x]()", "![[x.PNG|100]] [[x.pdf#page=2]] ![x](y.png)"),
        *("[x](https://example.org/b.md) [[1]](https://example.org) [x](mailto:b) [x](//b/b)",),
        *("[x](main.py) [x](src/) [x](LICENSE) [[data.h5]]",),
    ],
)
def test_what_is_no_link_to_a_note(tmp_path, text):
    records, _ = notes(tmp_path, {"a.md": text, "b.md": "", "LICENSE": "", "data.h5": ""})
    assert records["a"].references == []


def test_two_notes_of_one_name(tmp_path):
    text = "[[top]] [[twin]] [x](top.md) [[y/Twin]]"
    files = dict.fromkeys(["top.md", "long/top.md", "long/twin.md", "y/Twin.md"], "")
    records, _ = notes(tmp_path, files | {"long/a.md": text, "z/b.md": text})
    assert list(records) == ["a", "long/top", "long/twin", "top", "y/Twin", "b"]
    assert records["a"].references == ["top", "long/twin", "long/top", "y/Twin"]
    assert records["b"].references == ["top", "y/Twin"]


def test_names_with_dots_and_accents_and_notes_not_yet_written(tmp_path):
    files = {"a.md": "[[v1.2]] [[CAFÉ]] [[Node.js]] [[Later]]", "b.md": "[x](later.md) [[LATER]]"}
    records, _ = notes(tmp_path, files | {"v1.2.md": "", "cafe\u0301.md": ""})
    assert records["a"].references == ["v1.2", "café", "Node.js", "Later"]
    assert records["b"].references == ["Later"]


def test_a_note_has_plain_text_tags_and_fields(tmp_path):
    text = """---
title: No
tags: [007, Ants]
day: 2024-02-03
text: kept
---
# Head { #anchor }
> [!note] **Bold** ==and== [[b|shown]] [site](https://example.org) https://example.org/#x ^id
#ants #in/box #1984 \\#not `#code` ![[x.png|100]]
"""
    record = notes(tmp_path, {"a.md": text})[0]["a"]
    assert (record.title, record.keywords) == ("No", ["007", "Ants", "in/box"])
    assert record.others == {
        "day": date(2024, 2, 3),
        "original_text": "kept",
        "text": "Head\nBold and shown site\nants in/box #1984 #not #code",
    }
    assert from_json(to_json(record.others)) == record.others


def test_bad_front_matter_is_kept_as_text(tmp_path):
    fields = "title: Ants: a life\nday: 2024-13-45\nn: 3\nup: [[b]] [[c]]\nx: !!python/name:id"
    text = f"---\n{fields}\n---\nBody"
    records, counts = notes(tmp_path, {"a.md": text, "rules.md": "---\nProse\n\n---\nMore"})
    assert (records["a"].title, records["a"].references) == ("Ants: a life", ["b", "c"])
    assert [records["a"].others[x] for x in ("day", "n", "text")] == ["2024-13-45", 3, "Body"]
    assert records["rules"].others == {"text": "Prose\nMore"}
    assert counts == {"bad_front_matter": 1}


def test_yaml_aliases_cannot_grow_without_limit(tmp_path):
    bomb = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    fronts = {"bomb": f"a0: &a0 x\n{bomb}", "loop": "a: &a [*a]\n", "fine": "a: &a x\nb: *a\n"}
    records, counts = notes(tmp_path, {f"{x}.md": f"---\n{y}---\n" for x, y in fronts.items()})
    assert all(len(to_json(record.others)) < 3000 for record in records.values())
    assert (records["fine"].others["b"], counts) == ("x", {"bad_front_matter": 2})


def test_other_files_are_counted_and_hidden_folders_ignored(tmp_path):
    names = ["a.md", "b.MARKDOWN", "x.png", "._a.md", ".trash/a.md", "logseq/bak/a.md"]
    records, counts = notes(tmp_path, dict.fromkeys(names, ""))
    assert (list(records), counts) == (["a", "b"], {"files_skipped": 2})


def test_logseq_pages(tmp_path):
    text = "tags:: ants, [[social life]]\ntype:: book\n\n- [[Zoo/Ants]] #[[to read]]\n  id:: 64a1"
    record = notes(tmp_path, {"journals/a.md": text, "pages/zoo___ants.md": ""})[0]["a"]
    assert record.keywords == ["ants", "social life", "to read"]
    assert record.references == ["social life", "zoo___ants", "to read"]
    assert record.others == {"type": "book", "text": "Zoo/Ants to read"}


def test_github_wikis_put_the_shown_text_first(tmp_path):
    files = {"Home.md": "[[see this|First Steps]]", "First-Steps.md": "[[home]]"}
    records, _ = notes(tmp_path / "project.wiki", files)
    assert [x.references for x in records.values()] == [["Home"], ["First-Steps"]]


def test_a_note_in_another_encoding_is_named(tmp_path):
    (tmp_path / "a.md").write_text("café", "utf-16")
    assert read_notes(tmp_path, "utf-16", Counter())[0].others["text"] == "café"
    with pytest.raises(ValueError, match=r"a\.md: not utf-8"):
        read_notes(tmp_path, "utf-8", Counter())


NAMES = st.from_regex(r"[A-C][a-c1é]{1,3}([ .][a-c1é]{1,2})?", fullmatch=True)


@given(st.dictionaries(NAMES, st.lists(NAMES, max_size=4), max_size=6), st.data())
def test_both_kinds_of_wiki_give_back_the_links_that_were_written(links, data):
    links = {name: [*others, *list(links)[:2]] for name, others in links.items()}
    expected = {x: [y for y in dict.fromkeys(others) if y != x] for x, others in links.items()}

    def written(names, *forms):
        return " ".join(data.draw(st.sampled_from(forms)).format(x, quote(x)) for x in names)

    common = "[[{0}]]", "[[{0}#Part|shown]]"
    pages = [page(x, written(y, *common, "{{{{t|[[:{1}]]}}}}")) for x, y in links.items()]
    files = {f"{x}.md": written(y, *common, "[shown]({1}.md)") for x, y in links.items()}
    with tempfile.TemporaryDirectory() as folder:
        for records, _ in notes(Path(folder), files), articles(Path(folder), dump(*pages)):
            assert {name: record.references for name, record in records.items()} == expected
