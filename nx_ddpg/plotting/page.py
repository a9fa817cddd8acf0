"""A map as one HTML file, made of the files in ``web/``."""

import html
import json
import re
from importlib.resources import files
from string import Template
from typing import Any

#: Modules that import only from earlier ones, so that the page can hold them as one.
SCRIPTS = "state.js", "scene.js", "view.js", "panel.js", "files.js", "controls.js"


def page(document: dict[str, Any]) -> str:
    """Return the page that shows the document, which ``state.js`` reads."""

    def read(name: str) -> str:
        return files(__package__).joinpath("web", name).read_text("utf-8")

    data = json.dumps(document, separators=(",", ":"), allow_nan=False)
    return Template(read("page.html")).substitute(
        heading=html.escape(document["heading"]),
        style=read("page.css"),
        data=data.replace("<", r"\u003c"),
        library=f"/*\n{read('vendor/LICENSE')}*/\n{read('vendor/d3.min.js')}",
        script=re.sub(r"(?m)^import [^;]*;\n|^export ", "", "\n".join(map(read, SCRIPTS))),
    )
