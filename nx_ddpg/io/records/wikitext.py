"""The plain text, links and categories in MediaWiki's markup."""

import html
import re
import sys
import unicodedata
from typing import Any
from urllib.parse import unquote

MAIN, FILE, CATEGORY, OTHER, INTERWIKI, LANGUAGE = "0", "6", "14", "other", "interwiki", "language"
#: Prefixes that a dump need not declare: English names, which work everywhere, and sister projects.
_OTHER_PREFIXES = (
    *("media", "special", "talk", "user", "user talk", "project", "project talk", "file talk"),
    *("image talk", "mediawiki", "mediawiki talk", "template", "template talk", "help"),
    *("help talk", "category talk", "wp", "wt", "commons", "meta", "wikibooks", "wikidata"),
    *("wikinews", "wikipedia", "wikiquote", "wikisource", "wikispecies", "wikiversity"),
    *("wikivoyage", "wikt", "wiktionary", "doi", "hdl", "mw", "voy"),
)
# Dumps list neither other wikis' prefixes nor other names for "File", so these go by their looks.
_LANGUAGE = re.compile(r"([a-z]{2,3}(-[a-z]+)*|simple):")
_INTERWIKI = re.compile(r"[a-z][a-z-]*:(?! )")
_PICTURE = re.compile(r"\w+:.*\.(gif|jpe?g|png|svg)", re.IGNORECASE)
_PICTURE_OPTION = re.compile(
    r"\s*(thumb|frame(less)?|left|right|center|upright|[\dx]+px|\w+=.*)\s*"
)

#: Stands for a template, whose text is unknown. No page's name may hold it.
_TEMPLATE = "\x7f"
_ILLEGAL = re.compile(r"[\x00-\x1f\x7f<>\[\]{}|]")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_ENTITY = re.compile(r"&#?\w+;")
_LEFTOVERS = re.compile(f"''+|__[A-Z]+__|{_TEMPLATE}")
_HIDDEN_TAGS = {
    *("ref", "references", "math", "chem", "ce", "score", "timeline", "graph", "hiero"),
    *("includeonly", "templatedata", "inputbox", "categorytree", "mapframe", "imagemap"),
}
_INLINE_TAGS = {"b", "i", "u", "s", "sub", "sup", "span", "small", "big", "code", "nowiki"}

_OPENERS = {
    *("TemplateOpen", "ArgumentOpen", "WikilinkOpen", "ExternalLinkOpen", "TagOpenOpen"),
    *("HTMLEntityStart", "HeadingStart", "CommentStart"),
}
_CLOSERS = {
    *("TemplateClose", "ArgumentClose", "WikilinkClose", "ExternalLinkClose", "TagCloseClose"),
    *("TagCloseSelfclose", "HTMLEntityEnd", "HeadingEnd", "CommentEnd"),
}


class Site:
    """How one wiki spells the names of its pages."""

    def __init__(self) -> None:
        self.name = ""
        self.capitalizes = True
        self.namespaces = dict.fromkeys(_OTHER_PREFIXES, OTHER)
        self.namespaces.update(file=FILE, image=FILE, category=CATEGORY)

    def split(self, link: str) -> tuple[str, str]:
        """Return a link's namespace and its page's name, which is empty if there can be none."""
        link = _ENTITY.sub(lambda entity: html.unescape(entity[0]), unquote(link))
        link = _DIRECTION_MARKS.sub("", unicodedata.normalize("NFC", link.partition("#")[0]))
        link = " ".join(link.replace("_", " ").split()).removeprefix(":").lstrip()
        prefix, colon, rest = link.partition(":")
        if _ILLEGAL.search(link) or link.startswith(":"):
            return OTHER, ""
        if colon and (namespace := self.namespaces.get(prefix.rstrip().casefold())):
            return namespace, self._capitalized(rest.lstrip())
        if _PICTURE.fullmatch(link):
            return FILE, rest
        if _INTERWIKI.match(link):
            return LANGUAGE if _LANGUAGE.match(link) else INTERWIKI, self._capitalized(link)
        return MAIN, self._capitalized(link)

    def _capitalized(self, name: str) -> str:
        initial = name[:1].title()  # Unlike upper(), it leaves Georgian alone, as MediaWiki does.
        return sys.intern(initial + name[1:] if self.capitalizes and len(initial) == 1 else name)


class Article:
    """What a reader sees of a page, apart from what its templates add."""

    def __init__(self, markup: str, site: Site) -> None:
        self.site = site
        self.links: list[str] = []
        #: These lead to other wikis, unless this one turns out to have pages of such names.
        self.interwiki_links: list[str] = []
        self.categories: list[str] = []
        self.text = tidy(_LEFTOVERS.sub("", self._plain(markup)))

    def _plain(self, markup: str) -> str:
        """Replace each element by its text, from the inside out.

        An open element is a list of the parts between its separators, each a list of pieces.
        """
        stack: list[list[list[str]]] = [[[]]]
        for token in _tokens(markup):
            kind = type(token).__name__
            if kind == "Text":
                stack[-1][-1].append(token["text"])
            elif kind in _OPENERS:
                stack.append([[]])
            elif kind in _CLOSERS:
                parts = ["".join(pieces) for pieces in stack.pop()]
                stack[-1][-1].append(self._element(kind, parts))
            else:
                stack[-1].append([])
        return "".join(stack[0][0])

    def _element(self, closer: str, parts: list[str]) -> str:
        match closer:
            case "WikilinkClose":
                return self._link(*parts)
            case "TemplateClose" | "ArgumentClose":
                return _TEMPLATE
            case "TagCloseClose":  # The name, any attributes, the contents, and the name again.
                return self._tag(parts[0].lower(), parts[-2])
            case "TagCloseSelfclose":
                return self._tag(parts[0].lower(), "")
            case "HTMLEntityEnd":  # The "#" and the "x" of a number are separators.
                return html.unescape(f"&{'#x'[: len(parts) - 1]}{parts[-1]};")
            case "ExternalLinkClose":
                return "".join(parts[1:])
            case "HeadingEnd":
                return parts[0]
        return ""

    def _link(self, target: str, label: str = "") -> str:
        namespace, name = self.site.split(target)
        is_inline = target.lstrip().startswith(":")
        if namespace == MAIN:
            self.links.append(name)
        elif namespace in (INTERWIKI, LANGUAGE):
            self.interwiki_links.append(name)
        if is_inline or namespace not in (CATEGORY, FILE, LANGUAGE):
            return label or target.lstrip(": ")
        if namespace == CATEGORY and name and name not in self.categories:
            self.categories.append(name)
        return f"\n{_caption(label)}\n" if namespace == FILE else ""

    def _tag(self, name: str, contents: str) -> str:
        if name in ("gallery", "imagemap"):  # The tokenizer leaves their contents as they are.
            lines = self._plain(contents).splitlines()
            contents = "\n".join(_caption(line.partition("|")[2]) for line in lines)
        if name in _HIDDEN_TAGS:
            return ""
        return contents if name in _INLINE_TAGS else f" {contents} "


def tidy(text: str) -> str:
    """Return the text without blank lines or runs of spaces."""
    return "\n".join(" ".join(words) for line in text.splitlines() if (words := line.split()))


def _caption(options: str) -> str:
    return next((x for x in reversed(options.split("|")) if not _PICTURE_OPTION.fullmatch(x)), "")


def _tokens(markup: str) -> list[Any]:
    """Use the tokens alone, as building mwparserfromhell's tree takes several times as long."""
    try:
        from mwparserfromhell import parser
    except ImportError:
        raise ImportError(
            "reading MediaWiki needs mwparserfromhell: pip install 'nx-ddpg[wiki]'"
        ) from None
    from mwparserfromhell.parser.tokenizer import Tokenizer

    # Quotes for bold and italics are left as text, since unmatched ones would derail it.
    return (parser.CTokenizer or Tokenizer)().tokenize(markup, 0, True)
