"""The default_lexicon names of the figures in each language, as phones."""

from collections.abc import Iterator
from typing import NamedTuple

from referee.rules import Figure

#: What to prompt for, in the order of `Figure`. Any other five words do as well.
NAMES = {
    "en": tuple(Figure),
    "fr": ("fantôme", "bouteille", "souris", "livre", "fauteuil"),
    "de": ("Geist", "Flasche", "Maus", "Buch", "Sessel"),
}
#: For each figure: its articles, the ways to say its name, and its synonyms.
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
OTHER_LANGUAGE = -2.0


class Pronunciation(NamedTuple):
    figure: Figure
    phones: str
    odds: float = 0.0
    """The log odds that the figure is named this way, against the usual way."""


def default_lexicon(language: str | None) -> Iterator[Pronunciation]:
    """The names in every language. Those of `language`, if it is known, are the likeliest."""
    for code, figures in SPOKEN.items():
        odds = OTHER_LANGUAGE * (language not in (code, None))
        for figure, (articles, names, synonyms) in zip(Figure, figures, strict=True):
            yield from (Pronunciation(figure, synonym, odds + SYNONYM) for synonym in synonyms.split())
            for name in names.split():
                yield from (Pronunciation(figure, name, odds), Pronunciation(figure, 2 * name, odds + TWICE))
                yield from (Pronunciation(figure, article + name, odds + ARTICLE) for article in articles.split())
