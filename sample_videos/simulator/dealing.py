"""What hands do with cards: shuffling, flipping, collecting, paying and counting."""

from collections.abc import Collection

import numpy as np

from referee.rules import Card, Figure

from . import decks
from .hand_motion import HandMotion
from .meshes import UP, clock_point, normalised, rotation, translation
from .props import Prop
from .stage import PILE_MM, Stage

#: Each card of a stack lies this much above the one below. A whole deck must stay low enough to count as lying flat.
LAYER_MM = 0.05
#: Counting is shown for this many of a player's cards.
COUNTED_CARDS = 10


class Dealing:
    """The cards of a game. `cards` holds those drawn so far, and `faces` the card that each shows."""

    def __init__(self, stage: Stage, deck: decks.Deck) -> None:
        self.stage, self.rng = stage, stage.rng
        self._border = int(self.rng.integers(7, 13))
        self._gloss = self.rng.choice([0.03, 0.03, 0.4 * stage.conditions.hard])
        self._printing = int(self.rng.integers(2**32))
        self._deck = [list(deck.items())[index] for index in self.rng.permutation(len(deck))]
        self.cards: list[Prop] = []
        self.faces: list[Card] = []
        self.won: dict[str, list[Prop]] = {name: [] for name in stage.seats}
        self.lying: list[tuple[Prop, str | None]] = []
        """The flipped cards that have not been collected, each with its owner."""

    def can_avoid(self, missing: Collection[Figure]) -> bool:
        """Whether a card is left whose answer is none of these."""
        return any(card.answer not in missing for card, _ in self._deck)

    def _draw(self, matrix: np.ndarray | None) -> tuple[Card, Prop]:
        card, face = self._deck.pop()
        face = decks.reprinted(face, np.random.default_rng(self._printing), 0.8)
        self.cards.append(Prop(decks.card_mesh(face, self._border, self._gloss), matrix, self.stage.back))
        self.faces.append(card)
        return card, self.cards[-1]

    def _lying_at(self, spot: np.ndarray, layer: int) -> np.ndarray:
        place = spot + self.rng.normal(0, 5, 3) * (1, 1, 0) + UP * (0.3 + LAYER_MM * layer)
        return translation(place) @ rotation(z=self.rng.uniform(0, 7))

    def _on_stack(self, player: str) -> np.ndarray:
        return self._lying_at(self.stage.stacks[player], len(self.won[player]))

    def _on_table(self) -> np.ndarray:
        spots = self.stage.flip_spots
        return self._lying_at(spots[len(self.lying) % len(spots)], len(self.lying))

    def _pinch(self, hand: HandMotion, spot: np.ndarray) -> np.ndarray:
        """Where the grip is when the fingertips are on a card."""
        return (
            spot + normalised((hand.shoulder - spot) * (1, 1, 0)) * self.rng.uniform(55, 80) * hand.arm.size + UP * 10
        )

    def _move(self, now: float, hand: HandMotion, card: Prop, to: np.ndarray, seconds: float) -> float:
        start = hand.move(now, self.rng.uniform(0.3, 0.45), self._pinch(hand, card.position), 0.35, arc=50)
        start = hand.move(start, self.rng.uniform(0.05, 0.2), None, 0.45)
        end = hand.move(start, seconds, self._pinch(hand, to[:3, 3]), 0.45, arc=55)
        card.travel(start, end, to, hand)
        return end

    def hand_out(self) -> None:
        """Give the players some cards that they won before the video began."""
        for name, won in self.won.items():
            for _ in range(self.rng.integers(0, 4)):
                won.append(self._draw(self._on_stack(name))[1])

    def shuffle(self, now: float, hand: HandMotion) -> float:
        """Slide cards about over the pile, sometimes face up. Return the end time."""
        top = self.stage.pile @ translation((0, 0, PILE_MM + 2))
        for _ in range(3):
            self._deck.insert(0, self._deck[-1])
            card = self._draw(None)[1]
            card.put(now, top @ rotation(y=np.pi))
            aside = translation((*self.rng.normal(0, 45, 2), 40)) @ top @ rotation(y=self.rng.choice([0.7, np.pi]))
            end = self._move(now, hand, card, aside, 0.25)
            now = hand.move(end, 0.25, self._pinch(hand, top[:3, 3]), 0.45)
            card.travel(end, now, top @ rotation(y=np.pi), hand)
            card.put(now, None)
        return hand.withdraw(now, 0.4, 0.1)

    def flip(self, now: float, hand: HandMotion, style: str, missing: Collection[Figure]) -> tuple[Card, Prop, float]:
        """Turn up a card whose answer is not `missing`. Returns it, and when it comes to rest."""
        while self._deck[-1][0].answer in missing and self.can_avoid(missing):
            self._deck.insert(0, self._deck.pop())
        top = self.stage.pile @ translation((0, 0, PILE_MM + 1.5))
        card, prop = self._draw(None)
        prop.put(now, top @ rotation(y=np.pi))
        to = self._on_table()
        if style == ":onto":
            to = top @ translation((*self.rng.normal(0, 3, 2), 0.5)) @ rotation(z=self.rng.normal(0, 0.1))
        elif style == ":air":
            to = translation(self.stage.flip_spot * 0.7 + UP * self.rng.uniform(70, 110)) @ rotation(
                z=self.rng.uniform(0, 7)
            )
        revealed = self._move(now, hand, prop, to, self.rng.uniform(0.25, 0.45))
        if style == ":air":
            prop.put(revealed, to, hand)
        else:
            hand.withdraw(revealed + self.rng.uniform(0, 0.12), self.rng.uniform(0.3, 0.45), 0.1)
        return card, prop, revealed

    def lay_down(self, now: float, hand: HandMotion, card: Prop) -> None:
        """Put down a card that was held up."""
        down = self._on_table()
        card.travel(now, hand.move(now, 0.4, self._pinch(hand, down[:3, 3]), 0.4), down, hand)
        hand.withdraw(0, 0.4, 0.1)

    def hand_over(self, now: float, hand: HandMotion, card: Prop, owner: str | None) -> float:
        """Carry a card to its owner's stack, or under the pile. Returns when it is there."""
        to = self._on_stack(owner) if owner else self.stage.pile @ rotation(y=self.rng.choice([0, np.pi]))
        now = self._move(max(now, card.free_at), hand, card, to, self.rng.uniform(0.35, 0.55))
        hand.withdraw(now, 0.3, 0.1)
        if owner:
            self.won[owner].append(card)
        else:
            card.put(now, None)
        return now

    def count(self, now: float, hand: HandMotion, cards: list[Prop]) -> float:
        """Deal a stack's cards one by one onto a new stack beside it. Returns the time of the end."""
        spot = cards[-1].position * (1, 1, 0)
        spot = spot + clock_point(np.arctan2(*spot[:2]) * 6 / np.pi + self.rng.choice([-2.5, 2.5]), 85)
        for layer, card in enumerate(cards[: -COUNTED_CARDS - 1 : -1]):
            now = self._move(max(now, card.free_at), hand, card, self._lying_at(spot, layer), 0.25)
        return hand.withdraw(now, 0.4, 0.1)
