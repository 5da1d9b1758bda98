"""The people at the table: their seats, hands, heads and bodies."""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from .arm_model import ArmModel
from .conditions import Conditions
from .hand_motion import HandMotion, eased
from .meshes import UP, Instance, Mesh, clock_point, ellipsoid, look_at, merge, normalised, rotation, translation
from .renderer import PinholeCamera

NAMES = ["Ana", "Ben", "Chloé", "Dev", "Eli", "Fay", "Gus", "Hana"]
HAIR = [(0.05, 0.05, 0.06), (0.08, 0.13, 0.2), (0.15, 0.25, 0.4), (0.4, 0.62, 0.75), (0.7, 0.7, 0.7), (0.1, 0.25, 0.6)]
LEAN_S = 0.6
#: People state a seat to within this many hours.
SEAT_ERROR_H = 0.4


def _head(arm: ArmModel, rng: Generator) -> Mesh:
    """A head that faces +x."""
    hair = rng.choice(HAIR) * rng.uniform(0.8, 1.2)
    parts = [ellipsoid((92, 74, 108), (0, 0, 0), arm.skin, 16), ellipsoid((18, 14, 24), (92, 0, -15), arm.skin, 6)]
    parts += [ellipsoid((14, 8, 26), (-5, side * 75, -5), arm.skin, 6) for side in (-1, 1)]
    parts += [ellipsoid((6, 12, 6), (80, side * 31, 12), (0.1, 0.1, 0.1), 6) for side in (-1, 1)]
    if rng.random() < 0.9:
        parts.append(ellipsoid(np.array([98, 82, 95]) * rng.uniform(1, 1.12), (-16, 0, 28), hair, 16))
    if rng.random() < 0.35:
        parts.append(ellipsoid((65, 92, 140), (-50, 0, -50), hair, 10))
    return merge(parts, arm.skin_texture)


def _gap_to_line(point: np.ndarray, start: np.ndarray, ends: np.ndarray) -> float:
    """The distance from a point to the nearest of the lines from `start` to the (n, 3) ends."""
    spans = ends - start
    shares = np.clip(spans @ (point - start) / (spans**2).sum(1), 0, 1)
    return float(np.linalg.norm(start + spans * shares[:, None] - point, axis=1).min())


@dataclass(eq=False)
class Body:
    """A head and a torso. In each of `leans` (start, end, place) the head comes in over the table."""

    head: Mesh
    torso: Mesh
    seat: float
    hip: np.ndarray
    upright: np.ndarray
    leans: list[tuple[float, float, np.ndarray]] = field(default_factory=list)
    _cached: tuple[bytes, list[Instance]] | None = None

    def moves(self, time: float) -> bool:
        return any(0 < time - edge < LEAN_S for start, end, _ in self.leans for edge in (start, end))

    def placed(self, time: float) -> list[Instance]:
        place = self.upright
        for start, end, to in self.leans:
            place = place + (to - place) * (eased((time - start) / LEAN_S) - eased((time - end) / LEAN_S))
        if self._cached is None or self._cached[0] != place.tobytes():
            spine = look_at(place, 2 * place - self.hip) @ rotation(y=np.pi / 2)
            parts = [
                Instance(self.head, spine @ rotation(y=0.25)),
                Instance(self.torso, spine @ translation((0, 0, -370))),
            ]
            self._cached = place.tobytes(), parts
        return self._cached[1]


class People:
    """Everybody at the table. `area` holds the (n, 3) places of the figures and cards, which must stay in view."""

    def __init__(
        self,
        conditions: Conditions,
        camera: PinholeCamera,
        radius: float,
        flip_spot: np.ndarray,
        area: np.ndarray,
        rng: Generator,
    ) -> None:
        self._conditions, self._camera, self._rng = conditions, camera, rng
        self._radius, self._flip_spot, self._area = radius, flip_spot, area
        self._sits_close = conditions.hard and rng.random() < 0.35
        self.bodies: list[Body] = []
        self.seats = self._seats()
        self.hands = {name: self._person(name, seat) for name, seat in self.seats.items()}
        self.dealer = self._person("", self._empty_seat())[0] if conditions.habits.dealer else None
        self.all_hands = [hand for hands in self.hands.values() for hand in hands]
        if conditions.habits.hand_by_card:
            self._rest_by_card()
        self.all_hands += [self.dealer] if self.dealer else []
        self.stated_seats = self._stated_seats()

    def lean_in(self, start: float, end: float) -> None:
        """Let somebody's head hide part of the table for a while, some time between `start` and `end`."""
        rng, eye = self._rng, self._camera.pose[:3, 3]
        body, at = self.bodies[rng.integers(len(self.bodies))], rng.uniform(start, end)
        place = clock_point(body.seat + rng.normal(0, 0.3), rng.uniform(110, 260), rng.uniform(220, 340))
        if np.linalg.norm(place - eye) > 350:
            body.leans.append((at, at + rng.uniform(1, 3.5), place))

    def _seats(self) -> dict[str, float]:
        count, rng = self._conditions.players, self._rng
        if self._conditions.seats:
            return dict(zip(NAMES, map(float, self._conditions.seats), strict=False))
        if self._conditions.tilt_degrees > 45:  # A low camera takes up one place at the table.
            hours = 6 + 12 * (np.arange(count) + 1.2) / (count + 1.4)
        else:
            hours = rng.integers(12) + 12 * np.arange(count) / count + rng.uniform(-1, 1, count) * 2 / count
        hours = hours if self._conditions.hard else np.round(hours * 2) / 2
        return {name: float(hour % 12 or 12) for name, hour in zip(NAMES, hours, strict=False)}

    def _empty_seat(self) -> float:
        hours = np.sort([*self.seats.values(), *[6] * int(self._conditions.tilt_degrees > 45)])
        gaps = np.diff(hours, append=hours[0] + 12)
        return float((hours + gaps / 2)[gaps.argmax()] % 12)

    def _stated_seats(self) -> dict[str, float]:
        """The seats as a person would read them off the picture, to the hour or the half hour."""
        seen = {}
        for name, hour in self.seats.items():
            x, y = self._camera.project(clock_point(hour, 300)) - self._camera.project(np.zeros(3))
            seen[name] = float(np.arctan2(x, -y) * 6 / np.pi)
        stated = {name: round(hour * 2) / 2 for name, hour in seen.items()}
        if self._conditions.hard:
            whole_hours = self._rng.random() < 0.6
            for name, hour in seen.items():
                rough = round((hour + self._rng.uniform(-1, 1) * (SEAT_ERROR_H - 0.25)) * 2) / 2
                stated[name] = round(hour) if whole_hours and abs(round(hour) - hour) <= SEAT_ERROR_H else rough
        if len({hour % 12 for hour in stated.values()}) < len(stated):
            stated = seen
        return {name: round(float(hour % 12), 1) or 12.0 for name, hour in stated.items()}

    def _person(self, name: str, seat: float) -> list[HandMotion]:
        conditions, rng, crowded = self._conditions, self._rng, self._conditions.players > 4
        arm = ArmModel.random(rng, 1 if rng.random() < 0.8 else -1)
        away, height = rng.uniform(560, 700) + 90 * crowded - 110 * self._sits_close, rng.uniform(160, 330) * arm.size
        half_width = rng.uniform(60, 150 if crowded else 190) * arm.size
        both = conditions.hard and rng.random() < (0.15 if crowded else 0.4)
        both = both or conditions.habits.both_hands or conditions.habits.overlapping
        out_of_sight = conditions.hard and rng.random() < 0.3
        hands = []
        for one in [arm, arm.other()] if both else [arm]:
            shoulder = clock_point(seat, away, height) + clock_point(seat - 3, one.side * half_width)
            rest = clock_point(seat, self._radius + rng.uniform(150, 230), rng.uniform(15, 50))
            rest += clock_point(seat - 3, one.side * half_width * 0.5)
            while np.linalg.norm((rest - self._flip_spot)[:2]) < 150:  # Nobody waits with a hand on the card.
                rest += clock_point(seat, 10)
            while out_of_sight and self._camera.sees(rest, -90) and np.linalg.norm(rest) < 720:
                rest += clock_point(seat, 20)
            shoulder += clock_point(seat, max(0, float(np.linalg.norm(rest)) + 170 - away) * conditions.hard)
            hands.append(HandMotion(name, one, shoulder, rest, rng))
        if conditions.hard:
            self._add_body(arm, seat, float(hands[0].shoulder @ clock_point(seat, 1)), height)
        return hands

    def _add_body(self, arm: ArmModel, seat: float, away: float, height: float) -> None:
        hip = clock_point(seat, away + 190, height - 420)
        head = clock_point(seat, away - self._rng.uniform(0, 130), height + 170)
        eye = self._camera.pose[:3, 3]
        if _gap_to_line(head, eye, self._area) > 170 and _gap_to_line((head + hip) / 2, eye, self._area) > 300:
            self.bodies.append(Body(_head(arm, self._rng), arm.torso, seat, hip, head))

    def _rest_by_card(self) -> None:
        hand = min(self.all_hands, key=lambda hand: float(np.linalg.norm(hand.shoulder - self._flip_spot)))
        back = normalised((hand.shoulder - self._flip_spot) * (1, 1, 0))
        spots = [
            self._flip_spot + back * along + np.cross(UP, back) * across
            for along, across in [(135, 0), (70, 110), (70, -110), (110, 75), (110, -75)]
        ]
        hand.rest_at(max(spots, key=lambda spot: min(90, np.linalg.norm(self._area - spot, axis=1).min())) + UP * 30)
