"""Multi-scale search for the most prominent card in one image whose scale is unknown."""

import statistics

import numpy as np

from referee.media import Frame
from referee.rules import ALL_CARDS, Figure
from referee.vision.geometry import as_array, mean

from .card_classifier import CARD_MM, MIN_CONFIDENCE, SURE_CONFIDENCE, Reading, read_card
from .figure_search import MIN_CLUSTER_SCORE, MIN_FIGURES, PHOTO_SPANS_MM, cluster, detect_pyramid, same_scale
from .observation import BACK, FACE, Detection

#: The least width of table that an image may show: one card's length.
MIN_SPAN_MM = 90
#: One view must be this sure of a card, or two that it is some known card: among many views, a few err by chance.
MIN_CARD_PROBABILITY = 0.8
#: Views whose centres are within this many card widths show one card. The next card's centre is a width away.
SAME_CARD_WIDTHS = 0.3
#: Views of one card differ in width by less than this fraction. Others show a part of it, or the table around it too.
WIDTH_TOLERANCE = 0.12
#: A view's vote is weighted by its probability of showing a card at all, to this power.
VOTE_POWER = 6
#: A card this many times wider than the flipped one is being held up to the lens. Perspective alone gives less.
HELD_UP_RATIO = 2.2
#: From this score up a detected face is a card, even if a hand or a reflection keeps it from being read.
CLEAR_FACE_SCORE = 0.7


def prominent_card(frame: Frame) -> Reading | None:
    """Read the flipped card if the image shows a game's table, and otherwise the largest card of a known deck."""
    width, height = frame.size_wh
    pyramid = list(detect_pyramid(frame, (MIN_SPAN_MM, PHOTO_SPANS_MM[1]), {}))
    # A scan or a tight crop has no table around the card: the image itself is the card.
    outlines = [np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)]
    outlines += [as_array(face.corners) for level in pyramid for face in level.of(FACE)]
    views = [read_card(frame, outline, np.roll(outline, 1, axis=0)) for outline in outlines]
    # A still has no later frames to pool, so a doubtful view is read again with its refined corners.
    for _ in range(2):
        views = [read_card(frame, v.corners) if MIN_CONFIDENCE < v.confidence < SURE_CONFIDENCE else v for v in views]
    if not (cards := _merge_views(views)):
        return None
    chosen = _choose(cards, [one for one in cluster(pyramid) if one.score >= MIN_CLUSTER_SCORE])
    return chosen if chosen and chosen.confidence >= MIN_CONFIDENCE else None


def _merge_views(views: list[Reading]) -> list[Reading]:
    """Average the views of each card. Taking the surest would hide the doubt that a reflection leaves."""
    cards, views = [], sorted(views, key=lambda view: -view.probabilities.sum())
    while views and (best := views.pop(0)).probabilities.sum() >= MIN_CARD_PROBABILITY:
        radius = SAME_CARD_WIDTHS * best.width_px
        same = [view for view in views if abs(view.centre - best.centre) <= radius]
        same = [view for view in same if abs(view.width_px / best.width_px - 1) < WIDTH_TOLERANCE]
        if max([best.confidence, *(view.probabilities.sum() for view in same)]) >= MIN_CARD_PROBABILITY:
            votes = np.sum([view.probabilities * view.probabilities.sum() ** VOTE_POWER for view in (best, *same)], 0)
            votes *= best.probabilities.sum() / votes.sum()
            cards.append(Reading(ALL_CARDS[votes.argmax()], float(votes.max()), best.corners, best.time, votes))
        views = [view for view in views if abs(view.centre - best.centre) > radius]
    return cards


def _choose(cards: list[Reading], found: list[Detection]) -> Reading | None:
    """Pick the card nearest the pile and the figures, as won cards lie by their owners. None if it is unreadable."""
    largest = max(cards, key=lambda card: card.width_px * card.probabilities.sum() ** VOTE_POWER)
    scale = statistics.median(card.width_px for card in cards) / CARD_MM[0]
    # The objects drawn on a card are not figures.
    found = [one for one in found if same_scale(one.scale, scale) and not any(_covers(card, one.at) for card in cards)]
    best = {one.kind: one.at for one in sorted(found, key=lambda one: one.score)}
    figures = [at for kind, at in best.items() if isinstance(kind, Figure)]
    landmarks = [best[BACK]] if BACK in best else []
    faces: dict[complex, Reading | None] = {card.centre: card for card in cards}
    if len(figures) >= MIN_FIGURES:
        landmarks.append(mean(figures))
        faces |= {one.at: None for one in found if one.kind == FACE and one.score >= CLEAR_FACE_SCORE}
    if not landmarks:
        return largest
    flipped = faces[min(faces, key=lambda at: sum(abs(at - landmark) for landmark in landmarks))]
    held_up = largest.width_px > HELD_UP_RATIO * (flipped.width_px if flipped else scale * CARD_MM[0])
    return largest if held_up else flipped


def _covers(card: Reading, point: complex) -> bool:
    return abs(point - card.centre) < card.width_px * CARD_MM[1] / CARD_MM[0] / 2
