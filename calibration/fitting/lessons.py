"""Examples for the models above the detectors: what the engine has in hand on a rendered game, and the truth."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from calibration.measuring.observations import LabelledGame
from calibration.measuring.oracle import SAME_THING_MM, true_card, true_seat
from referee.record.fields import card as card_of
from referee.rules import Figure, Flip, Settings
from referee.vision.detect.observation import Detection, Observation
from referee.vision.infer import inference
from referee.vision.infer.beliefs import Aftermath, Customs
from referee.vision.infer.candidates import LONGEST_LYING_S, Opening
from referee.vision.infer.cases import final_at
from referee.vision.infer.contests import SHOWS_S, Contest
from referee.vision.infer.flips import Flips
from referee.vision.infer.signals import Evidence, Signals
from referee.vision.track.arms import Arms
from referee.vision.track.card_tracks import CardTrack
from referee.vision.track.figures import Disturbance
from referee.vision.track.owners import Owners
from referee.vision.track.seats import Seats
from referee.vision.track.tracker import Scene, Tracker

#: A figure that has moved this far has left its place.
LEFT_MM = 8
#: A figure's disturbance begins within this time of its grab, and lasts longer.
RACE_S = 0.25
#: A hand may hang over a figure from this long before the flip.
HOVERING_S = 1.0
#: Most disturbances are an arm passing by. Our own games keep only this share of those, with the weight of the rest.
PASSING_KEPT = 0.5


def owner_lessons(game: LabelledGame) -> list[tuple[np.ndarray, int]]:
    """The (seats, features) of each hand, and its true seat."""
    lessons = []

    class Noting(Owners):
        def weigh(self, features: np.ndarray, hands: list[Detection], seen: Observation) -> np.ndarray:
            for row, hand in zip(features, hands, strict=True):
                if (seat := true_seat(game, seen, hand)) is not None:
                    lessons.append((row, seat))
            return np.zeros(features.shape[:2])

    arms = Arms(seats := Seats(game.truth["seats"]))
    arms.owners = Noting(seats)
    for seen in game.observations():
        if seen.steady:
            arms.update(seen)
    return lessons


@dataclass(frozen=True)
class GrabLesson:
    """`seat` and `at` are None if the figure has not been taken by the last look. It was held `until` then."""

    signals: Signals
    seat: int | None
    at: float | None
    until: float
    tugged: bool
    tidying: bool
    weight: float
    note: str


@dataclass(frozen=True)
class FlipLesson:
    """`late` is how long after it was revealed a flipped card was first seen. It is None for any other face."""

    features: np.ndarray
    late: float | None


def scene_lessons(game: LabelledGame, rng: Generator) -> tuple[list[GrabLesson], list[FlipLesson]]:
    """Each disturbance as it is when it is final and at a moment before, and each face at a few moments."""
    seats, flips = Seats(game.truth["seats"]), Flips()
    tracker, scenes = Tracker(seats), deque[Scene]()
    spells: dict[Disturbance, list[Signals]] = {}
    looks: dict[float, Observation] = {}
    faces: dict[CardTrack, list[np.ndarray]] = {}
    delays: dict[Disturbance, float] = {}
    evidence: dict[Disturbance, Evidence] = {}
    if not (observations := game.observations()):
        return [], []

    def wanted(time: float) -> Figure | None:
        return next((Figure(r["answer"]) for r in reversed(game.truth["rounds"]) if r["revealed_at"] <= time), None)

    for seen in observations:
        now, looks[seen.time] = seen.time, seen
        scenes.append(scene := tracker.update(seen))
        while now - scenes[0].time > inference.SCENES_S:
            scenes.popleft()
        flips.update(scenes)
        faces |= {track: [] for track in scene.new_cards}
        for track, rows in faces.items():
            asked = now <= track.gone_at and now - track.since < LONGEST_LYING_S
            if asked and (now == track.gone_at or rng.random() < 0.2 / (now - track.since + 0.1) + 0.03):
                rows.append(flips.features(track, now))
        delays |= {spell: rng.uniform(-0.2, 0.8) for spell in scene.new_disturbances}
        spells |= {spell: [] for spell in scene.new_disturbances}
        evidence |= {spell: Evidence(spell) for spell in scene.new_disturbances}
        for spell, delay in list(delays.items()):
            final = now >= final_at(spell) or seen is observations[-1]
            if not spell.is_slight and (final or now >= min(spell.vacated_at + delay, spell.since + 1 + 3 * delay)):
                spells[spell].append(evidence[spell].signals(scenes, wanted))
                delays[spell] = math.inf
            if final:
                del delays[spell], evidence[spell]
    grabs = list(_grab_lessons(game, spells, looks, rng))
    faces = {track: rows for track, rows in faces.items() if game.tracked or track.card}
    return grabs, [lesson for track, rows in faces.items() for lesson in _flip_lessons(game, track, rows, looks)]


def _grab_lessons(
    game: LabelledGame, spells: dict[Disturbance, list[Signals]], looks: dict[float, Observation], rng: Generator
) -> Iterator[GrabLesson]:
    if game.tracked:
        moves = [(move, kind == "handlings") for kind in ("grabs", "handlings") for move in game.truth[kind]]
    else:
        moves = [(attempt, False) for true in game.truth["rounds"] for attempt in true["attempts"]]
        spells = {spell: versions for spell, versions in spells.items() if _in_race(game, spell)}
    shown: dict[Disturbance, tuple[dict[str, Any], bool]] = {}
    for move, tidying in sorted(moves, key=lambda pair: pair[0]["at"]):
        if spell := _spell_of(game, move, list(spells), looks):
            shown.setdefault(spell, (move, tidying))
    for spell, versions in spells.items():
        move, tidying = shown.get(spell, (None, False))
        true = next((r for r in reversed(game.truth["rounds"]) if r["revealed_at"] < spell.until), None)
        situation = true["situation"] if true and true["answer"] == spell.figure else ""
        passing = game.tracked and not move and spell.left_at == math.inf and spell.rest == spell.origin.at
        for one in (version for version in versions if not passing or rng.random() < PASSING_KEPT):
            taken = move if move and move["at"] <= one.times[-1] and move["player"] in game.truth["seats"] else None
            if one.seats and (taken or not (tidying or _handled(game, spell, one.times[-1]))):
                seat, at = (list(game.truth["seats"]).index(taken["player"]), taken["at"]) if taken else (None, None)
                tugged = taken is not None and situation.startswith("tug") and not tidying
                until = (taken and taken.get("until")) or spell.until
                note = f"{game.video.stem} {spell.since:.1f} s {spell.figure} {situation}"
                yield GrabLesson(one, seat, at, until, tugged, tidying, 1 / PASSING_KEPT if passing else 1, note)


def _handled(game: LabelledGame, spell: Disturbance, until: float) -> bool:
    """Whether a hand truly held the figure. Such a lesson must not teach that a figure in a hand was not taken."""
    if not game.tracked:
        return False
    frames = slice(game.frame_at(spell.since), game.frame_at(until - SHOWS_S) + 1)
    return bool((game.tracks["figure_holder"][frames, list(Figure).index(spell.figure)] >= 0).any())


def _in_race(game: LabelledGame, spell: Disturbance) -> bool:
    """Whether a disturbance lies so early in a round that any grab in it would have counted."""
    rounds = (true for true in game.truth["rounds"] if true["attempts"])
    races = ((true["revealed_at"], true["attempts"][-1]["at"] + RACE_S) for true in rounds)
    return any(start - HOVERING_S < spell.since < end and spell.until > start for start, end in races)


def _spell_of(
    game: LabelledGame, move: dict[str, Any], spells: list[Disturbance], looks: dict[float, Observation]
) -> Disturbance | None:
    """The disturbance in which a figure that was truly taken leaves its place."""
    if not game.tracked:
        around = [spell for spell in spells if spell.figure == move["figure"] and spell.until > move["at"] + RACE_S]
        return next((spell for spell in around if spell.since < move["at"] + RACE_S), None)
    start, times = game.frame_at(move["at"]), game.tracks["times"]
    path = game.tracks["figures"][start:, list(Figure).index(move["figure"])]
    moved = path - game.tracks["middle"][start:] - (path[0] - game.tracks["middle"][start])
    left = times[start + np.argmax(abs(moved) > LEFT_MM * game.tracks["px_per_mm"][start])]
    origin = looks[min(looks, key=lambda time: abs(time - move["at"]))].to_pixels.inverse(complex(path[0]))
    for spell in spells:
        timely = spell.since < left + 0.4 and spell.until > left + 0.1
        if spell.figure == move["figure"] and timely and abs(spell.origin.at - origin) < 2 * SAME_THING_MM:
            return spell
    return None


def _flip_lessons(
    game: LabelledGame, track: CardTrack, rows: list[np.ndarray], looks: dict[float, Observation]
) -> list[FlipLesson]:
    theres = (true_card(game, looks[time], track.face.at) for time in (track.since, track.seen_at))
    name = str(track.card) if track.card else next(filter(None, theres), None)
    for true in game.truth["rounds"]:
        answered = min((attempt["at"] for attempt in true["attempts"]), default=true["revealed_at"] + 2)
        if str(card_of(true["card"])) == name and true["revealed_at"] - 0.6 < track.since < answered + 1:
            # A card that is laid down or uncovered later is in play too, but says nothing of flips.
            late = track.since - true["revealed_at"]
            return [FlipLesson(row, late) for row in rows] if track.since < answered + 0.3 else []
    return [FlipLesson(row, None) for row in rows]


def round_lessons(game: LabelledGame) -> tuple[list[tuple[np.ndarray, bool]], list[tuple[np.ndarray, int]]]:
    """The features of each figure that the engine did not see taken in a round, and whether it was.

    And for each figure that it saw taken: each seat's probability and features of belief, and the true seat.
    """
    lessons, beliefs = [], []
    takers: list[str | None] = []

    class Noted(Contest):
        def missed(self, figure: Figure, features: np.ndarray) -> float:
            times = (grab["at"] for grab in game.truth["grabs"] if grab["figure"] == figure)
            lessons.append((features, any(self.flip.at < at < min(self.closes_at, self.ends_at) for at in times)))
            return 0

        def heed(self, aftermath: Aftermath) -> None:
            grabs = (grab for grab in game.truth["grabs"] if grab["figure"] == aftermath.spell.figure)
            takers.append(next((grab["player"] for grab in grabs if abs(grab["at"] - aftermath.taken_at) < 1), None))
            super().heed(aftermath)

    class Usage(Customs):
        def odds(self, cues: np.ndarray, chances: np.ndarray, seats: int) -> np.ndarray:
            features = self.features(cues, chances, seats)
            if takers[-1]:
                beliefs.append((np.c_[chances, features], list(game.truth["seats"]).index(takers[-1])))
            return np.ones(len(chances))

    class Noting(inference.Inference):
        def contest(self, flip: Flip, opening: Opening, confidence: float) -> Contest:
            return Noted(flip, opening.track, opening.guess.chance, confidence, bench)

    seats = Seats(game.truth["seats"])
    tracker, inferring = Tracker(seats), Noting(seats, Settings(()), hindsight=True)
    bench = replace(inferring.bench, customs=Usage())
    for seen in game.observations():
        list(inferring.update(tracker.update(seen)))
    list(inferring.finish())
    return lessons, beliefs
