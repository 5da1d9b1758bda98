"""What one look shows of a figure that is touched, hidden or away, and of the hands and arms around it."""

import math
from dataclasses import dataclass

import numpy as np

from referee.rules import MAX_PLAYERS, Figure
from referee.vision.detect.observation import Detection
from referee.vision.track.arms import Hand
from referee.vision.track.figures import IN_PLACE_MM, STILL_MM, Disturbance
from referee.vision.track.seats import SHOULDERS_MM
from referee.vision.track.tracker import Scene

from .stains import Stains

#: The unit of distance, about half a hand's width.
NEAR_MM = 50
#: A stain from this strength up says where the figure may be.
FAINT_STAIN = 0.05

#: The clues of a hand, in order.
OF_HAND = (
    "along",  # From the figure's place to the grip, towards the shoulder.
    "across",
    *("score", "speed", "leaving"),
    *("holds", "holds_other", "at_glimpse", "stained"),
    "at_other",  # At another figure.
    "far",
    *("closed", "covered"),
    "clutches",  # Closed, and at the figure's place.
)
#: The clues of a seat, in order. They need no hand to be found.
OF_SEAT = (
    *("covers", "covers_around", "reaches"),  # Its arms, at the figure's place.
    *("covers_glimpse", "glimpse_towards"),  # At the figure, if that shows elsewhere; and whether that is on its side.
    *("covers_stain", "stain_towards"),
)
#: The clues of the figure, in order.
OF_FIGURE = (
    *("here", "here_held", "shifted"),  # What the finder sees at its place.
    *("likeness", "changed", "colour_here"),  # What the pixels there show.
    *("cover", "cover_around", "veiled"),
    *("glimpse", "glimpse_held", "glimpse_away", "glimpse_cover", "glimpse_gripped", "glimpse_speed", "glimpse_scale"),
    *("stain", "stain_away", "stain_cover", "stain_at_glimpse"),
    *("others_gone", "steady", "step"),
)


@dataclass(frozen=True)
class Clues:
    """`hands` is (the scene's hands, OF_HAND), and `seats` is (MAX_PLAYERS, OF_SEAT)."""

    scene: Scene
    hands: list[list[float]]
    seats: np.ndarray
    figure: list[float]


def near(offset: complex, reach: float = NEAR_MM) -> float:
    return math.exp(-((abs(offset) / reach) ** 2))


def clues(spell: Disturbance, stains: Stains, scene: Scene, before: Scene) -> Clues:
    seen, origin, arms = scene.seen, spell.origin, scene.silhouettes
    here, glimpse = seen.near(spell.figure, origin.at, IN_PLACE_MM, 0), scene.glimpses.get(spell.figure)
    glimpse = glimpse if glimpse and glimpse.score > 0 else None
    plain = here is not None and here.score > 0.7 * origin.score and abs(here.at - origin.at) < STILL_MM
    colour, stain, stain_at, stained = (
        (stains.usual, 0.0, 0j, [0.0] * len(scene.hands)) if plain else stains.look(scene)
    )
    of_here = [here.score, here.held, abs(here.at - origin.at) / STILL_MM] if here else [0.0] * 3
    patch, usual = seen.patch(origin.at).astype(np.float32), origin.patch.astype(np.float32)
    changed = float(abs(patch / (patch.mean() + 9) - usual / (usual.mean() + 9))[2:-2, 2:-2].mean())
    seats = np.zeros((len(OF_SEAT), MAX_PLAYERS), np.float32)
    seats[:3] = arms.around(origin.at, 25), 2 * arms.around(origin.at, 80), arms.nearness(origin.at, 2 * NEAR_MM)
    of_glimpse, of_stain = [0.0] * 7, [0.0] * 4
    if glimpse:
        seats[3:5] = 2 * glimpse.score * _carried(scene, origin.at, glimpse.at)
        of_glimpse = [1.5 * glimpse.score * value for value in (1, *_of_glimpse(spell, glimpse, scene, before))]
    if stain > FAINT_STAIN:
        seats[5:] = 2 * stain * _carried(scene, origin.at, stain_at)
        away, at_glimpse = _away(stain_at - origin.at), near(stain_at - glimpse.at, 25) if glimpse else 0
        of_stain = [2 * stain * value for value in (1, away / 2, seen.cover(stain_at, IN_PLACE_MM), at_glimpse)]
    figure = [
        *of_here,
        *(max(seen.likeness(origin.patch, origin.at), 0) ** 2, min(4 * changed, 2), colour),
        *(seen.cover(origin.at), seen.cover(origin.at, IN_PLACE_MM), 0 if plain else origin.veiled(seen)),
        *of_glimpse,
        *of_stain,
        *(len(set(Figure) - {spell.figure, *scene.standing}) / 2, seen.steady, min(5 * (scene.time - before.time), 2)),
    ]
    hands = [_of_hand(spell, scene, hand, glimpse, one) for hand, one in zip(scene.hands, stained, strict=True)]
    return Clues(scene, hands, seats.T, figure)


def _away(offset: complex) -> float:
    return math.log1p(abs(offset) / IN_PLACE_MM)


def _carried(scene: Scene, place: complex, at: complex) -> np.ndarray:
    """(2, MAX_PLAYERS): whose arm is at a figure that has left its place, and towards whom it has gone."""
    towards, ways = np.zeros(MAX_PLAYERS), SHOULDERS_MM * scene.seats - place
    towards[: len(ways)] = ((at - place) * ways.conj()).real / abs(ways) / (abs(at - place) + NEAR_MM)
    return np.array([2 * scene.silhouettes.around(at, 40), towards])


def _of_glimpse(spell: Disturbance, glimpse: Detection, scene: Scene, before: Scene) -> list[float]:
    earlier = before.glimpses.get(spell.figure, glimpse)
    return [
        glimpse.held,
        _away(glimpse.at - spell.origin.at),
        scene.seen.cover(glimpse.at, IN_PLACE_MM),
        max((near(hand.seen.at - glimpse.at) for hand in scene.hands), default=0),
        math.log1p(abs(glimpse.at - earlier.at) / STILL_MM) / 2,
        2 * math.log(glimpse.scale / spell.origin.last.scale),
    ]


def _of_hand(spell: Disturbance, scene: Scene, hand: Hand, glimpse: Detection | None, stained: float) -> list[float]:
    seen, index = hand.seen, list(Figure).index(spell.figure)
    relative = (seen.at - spell.origin.at) * seen.to_shoulder.conjugate() / NEAR_MM
    others = (standing.at for figure, standing in scene.standing.items() if figure is not spell.figure)
    return [
        *(relative.real, relative.imag, seen.score),
        min(abs(hand.velocity) / 700, 3),
        min(max((hand.velocity * seen.to_shoulder.conjugate()).real / 700, -3), 3),
        2 * seen.holds[index],
        2 * max(holds for other, holds in enumerate(seen.holds) if other != index),
        2 * glimpse.score * near(seen.at - glimpse.at) if glimpse else 0,
        2 * stained,
        max((near(seen.at - at) for at in others), default=0),
        abs(seen.at) / 250,
        *(2 * seen.closed, 2 * seen.covered),
        3 * seen.score * seen.closed * near(seen.at - spell.origin.at),
    ]
