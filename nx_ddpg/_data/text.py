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
#: Words of scikit-learn's English stop list that say something about a subject.
_CONTENT_WORDS = """amount back bill bottom call con cry de describe detail empty fill find fire
    found front full give go inc interest keep ltd made mill mine move name part put see serious
    show side sincere system take thick thin top"""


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
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    if stop_words is False:
        return set()
    own = [] if stop_words is True else words_of(" ".join(stop_words))
    return set(ENGLISH_STOP_WORDS).difference(_CONTENT_WORDS.split()).union(own)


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
