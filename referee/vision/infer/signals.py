"""What the looks around a disturbance show of its figure and of each player's hands, as the grab network takes it."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from referee.rules import Figure
from referee.vision.detect.observation import HAND, Detection
from referee.vision.geometry import unit
from referee.vision.track.arms import Arm, Hand
from referee.vision.track.figures import IN_PLACE_MM, STILL_MM, Disturbance
from referee.vision.track.seats import Seats, bearing, log_likelihood
from referee.vision.track.tracker import Scene

#: Evidence is taken from this long before the figure was first touched or hidden.
LEAD_S = 0.45
#: So many looks are weighed at most, the latest.
MOST_LOOKS = 64
#: So many players are suspected at most: those who came nearest.
MOST_SUSPECTS = 4
#: The unit of distance, about half a hand's width.
NEAR_MM = 50

#: The signals of one player's nearest hand, in order.
OF_HAND = (
    "seen",
    "along",  # From the figure's place to the grip, towards the shoulder.
    "across",
    "owner",  # That it is this player's, by this look.
    "arm_owner",  # The same by all looks at its arm.
    "score",
    "speed",
    "leaving",
    "same_arm",  # As in the look before.
    "holds",
    "holds_other",
    "at_glimpse",
    "at_rest",  # Where the figure is put down again.
    "at_other",  # At another figure.
    "any_holds",  # In any hand of this player's.
    "any_at_glimpse",
    "covers",  # An arm from this seat is over the place.
    "far",
)
#: The signals of the figure, in order.
OF_FIGURE = (
    *("here", "here_held", "shifted"),  # What the finder sees at its place.
    *("likeness", "changed"),  # What the pixels there show.
    *("cover", "cover_around"),
    *("glimpse", "glimpse_held", "glimpse_away", "glimpse_cover", "glimpse_gripped", "glimpse_speed", "glimpse_scale"),
    *("others_gone", "steady", "step"),
    *("before", "after", "left"),  # Whether the look is outside the disturbance, and the seconds to the last one.
    "wanted",
)
#: The signals of the whole disturbance, in order. The last three compare its end with its start.
OF_WHOLE = ("usual", "outlying", "squash", "vacated", "ended", "moved", "alike", "altered")
NAMES = OF_HAND + OF_FIGURE + OF_WHOLE


@dataclass(frozen=True)
class Signals:
    """`values` is (seats, looks, NAMES). `distances` is (seats, looks): how far that seat's nearest grip was, in mm."""

    seats: list[int]
    times: np.ndarray
    values: np.ndarray
    distances: np.ndarray


def signals(
    spell: Disturbance, scenes: Sequence[Scene], seats: Seats, wanted: Callable[[float], Figure | None]
) -> Signals:
    """`wanted` gives the figure that the card in play at a time asks to be grabbed."""
    scenes = [scene for scene in scenes if scene.time >= spell.since - LEAD_S][-MOST_LOOKS:]
    times, place = np.array([scene.time for scene in scenes]), spell.origin.at
    sums: dict[Arm, np.ndarray] = defaultdict(lambda: np.zeros(len(seats)))
    nearness = np.zeros(len(seats))
    for hand in (hand for scene in scenes for hand in scene.hands):
        sums[hand.arm] += hand.seen.score * hand.owners[: len(seats)]
        nearness += hand.seen.score * hand.owners[: len(seats)] * _near(hand.seen.at - place, 1.5 * NEAR_MM)
    owners = {arm: (total / (total.sum() + 1e-6)).tolist() for arm, total in sums.items()}
    suspects = np.argsort(-nearness)[:MOST_SUSPECTS].tolist()
    values = np.zeros((len(suspects), len(scenes), len(NAMES)), np.float32)
    arms: dict[int, Arm | None] = dict.fromkeys(suspects)
    for look, scene in enumerate(scenes):
        before = scenes[max(look - 1, 0)]
        values[:, look, len(OF_HAND) : -len(OF_WHOLE)] = _of_figure(spell, scene, before, times[-1], wanted(scene.time))
        covers = _covering(place, scene, seats)
        for row, seat in enumerate(suspects):
            shares = {hand: (hand.owners[seat] + owners[hand.arm][seat]) / 2 for hand in scene.hands}
            hands = {hand: share for hand, share in shares.items() if share > 0.04}
            if hands:
                hand = max(hands, key=lambda h: hands[h] * h.seen.score * math.exp(-abs(h.seen.at - place) / NEAR_MM))
                of_arm = hand.owners[seat], owners[hand.arm][seat], hand.arm is arms[seat]
                values[row, look, : len(OF_HAND)] = _of_hand(spell, scene, hand, of_arm, hands)
                arms[seat] = hand.arm
            values[row, look, NAMES.index("covers")] = covers[seat]
    values[..., -len(OF_WHOLE) :] = _of_whole(spell, scenes, values[0]) if suspects else 0
    seen, along, across = np.moveaxis(values[..., :3], -1, 0)
    return Signals(suspects, times, values, np.where(seen, np.hypot(along, across) * NEAR_MM, np.inf))


def _near(offset: complex, reach: float) -> float:
    return math.exp(-((abs(offset) / reach) ** 2))


def _of_hand(
    spell: Disturbance, scene: Scene, hand: Hand, of_arm: tuple[float, float, bool], hands: dict[Hand, float]
) -> list[float]:
    seen, index, glimpse = hand.seen, list(Figure).index(spell.figure), scene.glimpses.get(spell.figure)
    offset = seen.at - spell.origin.at
    relative = offset * seen.to_shoulder.conjugate() / NEAR_MM

    def at_glimpse(one: Hand) -> float:
        return glimpse.score * _near(one.seen.at - glimpse.at, NEAR_MM) if glimpse else 0

    others = (standing.at for figure, standing in scene.standing.items() if figure is not spell.figure)
    return [
        *(1, relative.real, relative.imag, *of_arm[:2], seen.score),
        min(abs(hand.velocity) / 700, 3),
        min(max((hand.velocity * seen.to_shoulder.conjugate()).real / 700, -3), 3),
        of_arm[2],
        2 * seen.holds[index],
        2 * max(holds for other, holds in enumerate(seen.holds) if other != index),
        2 * at_glimpse(hand),
        0 if spell.rest is None or scene.time < spell.vacated_at else _near(seen.at - spell.rest, NEAR_MM),
        max((_near(seen.at - at, NEAR_MM) for at in others), default=0),
        2 * max(share * one.seen.holds[index] for one, share in hands.items()),
        2 * max(share * at_glimpse(one) for one, share in hands.items()),
        0,
        abs(seen.at) / 250,
    ]


def _covering(place: complex, scene: Scene, seats: Seats) -> np.ndarray:
    """For each seat, how surely its arm is over a place. An arm can show where its hand is not found."""
    way = scene.seen.arm_at(place, NEAR_MM / 2)
    if abs(way) < 0.1:
        return np.zeros(len(seats))
    direction = bearing(Detection(HAND, place, 1, to_shoulder=unit(way)), scene.seen.squash)
    odds = np.exp(log_likelihood(seats.degrees_from(direction)))
    return abs(way) * odds / odds.sum()


def _of_figure(spell: Disturbance, scene: Scene, before: Scene, end: float, wanted: Figure | None) -> list[float]:
    seen, origin, now = scene.seen, spell.origin, scene.time
    here, glimpse = seen.near(spell.figure, origin.at, IN_PLACE_MM, 0), scene.glimpses.get(spell.figure)
    of_here = [here.score, here.held, abs(here.at - origin.at) / STILL_MM] if here else [0.0] * 3
    patch, usual = seen.patch(origin.at).astype(np.float32), origin.patch.astype(np.float32)
    changed = float(abs(patch / (patch.mean() + 9) - usual / (usual.mean() + 9))[2:-2, 2:-2].mean())
    of_glimpse = [0.0] * 7
    if glimpse and glimpse.score > 0:
        earlier = before.glimpses.get(spell.figure, glimpse)
        of_glimpse = [
            glimpse.held,
            math.log1p(abs(glimpse.at - origin.at) / IN_PLACE_MM),
            seen.cover(glimpse.at, IN_PLACE_MM),
            max((_near(hand.seen.at - glimpse.at, NEAR_MM) for hand in scene.hands), default=0),
            math.log1p(abs(glimpse.at - earlier.at) / STILL_MM) / 2,
            2 * math.log(glimpse.scale / origin.last.scale),
        ]
        of_glimpse = [1.5 * glimpse.score * value for value in (1, *of_glimpse)]
    return [
        *of_here,
        max(seen.likeness(origin.patch, origin.at), 0) ** 2,
        min(4 * changed, 2),
        seen.cover(origin.at),
        seen.cover(origin.at, IN_PLACE_MM),
        *of_glimpse,
        len(set(Figure) - {spell.figure, *scene.standing}) / 2,
        seen.steady,
        min(5 * (now - before.time), 2),
        now <= spell.since,
        now >= spell.until,
        min(end - now, 1),
        wanted is spell.figure,
    ]


def _of_whole(spell: Disturbance, scenes: Sequence[Scene], values: np.ndarray) -> list[float]:
    origin, end = spell.origin, scenes[-1].time
    vacated = math.log1p(4 * max(min(spell.until, end) - spell.vacated_at, 0))
    whole = [origin.score, min(abs(origin.at) / 200, 2), scenes[-1].seen.squash, vacated]
    if spell.rest is None or spell.until > end:
        return [*whole, 0, 0, 0, 0]
    after = values[[scene.time >= spell.until for scene in scenes]]
    shifted, likeness, changed = (after[:, NAMES.index(name)] for name in ("shifted", "likeness", "changed"))
    moved = max(abs(spell.rest - origin.at), STILL_MM * shifted.min())
    return [*whole, 1, math.log1p(moved / 1.5) / 1.5, -math.log(1.02 - likeness.max()) / 2, 2 * changed.min()]
