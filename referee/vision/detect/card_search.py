"""Searches a single picture whose scale is not known, for the card that it is about."""

import statistics
from dataclasses import replace

import numpy as np

from referee.media import Frame
from referee.rules import ALL_CARDS, Figure
from referee.vision.geometry import as_array, mean

from .card_classifier import CARD_MM, PLAUSIBLE, SURE, Reading, read_card
from .figure_search import LEAST_SCORE, SPANS_MM, agreed, alike, at_every_scale
from .observation import BACK, FACE, Detection

#: The least width of table that a picture may show: one card's length.
CLOSEST_MM = 90
#: One view must be this sure of a card, or two that it is some card of ours: among many views, a few err by chance.
A_CARD = 0.8
#: Views whose middles are within this many card widths show one card. The next card's middle is a width away.
SAME_PLACE = 0.3
#: Views of one card differ in width by less than this share. Others show a part of it, or the table around it too.
SAME_WIDTH = 0.12
#: A view's say in the card's name falls steeply, by this power, as it doubts that it shows a card at all.
SAY = 6
#: So many figures show where the game is played. One or two may be in a player's hand, or be mistakes.
A_CIRCLE = 3
#: A card this many times wider than the flipped one is being shown to the lens. A low camera's nearest card is less.
SHOWN = 2.2
#: From this score up the finder's face is a card, even if a hand or a reflection keeps it from being read.
PLAIN_FACE = 0.7


def prominent_card(frame: Frame) -> Reading | None:
    """The flipped card if the picture shows a game's table, and otherwise the largest card of a known deck."""
    width, height = frame.size_wh
    looks = list(at_every_scale(frame, (CLOSEST_MM, SPANS_MM[1]), {}))
    # A scan or a tight crop has no table around the card: the picture itself is the card.
    outlines = [np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)]
    outlines += [as_array(face.corners) for look in looks for face in look.of(FACE)]
    views = [read_card(frame, outline, np.roll(outline, 1, axis=0)) for outline in outlines]
    # A still has no later frames to pool, so a doubtful view is read again within the corners that it found.
    for _ in range(2):
        views = [read_card(frame, view.corners) if PLAUSIBLE < view.confidence < SURE else view for view in views]
    if not (cards := _cards(views)):
        return None
    largest = max(cards, key=lambda card: card.width_px * card.probabilities.sum() ** SAY)
    chosen = _flipped(cards, [thing for thing in agreed(looks) if thing.score >= LEAST_SCORE], largest)
    return chosen if chosen and chosen.confidence >= PLAUSIBLE else None


def _middle(card: Reading) -> complex:
    return complex(*card.corners.mean(0))


def _covers(card: Reading, point: complex) -> bool:
    return abs(point - _middle(card)) < card.width_px * CARD_MM[1] / CARD_MM[0] / 2


def _cards(views: list[Reading]) -> list[Reading]:
    """One reading for each card that the views show."""
    cards = []
    views = sorted(views, key=lambda view: -view.probabilities.sum())
    while views and (best := views[0]).probabilities.sum() >= A_CARD:
        here = [abs(_middle(view) - _middle(best)) <= SAME_PLACE * best.width_px for view in views[1:]]
        same = [view for view, near in zip(views[1:], here, strict=True) if near]
        same = [view for view in same if abs(view.width_px / best.width_px - 1) < SAME_WIDTH]
        if best.confidence >= A_CARD or any(view.probabilities.sum() >= A_CARD for view in same):
            cards.append(_pooled(best, same))
        views = [view for view, near in zip(views[1:], here, strict=True) if not near]
    return cards


def _pooled(best: Reading, others: list[Reading]) -> Reading:
    """The views' mean opinion. Their surest would hide the doubt that a reflection leaves."""
    votes = np.sum([view.probabilities * view.probabilities.sum() ** SAY for view in (best, *others)], axis=0)
    probabilities = votes / votes.sum() * best.probabilities.sum()
    card = ALL_CARDS[probabilities.argmax()]
    return replace(best, card=card, confidence=float(probabilities.max()), probabilities=probabilities)


def _flipped(cards: list[Reading], things: list[Detection], largest: Reading) -> Reading | None:
    """The card nearest the pile and the figures, as won cards lie by their owners. None if that one is not read."""
    scale = statistics.median(card.width_px for card in cards) / CARD_MM[0]
    # The objects drawn on a card are not figures.
    things = [t for t in things if alike(t.scale, scale) and not any(_covers(card, t.at) for card in cards)]
    things.sort(key=lambda thing: thing.score)
    surest = {thing.kind: thing.at for thing in things}
    figures = [at for kind, at in surest.items() if isinstance(kind, Figure)]
    landmarks = [mean(figures)] if len(figures) >= A_CIRCLE else []
    landmarks += [surest[BACK]] if BACK in surest else []
    if not landmarks:
        return largest
    places: dict[complex, Reading | None] = {_middle(card): card for card in cards}
    if len(figures) >= A_CIRCLE:
        places |= {thing.at: None for thing in things if thing.kind == FACE and thing.score >= PLAIN_FACE}
    flipped = places[min(places, key=lambda at: sum(abs(at - landmark) for landmark in landmarks))]
    return largest if largest.width_px > SHOWN * (flipped.width_px if flipped else scale * CARD_MM[0]) else flipped
