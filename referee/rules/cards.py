"""Figures, colours and cards, and which figure a card asks for."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from itertools import combinations, permutations, product
from typing import NamedTuple

from referee.errors import InputError


class IllegalCardError(InputError, ValueError):
    """Raised for two items that no card shows together."""


class Colour(StrEnum):
    """The five colours, in the same order as their figures."""

    WHITE = "white"
    GREEN = "green"
    GREY = "grey"
    BLUE = "blue"
    RED = "red"


class Figure(StrEnum):
    """The five wooden figures, which are also the shapes drawn on the cards."""

    GHOST = "ghost"
    BOTTLE = "bottle"
    MOUSE = "mouse"
    BOOK = "book"
    CHAIR = "chair"

    @property
    def colour(self) -> Colour:
        """The colour of the wooden figure."""
        return _OWN_COLOUR[self]


_OWN_COLOUR = dict(zip(Figure, Colour, strict=True))


class Item(NamedTuple):
    """One of the two objects drawn on a card."""

    shape: Figure
    colour: Colour

    def __str__(self) -> str:
        return f"{self.colour} {self.shape}"


@dataclass(frozen=True)
class Card:
    """Two items with exactly one answer. They are kept in `Figure` order, so equal cards compare equal."""

    first: Item
    second: Item

    def __post_init__(self) -> None:
        items = (Item(Figure(shape), Colour(colour)) for shape, colour in self)
        first, second = sorted(items, key=lambda item: list(Figure).index(item.shape))
        object.__setattr__(self, "first", first)
        object.__setattr__(self, "second", second)
        if problem := _why_illegal(first, second):
            raise IllegalCardError(f'No card shows "{self}": {problem}. Check both shapes and both colours.')

    def __iter__(self) -> Iterator[Item]:
        return iter((self.first, self.second))

    def __str__(self) -> str:
        return f"{self.first}, {self.second}"

    @property
    def answer(self) -> Figure:
        """The figure that this card asks for."""
        return _answers(self.first, self.second)[0]

    @property
    def direct(self) -> bool:
        """Whether the answer is on the card in its own colour, and so not found by exclusion."""
        return any(item.colour is item.shape.colour for item in self)

    @property
    def reason(self) -> str:
        """Why that figure is the answer, as a clause with no capital and no full stop."""
        if self.direct:
            return f"the {self.answer} is in its own colour, {self.answer.colour}"
        shown = f"{self.first.shape}, {self.second.shape}, {self.first.colour} and {self.second.colour}"
        return f"no object is in its own colour; {shown} are on the card, so the {self.answer} is left"


@cache
def _answers(*items: Item) -> list[Figure]:
    direct = [shape for shape, colour in items if shape.colour is colour]
    return direct or [
        figure for figure in Figure if all(figure is not shape and figure.colour is not c for shape, c in items)
    ]


def _why_illegal(first: Item, second: Item) -> str | None:
    if first.shape is second.shape:
        return "its two shapes must differ"
    if first.colour is second.colour:
        return "its two colours must differ"
    answers = _answers(first, second)
    return f"it would have {len(answers)} answers ({', '.join(answers)})" if len(answers) > 1 else None


ALL_CARDS = tuple(
    Card(*map(Item, shapes, colours))
    for shapes, colours in product(combinations(Figure, 2), permutations(Colour, 2))
    if not _why_illegal(*map(Item, shapes, colours))
)
"""The 120 cards that have exactly one answer. A box holds 60 of them."""
