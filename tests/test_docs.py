"""The manual's examples run, its links lead somewhere, and its reference is complete."""

import gzip
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import nx_ddpg as nd
from nx_ddpg.cli import main
from tests import bibliographies

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
#: Its examples need other libraries, and test_recipes.py runs them.
RECIPES = ROOT / "docs" / "recipes.md"
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
#: The files that the shell examples take for the user's own.
OWN_FILES = {
    "wos-scientometrics.txt": bibliographies.wos_text(),
    "management.csv.gz": bibliographies.wos_text(),
    "pubmed.nbib": bibliographies.pubmed(),
    "works.csv": "id,title,abstract,referenced_works\n"
    "W1,Sparse graphs,Learning a graph,W2|W9\nW2,Graphs from data,A sparse graph,W3\n"
    "W3,Protein folding,Folding at scale,\nW4,Folding by simulation,A protein,W3|W9\n",
    "review.csv": "id,title,abstract,decision\n"
    + "".join(
        f"p{k},{'Review' if k % 4 else 'Trial'} {k % 7}0,On drug {k % 5}0,"
        f"{('exclude' if k % 4 else 'include') * (k < 10)}\n"
        for k in range(40)
    ),
    "links.csv": "citing,cited\np1,p2\np2,p3\np3,p4\np1,p4\n",
    "papers.csv": "id,title,abstract,topic\n"
    "p1,Sparse graphs,Learning a graph,graphs\np2,Graphs from data,A sparse graph,\n"
    "p3,Protein folding,Folding at scale,\np4,Folding by simulation,A protein,biology\n",
}


def name(page):
    return page.name


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLE.search(p.read_text("utf-8")) and p != RECIPES], ids=name
)
def test_examples_run(page, tmp_path, monkeypatch, request):
    examples = EXAMPLE.findall(page.read_text("utf-8"))
    if any("m10-" in code for _, code in examples):  # In place of the guide's download.
        files = list(request.getfixturevalue("data_folder").glob("m10-*.txt"))
        if not files:
            pytest.skip("NX_DDPG_DATA lacks the M10 files")
        for path in files:
            shutil.copyfile(path, tmp_path / path.name)
    monkeypatch.chdir(tmp_path)
    for file, text in OWN_FILES.items():
        Path(file).write_bytes(
            gzip.compress(text.encode()) if file.endswith(".gz") else text.encode()
        )
    namespace = {}
    for language, code in examples:
        if language == "python":
            exec(code, namespace)
        for line in re.findall(r"^nx-ddpg (.*)", code.replace("\\\n", ""), re.MULTILINE):
            result = CliRunner().invoke(main, shlex.split(line, comments=True))
            assert result.exit_code == 0, result.output


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_reference_lists_every_public_name():
    page = (ROOT / "docs" / "reference" / "python.rst").read_text("utf-8")
    listed = re.findall(r"^(?:   |\.\. automodule:: nx_ddpg\.)(\w+)$", page, re.MULTILINE)
    assert sorted(listed) == sorted([*nd.__all__, *nd.plotting.__all__, *nd.datasets.__all__])
