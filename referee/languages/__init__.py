"""The words of the pages, sheets, replays and subtitles: one JSON catalogue a language, in this folder.

Pages read the same files, with `web/static/common/i18n.js`. `phrases` are grouped by where they appear, and their keys
are unique across groups. `causes`, `errors` and `warnings` translate messages by their `cause`. Their English is in the
code that raises them (`rules.reasons` for causes), unless a page needs other words than the terminal.

A blank is a name in braces. `{figure.the}` takes that form of a figure's name, and `{figure.The}` adds a capital.
A list is joined with "or", or with "and" for `{players.and}`. On pages, `count` chooses from `{"one", "other"}`.
"""

import json
import re
import unicodedata
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.rules import Item, Reason

LANGUAGES = ("en", "fr", "de")
FOLDER = Path(__file__).parent
#: Put after a right-to-left name, so that a following number or sign is not drawn in front of it.
LEFT_TO_RIGHT_MARK = "\u200e"
_BLANK = re.compile(r"\{(\w+)(?:\.(\w+))?\}")
#: French drops the last letter of these words before a vowel.
_ELIDED = re.compile(r"\b(d|qu)e (\{\w+\})")


class Catalogue:
    """One language. Call it with a phrase's key and the values of its blanks."""

    def __init__(self, language: str) -> None:
        self._entries = json.loads((FOLDER / f"{language}.json").read_bytes())
        self._phrases = {key: text for group in self._entries["phrases"].values() for key, text in group.items()}
        self._elides = language == "fr"

    def __call__(self, key: str, /, **values: Any) -> str:
        return self._fill(self._phrases[key], values)

    def figure(self, figure: str, form: str = "name") -> str:
        words = self._entries["figures"][figure][form.lower()]
        return capital(words) if form.istitle() else words

    def colour(self, colour: str) -> str:
        return self._entries["colours"][colour]["name"]

    def item(self, item: Item) -> str:
        adjective = self._entries["colours"][item.colour][self.figure(item.shape, "gender")]
        return self("item", figure=item.shape, colour=adjective)

    def number(self, written: str) -> str:
        """Put this language's decimal sign into a formatted number or time."""
        return written.replace(".", self("decimal_sign"))

    def listed(self, words: Iterable[str], conjunction: str = "and") -> str:
        *first, last = map(isolated, words)
        return f"{', '.join(first)} {self(conjunction)} {last}" if first else last

    def reason(self, sentence: str) -> str:
        """Translate a doubt. Free text is not translated, and only gets a full stop."""
        if isinstance(sentence, Reason) and (phrase := self._entries["causes"].get(sentence.cause)):
            return self._fill(phrase, dict(sentence.details))
        return sentence if sentence.endswith((".", "?", "!")) else f"{sentence}."

    def _fill(self, phrase: str, values: dict[str, Any]) -> str:
        def fill(blank: re.Match[str]) -> str:
            value = values[blank[1]]
            if blank[1].endswith("figure"):
                return self.figure(value, blank[2] or "name")
            if isinstance(value, list):
                return self.listed(value, blank[2] or "or")
            return self.number(f"{value:.1f}") if isinstance(value, float) else isolated(str(value))

        def elide(found: re.Match[str]) -> str:
            vowel = unicodedata.normalize("NFD", fill_all(found[2])).lower().startswith(tuple("aeiouœæ"))
            return f"{found[1]}\u2019{found[2]}" if vowel else found[0]

        fill_all = partial(_BLANK.sub, fill)
        return fill_all(_ELIDED.sub(elide, phrase) if self._elides else phrase)


@cache
def catalogue(language: str) -> Catalogue:
    if language not in LANGUAGES:
        raise InputError(f"{language!r} is not a language of the referee. Use one of {', '.join(LANGUAGES)}.")
    return Catalogue(language)


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def runs_leftwards(text: str) -> bool:
    """Whether the text has letters of a right-to-left script, such as Arabic or Hebrew."""
    return not text.isascii() and any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)


def isolated(name: str) -> str:
    """End a right-to-left name with a mark, so that it does not reorder the text after it."""
    return name + LEFT_TO_RIGHT_MARK if runs_leftwards(name) and LEFT_TO_RIGHT_MARK not in name else name
