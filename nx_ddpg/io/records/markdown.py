"""The plain text, links and tags in the body of a Markdown note."""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from nx_ddpg.io.limits import MAX_DEPTH
from nx_ddpg.io.records.wikitext import tidy

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

#: ``[[1]](https://...)`` is an ordinary link, with brackets in its text.
WIKILINK = re.compile(
    r"[!#]?\[\[(?P<target>[^\[\]|\n]+?)(?:\\?\|(?P<label>[^\[\]\n]*))?\]\](?!\((?:#|\w+:))"
)
ATTACHMENT = re.compile(
    r"\.(avif|bmp|gif|heic|jpe?g|png|svg|tiff?|webp|flac|m4a|mp3|ogg|wav|3gp|mkv|mov|mp4|ogv|webm"
    r"|pdf|epub|canvas|base|excalidraw|csv|docx?|pptx?|xlsx?|zip)$",
    re.IGNORECASE,
)
#: Not all digits. The range holds accents and vowel signs, which ``\w`` lacks.
_TAG = re.compile(r"(?<!\S)#(?P<tag>(?!\d+(?![\w/-]))(?:[\w/-]|[\u0300-\u0dff])+)")
_WEB_ADDRESS = re.compile(r"[a-z][a-z\d+.-]*:|//|www\.", re.IGNORECASE)
#: What hides text across CommonMark's blocks. Code is matched only to leave it as it is.
_HIDDEN = re.compile(
    r"""(?P<code>
        (?P<fence>`{3,}+|~{3,}+) .*? (?:(?P=fence)|\Z) | (?P<ticks>`++) [^\n]*? (?P=ticks) | \\.
    )
    | %%.*?%% | <!-- (?:(?!<!--).)*? -->
    | <(?P<tag>pre|code|script|style)[ >] (?:(?!<(?P=tag)).)*? </(?P=tag)>
    | \$\$[^`]*?\$\$ | \$(?!\s) [^$`\n]+ (?<!\s)\$(?!\w)  # Formulas, but not prices.
    | \{:?\ *[.#][\w-][^{}\n]*\}  # The attributes in { #anchor } would pass for tags.
    | \[\^[\w-]+\]:?  # A footnote would pass for the definition of a link.
    """,
    re.DOTALL | re.VERBOSE,
)
#: After MkDocs' admonitions and tabs, indented text is not code.
_CONTAINER = re.compile(r"(!!!|\?\?\?\+?|===) ")
_LEFTOVERS = re.compile(
    r"""(?:\b[a-z]+://|\bwww\.)\S+
    | ^\[![\w-]+\][+-]? | ^\[[ xX]\] | ^(?:!!!|\?\?\?\+?)\ \w+  # Callouts, tasks and admonitions.
    | \ \^[\w-]+$ | ^(?:id|collapsed)::\ .*  # The ids of blocks.
    | ^[-:|\ ]+$ | \| | (?<!\s)==+ | ==+(?!\s) | ^===  # Tables and highlights.
    """,
    re.MULTILINE | re.VERBOSE,
)


class Link(NamedTuple):
    target: str
    #: The text after the bar of a ``[[link]]``.
    label: str = ""
    is_markdown: bool = False


class Body:
    """What a reader sees of a note, apart from blocks of code, formulas and pictures."""

    def __init__(self, markdown: str) -> None:
        self.links: list[Link] = []
        self.tags: list[str] = []
        shown = _HIDDEN.sub(lambda found: found["code"] or "", markdown)
        self.text = tidy(_LEFTOVERS.sub(" ", self._blocks(shown)))

    def _blocks(self, markdown: str) -> str:
        lines, opening = [], ""
        for token in _parser().parse(markdown):
            if token.type == "inline":
                opening = token.content
                lines.append("".join(map(self._inline, token.children or ())))
            # Logseq indents the items under a heading.
            elif token.type == "code_block" and (
                _CONTAINER.match(opening) or token.content.startswith("- ")
            ):
                lines.append(self._blocks(token.content))
        return "\n".join(lines)

    def _inline(self, token: "Token") -> str:
        match token.type:
            case "text" | "code_inline":
                return token.content
            case "softbreak" | "hardbreak":
                return "\n"
            case "html_inline":
                return " "
            case "wiki":
                return self._wiki(token.meta["match"])
            case "link_open" | "image":
                self._address(str(token.attrGet("href") or token.attrGet("src") or ""))
        return ""

    def _wiki(self, found: re.Match[str]) -> str:
        if found.re is _TAG:
            self.tags.append(found["tag"])
            return found["tag"]
        link = wikilink(found)
        self.links.append(link)
        if found[0].startswith("#"):
            self.tags.append(link.target)
        if found[0].startswith("!") and ATTACHMENT.search(link.target):
            return ""
        return link.label or found["target"].partition("#^")[0].replace("#", " ")

    def _address(self, address: str) -> None:
        if found := WIKILINK.fullmatch(address):  # Logseq's [text]([[page]]).
            self.links.append(wikilink(found))
        elif not _WEB_ADDRESS.match(address):
            self.links.append(Link(unquote(re.split("[#?]", address)[0]), is_markdown=True))


def wikilink(found: re.Match[str]) -> Link:
    return Link(found["target"].partition("#")[0].strip(), found["label"] or "")


def _wiki_rule(state: "StateInline", silent: bool) -> bool:
    """Take a ``[[link]]`` or a ``#tag``, if one starts here."""
    span = state.src, state.pos, state.posMax
    found = WIKILINK.match(*span) or _TAG.match(*span)
    if not found:
        return False
    if not silent:
        state.push("wiki", "", 0).meta["match"] = found
    state.pos = found.end()
    return True


@cache
def _parser() -> "MarkdownIt":
    """Tables and blocks of HTML are read as paragraphs, so that the links in them stay whole."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH})
    parser.enable("strikethrough").disable("html_block")
    parser.inline.ruler.before("link", "wiki", _wiki_rule)
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    return parser
