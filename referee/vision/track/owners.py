"""Whose an arm is: from where it points, where it has been, and the looks of each player's arms in this game."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

import numpy as np

from referee.rules import MAX_PLAYERS
from referee.vision.detect.observation import CLEAR, Detection, Observation
from referee.vision.fitted import perceptron, softmax, weights
from referee.vision.geometry import degrees_between, unit

from .seats import Seats, bearings, log_likelihood

#: One arm's colours vary this much, in CIE Lab, for the hand and then the forearm. Shade changes lightness most.
COLOUR_SPREAD = np.array([9.0, 3.5, 4.0, 10.0, 5.0, 5.0])
#: So many sightings of arms are remembered: a minute or two of play.
REMEMBERED = 512
#: An arm is remembered again once it has moved this far.
MOVED_MM = 45
#: One that rests is remembered this often.
RESTING_S = 1.5
#: One player's two arms point to within about this of each other.
BOTH_ARMS_DEGREES = 45
#: Between these distances from the middle, a hand goes from reaching to resting in front of its owner.
RESTING_MM = (160, 290)
#: How quickly an arm's running means follow it: of its direction, quickly and slowly, and of its looks.
LEAST_RATES = np.array([[0.35], [0], [0.25]])
#: An arm just like one that a player has owned to is this many times likelier theirs.
TOLD_ODDS = 30
#: Such arms point to within about this of each other.
TOLD_DEGREES = 20


@dataclass(eq=False)
class Trail:
    """What one arm has shown so far. `means` are running means of the evidence for each seat, quick and slow."""

    colours: np.ndarray = field(default_factory=lambda: np.full(len(COLOUR_SPREAD), np.nan))
    means: np.ndarray = field(default_factory=lambda: np.zeros((3, MAX_PLAYERS)))
    weight: float = 0.0
    shoulder: complex = 0j
    """The sum of the directions in which its shoulder has seemed to be."""
    remembered: tuple[float, complex] = (-math.inf, 0j)

    def strangeness(self, hand: Detection) -> float:
        """From 0 to 1: how unlike this arm's hand another looks."""
        steps = zip(hand.colours[:3], self.colours.tolist(), COLOUR_SPREAD.tolist(), strict=False)
        distance = sum(((one - other) / spread) ** 2 for one, other, spread in steps)
        return 0.3 if math.isnan(distance) else distance / (distance + 9)

    def likeness(self, other: "Trail") -> float:
        """From 0 to 1: how like another arm this one looks and points."""
        distances = np.square((self.colours - other.colours) / COLOUR_SPREAD).reshape(2, 3).sum(1)
        turn = degrees_between(self.shoulder, other.shoulder) / TOLD_DEGREES
        return float(np.nan_to_num((1 + distances / 2) ** -3, nan=0.3).prod()) * math.exp(-(turn**2) / 2)


class Owners:
    """What is remembered of an arm is only what its direction said, so that a mistake cannot feed on itself."""

    def __init__(self, seats: Seats) -> None:
        self._seats, self._count = seats, 0
        self._colours = np.zeros((REMEMBERED, len(COLOUR_SPREAD)))
        self._bearings = np.zeros(REMEMBERED, complex)
        self._shares = np.zeros((REMEMBERED, MAX_PLAYERS))
        self._told: dict[Hashable, tuple[Trail, int]] = {}

    def tell(self, occasion: Hashable, trail: Trail, seat: int) -> None:
        """Take a person's word for whose an arm was, in place of any earlier word on that occasion."""
        self._told[occasion] = trail, seat

    def of(self, trails: Mapping[Detection, Trail], seen: Observation) -> np.ndarray:
        """(hands, MAX_PLAYERS) probabilities."""
        owners = np.zeros((len(trails), MAX_PLAYERS))
        if trails and (features := self._features(trails, seen)).size:
            owners[:, : len(self._seats)] = self.weigh(features, list(trails), seen)
            for row, trail in zip(owners, trails.values(), strict=True) if self._told else ():
                odds = np.ones(MAX_PLAYERS)
                for told, seat in self._told.values():
                    odds[seat] += TOLD_ODDS * trail.likeness(told)
                row *= odds / (row @ odds)
        return owners

    def weigh(self, features: np.ndarray, hands: list[Detection], seen: Observation) -> np.ndarray:
        """(hands, seats, features) to (hands, seats) probabilities."""
        logits = perceptron(weights("owners"), features.reshape(-1, features.shape[-1]))
        return softmax(logits.reshape(-1, *features.shape[:2])).mean(0)

    def _features(self, trails: Mapping[Detection, Trail], seen: Observation) -> np.ndarray:
        for hand, trail in trails.items():
            new, old = np.array(hand.colours), trail.colours
            trail.colours = np.where(np.isnan(old), new, np.where(np.isnan(new), old, 0.6 * old + 0.4 * new))
        seats, known = self._seats, slice(min(self._count, REMEMBERED))
        grips, ways = np.array([(hand.at, hand.to_shoulder) for hand in trails]).T
        shoulders = bearings(grips, ways, seen.squash)
        steps = (np.array([trail.colours for trail in trails.values()])[:, None] - self._colours[known]) / COLOUR_SPREAD
        distances = np.square(steps).reshape(len(trails), -1, 2, 3).sum(-1)
        skin, sleeve = np.moveaxis(np.where(np.isnan(distances), 0.1, (1 + distances / 4) ** -3), -1, 0)
        apart = np.angle(np.outer(shoulders, self._bearings[known].conj()), deg=True)
        alike = skin * sleeve * np.exp(-((apart / BOTH_ARMS_DEGREES) ** 2) / 2)
        kin = alike @ self._bearings[known] + 0.05 * shoulders
        for hand, direction in zip(trails, kin.tolist(), strict=True):
            # Until an arm is remembered, a second could not be told from its owner's other one.
            if hand.score >= CLEAR and (self._count or not len(seats)):
                seats.notice(unit(direction))
        if not (count := len(seats)):
            return np.zeros(0)

        at, scores = grips.real + 1j * grips.imag / math.sqrt(seen.squash), np.array([hand.score for hand in trails])
        resting = np.interp(abs(at), RESTING_MM, (0, 1)) * (abs(np.angle(at * ways.conj(), deg=True)) < 60)
        pointing, lying, way, kindred = seats.degrees_from(np.array([shoulders, at, ways, kin]))
        shares = softmax(log_likelihood(pointing) + resting[:, None] * log_likelihood(lying))
        past = self._shares[known, :count]
        totals = past.sum(0) + 0.5
        looks = (skin * sleeve) @ past / totals + 1e-3
        evidence = np.array([shares, shares, looks / looks.sum(1, keepdims=True)])
        for row, (hand, trail) in enumerate(trails.items()):
            weight = hand.score * (0.3 + resting[row])
            trail.weight, trail.shoulder = 0.95 * trail.weight + weight, trail.shoulder + shoulders[row]
            rates = np.maximum(weight / trail.weight, LEAST_RATES)
            trail.means[:, :count] += rates * (evidence[:, row] - trail.means[:, :count])
        means = np.array([trail.means[:, :count] for trail in trails.values()]).transpose(1, 0, 2)
        akin = (alike @ past + 0.05 * shares) / (alike.sum(1, keepdims=True) + 0.05)
        habit = np.exp(-((apart / 6) ** 2) / 2) @ past / totals
        chances = [shares, *means, akin, habit, looks, skin @ past / totals, sleeve @ past / totals]
        angles = [np.clip(degrees / 30, -3, 3) for degrees in (pointing, lying, way, kindred)]
        of_hand = [resting, abs(at) / 200, scores, np.log1p(alike.sum(1)), np.isnan([h.colours[3] for h in trails])]
        of_hand += [np.log1p([trail.weight for trail in trails.values()])]
        of_seat = [np.log(totals) / 3, (seats.directions**2).imag * (1 - seen.squash) * 3, np.array(1 - seen.squash)]
        columns = [*(np.log(chance + 2e-3) / 3 + 1 for chance in chances), *angles, *map(abs, angles), *of_seat]
        features = np.stack(np.broadcast_arrays(*columns, *(column[:, None] for column in of_hand)), -1)
        self._remember(trails, shoulders, (means[0] + means[1]) / 2, seen.time)
        return features.astype(np.float32)

    def _remember(
        self, trails: Mapping[Detection, Trail], shoulders: np.ndarray, shares: np.ndarray, now: float
    ) -> None:
        for (hand, trail), direction, row in zip(trails.items(), shoulders, shares, strict=True):
            then, at = trail.remembered
            if hand.score >= CLEAR and (now - then > RESTING_S or abs(hand.at - at) > MOVED_MM):
                slot, self._count, trail.remembered = self._count % REMEMBERED, self._count + 1, (now, hand.at)
                self._colours[slot], self._bearings[slot] = trail.colours, direction
                self._shares[slot, : len(row)] = row
