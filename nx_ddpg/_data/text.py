"""The words of a text in any script."""

import html
import re
import unicodedata
from collections.abc import Collection
from html.parser import HTMLParser

import regex

_ASCII_WORD = re.compile(r"\w\w+")
#: Scripts that put no spaces between words.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"(?V1)([[{UNSPACED}]&&\w]+)|([\w--[{UNSPACED}]]{{2,}})")
#: Only markup has a closing or an empty tag. In other texts, < is a sign.
_MARKUP = re.compile(r"</\w|<(?:br|p)\s*/?>|<\w[^<>]*/>", re.IGNORECASE)
#: The stop list of the Glasgow Information Retrieval Group, less the words that name a subject.
_FUNCTION_WORDS = """a about above across after afterwards again against all almost alone along
    already also although always am among amongst amoungst an and another any anyhow anyone
    anything anyway anywhere are around as at be became because become becomes becoming been
    before beforehand behind being below beside besides between beyond both but by can cannot
    cant co could couldnt do done down due during each eg eight either eleven else elsewhere
    enough etc even ever every everyone everything everywhere except few fifteen fifty first
    five for former formerly forty four from further get had has hasnt have he hence her here
    hereafter hereby herein hereupon hers herself him himself his how however hundred i ie if in
    indeed into is it its itself last latter latterly least less many may me meanwhile might
    more moreover most mostly much must my myself namely neither never nevertheless next nine no
    nobody none noone nor not nothing now nowhere of off often on once one only onto or other
    others otherwise our ours ourselves out over own per perhaps please rather re same seem
    seemed seeming seems several she should since six sixty so some somehow someone something
    sometime sometimes somewhere still such ten than that the their them themselves then thence
    there thereafter thereby therefore therein thereupon these they third this those though
    three through throughout thru thus to together too toward towards twelve twenty two un under
    until up upon us very via was we well were what whatever when whence whenever where
    whereafter whereas whereby wherein whereupon wherever whether which while whither who
    whoever whole whom whose why will with within without would yet you your yours yourself
    yourselves"""


def without_markup(text: str) -> str:
    if "<" in text and _MARKUP.search(text):
        return _Text.of(text)
    return html.unescape(text) if "&" in text else text


def words_of(text: str) -> list[str]:
    """Return the words without case and markup. A script without spaces gives pairs of letters."""
    text = without_markup(text)
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    # Folding İ leaves a combining dot on the i.
    text = unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")
    words: list[str] = []
    for unspaced, word in _WORD.findall(text):
        letters = regex.findall(r"\X", unspaced) if unspaced else [word]
        words += list(map(str.__add__, letters, letters[1:])) or letters
    return words


def stop_list(stop_words: bool | Collection[str]) -> set[str]:
    """Return the English function words and the user's own, or none for False."""
    if stop_words is False:
        return set()
    own = [] if stop_words is True else words_of(" ".join(stop_words))
    return {*_FUNCTION_WORDS.split(), *own}


class _Text(HTMLParser):
    """Collects the text between the tags. Raised and lowered letters stay in their word."""

    parts: list[str]

    @classmethod
    def of(cls, markup: str) -> str:
        parser = cls()
        parser.parts = []
        parser.feed(markup)
        parser.close()
        return "".join(parser.parts)

    def handle_data(self, data: str) -> None:
        self.parts.append(data)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if not tag.endswith(("sub", "sup", "inf")):
            self.parts.append(" ")
