"""The measurements stored with an event. They are JSON data, which the rules carry but never read.

Any field may be absent. A hand-edited record may hold any value, so code that reads one must check it.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypedDict

Point: TypeAlias = Sequence[float]
"""[x, y] in pixels of the upright picture."""


class FlipEvidence(TypedDict, total=False):
    confidence: float
    """The probability that the card is read right."""
    corners: Sequence[Point]
    """Clockwise from the card's own top left."""
    read_at: float
    """The time of the frame that the corners are in."""


class GrabEvidence(TypedDict, total=False):
    confidence: float
    """The probability that this player took this figure."""
    ruling: float
    """The probability that the ruling on its round is right."""
    speed: float
    """The speed of the fastest hand near the figure, in millimetres a second."""
    place: Point
    """Where the figure stood."""
    arrived: float
    """When this player's hand reached that place."""
    rivals: dict[str, float]
    """When the hand of each other player who went for this figure reached that place."""
    arrival_error: float
    """The ± seconds on the time between this player's arrival and a rival's."""


class ShoutEvidence(TypedDict, total=False):
    until: float
    """When the word ended."""
    chance: float
    """The probability of this player, word and order, over all hypotheses. All wrong names count as one word."""


class ViewEvidence(TypedDict, total=False):
    px_per_mm: float
    """The picture's scale among the figures."""
    figures: Mapping[str, Point]
    """Where each figure on the table stands."""
    hands: list[list[Any]]
    """[player, x, y] for each hand's grip."""
    card: Sequence[Point] | None
    """The corners of the card in play."""
