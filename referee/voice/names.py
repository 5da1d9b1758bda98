"""The words that name the figures, as speech sounds: everyday ones, those of the samples, and those a game taught."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from referee.rules import Figure

from .phones import chances

#: What to prompt for, in the order of `Figure`. Any other five words do as well.
NAMES = {
    "en": tuple(Figure),
    "fr": ("fantôme", "bouteille", "souris", "livre", "fauteuil"),
    "de": ("Geist", "Flasche", "Maus", "Buch", "Sessel"),
}
#: For each figure: its articles, the ways to say its name, and its synonyms, which docs/voice.md lists.
SPOKEN = {
    "en": (
        ("də", "goust gost", "fantəm spuk"),
        ("də", "bɔtəl barəl", "flask"),
        ("də", "maʊs", "ɹat"),
        ("də", "bʊk", ""),
        ("də", "tʃeə tʃɛɹ", "amtʃeə aɹmtʃɛɹ sit soufə"),
    ),
    "fr": (
        ("lə ã", "fãtom", "spɛktʁ"),
        ("la yn", "butɛj", "flakõ"),
        ("la yn", "suʁi", ""),
        ("lə ã", "livʁ livʁə", "bukã"),
        ("lə ã", "fotøj", "ʃɛz laʃɛz kanape"),
    ),
    "de": (
        ("dɛr", "gaɪst", "gəʃpɛnst"),
        ("di", "flaʃə", "pʊlə"),
        ("di", "maʊs", "ratə"),
        ("das", "bux", ""),
        ("dɛr", "zɛsəl", "ʃtul zofa"),
    ),
}
#: The log odds of a synonym, against the plain name.
SYNONYM = -1.5
#: The log odds of a name with its article, against the plain name.
ARTICLE = -2.5
#: The log odds of saying a name twice, against once.
TWICE = -2.5
#: The log odds of another language, against the table's own.
ABROAD = -2.0
#: Fewer sounds than this are heard in too much else.
SHORTEST = 2


class Spelling(NamedTuple):
    figure: Figure
    phones: str
    odds: float = 0.0
    """The log odds that the figure is named this way, against the usual way."""


def everyday(language: str | None) -> Iterator[Spelling]:
    """The names in every language. Those of `language`, if it is known, are the likeliest."""
    for code, figures in SPOKEN.items():
        odds = ABROAD * (language not in (code, None))
        for figure, (articles, names, synonyms) in zip(Figure, figures, strict=True):
            yield from (Spelling(figure, synonym, odds + SYNONYM) for synonym in synonyms.split())
            for name in names.split():
                yield from (Spelling(figure, name, odds), Spelling(figure, 2 * name, odds + TWICE))
                yield from (Spelling(figure, article + name, odds + ARTICLE) for article in articles.split())


class Fits(NamedTuple):
    """How each of some spellings fits one voice."""

    figures: np.ndarray
    odds: np.ndarray
    chances: np.ndarray
    lengths: np.ndarray

    def by_figure(self, each: np.ndarray) -> np.ndarray:
        """Each figure's log odds, if the sound gives these to `each` spelling."""
        totals = np.full(len(Figure), -np.inf)
        np.logaddexp.at(totals, self.figures, self.odds + each)
        return totals


def fits(voice: np.ndarray, spellings: Sequence[Spelling]) -> Fits:
    figures, words, odds = zip(*(spelling for spelling in spellings if len(spelling.phones) >= SHORTEST), strict=True)
    indices, lengths = [list(Figure).index(figure) for figure in figures], [len(word) for word in words]
    return Fits(np.array(indices), np.array(odds), chances(voice, words), np.array(lengths))
