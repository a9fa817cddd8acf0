"""Sphinx settings: ``sphinx-build -W docs docs/_build`` renders the manual and the reference."""

import nx_ddpg

project = "nx_ddpg"
release = nx_ddpg.__version__

extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_click",
]
exclude_patterns = ["_build"]
templates_path = ["_templates"]

# In a docstring, `name` links to the call of that name, if there is one.
default_role = "py:obj"
# The docstrings give the types in words, which keeps the signatures short.
autodoc_typehints = "none"
numpydoc_show_class_members = False
myst_heading_anchors = 3
# Curly quotes would spoil values such as "auto", and dashes options such as --lam.
smartquotes = False

html_theme = "furo"
html_title = project
html_show_copyright = False


def skip_scikit_learn(app, what, name, member, skip, options):
    """Leave out the methods that scikit-learn adds, whose docstrings link into its own manual."""
    return True if (getattr(member, "__module__", None) or "").startswith("sklearn") else None


def examples_as_code(app, ctx, lines):
    """Set a verb's examples as shell code. sphinx-click gives them as a line block."""
    for at, line in enumerate(lines):
        if line.startswith("| Example"):
            lines[at : at + 1] = [".. code-block:: sh", ""]
        elif line.startswith("|  "):
            lines[at] = line[1:]


def setup(app):
    app.connect("autodoc-skip-member", skip_scikit_learn)
    app.connect("sphinx-click-process-description", examples_as_code)
