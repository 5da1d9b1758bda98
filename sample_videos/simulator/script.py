"""A whole game: flips, scrambles and tidying up, with the truth about each round."""

from typing import Any

import numpy as np

from referee.record import report
from referee.rules import Card, Event, Figure, Flip, Removal, Round, Settings, play

from . import decks, situations
from .meshes import shift, turn, unit
from .motion import Hand, Prop
from .situations import UP, Scramble, Situation
from .stage import PILE_MM, Stage

#: How a card may be flipped: beside the pile, onto it, onto the last card, or held up.
FLIPS = {"": 0.7, ":onto": 0.12, ":last": 0.12, ":air": 0.06}
#: How a recording may begin.
OPENINGS = {"fresh": 0.5, "mid-game": 0.2, "mid-round": 0.15, "shuffling": 0.15}


class Script:
    """Plays rounds on a stage. The film runs from `start` to `now` on the script's clock."""

    def __init__(self, stage: Stage, deck: decks.Deck) -> None:
        self.stage, self.rng = stage, stage.rng
        self._border, self._gloss = (
            int(self.rng.integers(7, 13)),
            self.rng.choice([0.03, 0.03, 0.4 * stage.conditions.hard]),
        )
        self._printing = int(self.rng.integers(2**32))
        self._deck = [list(deck.items())[index] for index in self.rng.permutation(len(deck))]
        self.cards: list[Prop] = []
        self._won: dict[str, list[Prop]] = {name: [] for name in stage.seats}
        self._lying: list[tuple[Prop, str]] = []
        self._away: list[tuple[Scramble, Hand, Figure]] = []
        self._events: list[Event] = []
        self._names: list[str] = []
        self._flipper = next(iter(stage.seats))
        self.start, self.now = 0.0, 0.8
        self._opening = self._choose(OPENINGS) if stage.conditions.hard else "fresh"
        if self._opening == "shuffling":
            self._shuffle()
        for name in stage.seats if self._opening.startswith("mid") else ():
            for _ in range(self.rng.integers(0, 4)):
                self._won[name].append(self._draw(self._on_stack(name))[1])

    def _choose(self, weights: dict[Any, float]) -> Any:
        shares = np.array(list(weights.values()))
        return list(weights)[self.rng.choice(len(weights), p=shares / shares.sum())]

    def _hand(self, player: str) -> Hand:
        keeping = [hand for _, hand, _ in self._away]
        hands = [hand for hand in self.stage.hands[player] if hand not in keeping]
        return hands[int(self.rng.random() < 0.35) % len(hands)]

    def _draw(self, matrix: np.ndarray | None) -> tuple[Card, Prop]:
        card, face = self._deck.pop()
        face = decks.reprinted(face, np.random.default_rng(self._printing), 0.8)
        self.cards.append(Prop(decks.card_mesh(face, self._border, self._gloss), matrix, self.stage.back))
        return card, self.cards[-1]

    def _lying_at(self, spot: np.ndarray, layer: int) -> np.ndarray:
        return shift(spot + self.rng.normal(0, 5, 3) * (1, 1, 0) + UP * (0.3 + 0.15 * layer)) @ turn(
            z=self.rng.uniform(0, 7)
        )

    def _on_stack(self, player: str) -> np.ndarray:
        return self._lying_at(self.stage.stacks[player], len(self._won[player]))

    def _pinch(self, hand: Hand, spot: np.ndarray) -> np.ndarray:
        """Where the grip is when the fingertips are on a card."""
        return spot + unit((hand.shoulder - spot) * (1, 1, 0)) * self.rng.uniform(55, 80) * hand.arm.size + UP * 10

    def _move_card(self, hand: Hand, card: Prop, to: np.ndarray, seconds: float) -> float:
        start = hand.move(self.now, self.rng.uniform(0.3, 0.45), self._pinch(hand, card.position), 0.35, arc=50)
        start = hand.move(start, self.rng.uniform(0.05, 0.2), None, 0.45)
        end = hand.move(start, seconds, self._pinch(hand, to[:3, 3]), 0.45, arc=55)
        card.travel(start, end, to, hand)
        return end

    def _shuffle(self) -> None:
        """Cards are slid about over the pile, and now and then one shows its face."""
        hand, top = self._hand(self._flipper), self.stage.pile @ shift((0, 0, PILE_MM + 2))
        for _ in range(3):
            card = self._draw(None)[1]
            card.put(self.now, top @ turn(y=np.pi))
            aside = shift((*self.rng.normal(0, 45, 2), 40)) @ top @ turn(y=self.rng.choice([0.7, np.pi]))
            end = self._move_card(hand, card, aside, 0.25)
            self.now = hand.move(end, 0.25, self._pinch(hand, top[:3, 3]), 0.45)
            card.travel(end, self.now, top @ turn(y=np.pi), hand)
            card.put(self.now, None)
        self.now = hand.withdraw(self.now, 0.4, 0.1)

    def _flip(self, style: str) -> tuple[Card, Prop, Hand, float]:
        hand, top = self._hand(self._flipper), self.stage.pile @ shift((0, 0, PILE_MM + 1.5))
        card, prop = self._draw(None)
        prop.put(self.now, top @ turn(y=np.pi))
        to = self._lying_at(self.stage.flip_spot, len(self._lying))
        if style == ":onto":
            to = top @ shift((*self.rng.normal(0, 3, 2), 0.5)) @ turn(z=self.rng.normal(0, 0.1))
        elif style == ":air":
            to = shift(self.stage.flip_spot * 0.7 + UP * self.rng.uniform(70, 110)) @ turn(z=self.rng.uniform(0, 7))
        revealed = self._move_card(hand, prop, to, self.rng.uniform(0.25, 0.45))
        if style != ":air":
            hand.withdraw(revealed + self.rng.uniform(0, 0.12), self.rng.uniform(0.3, 0.45), 0.1)
        return card, prop, hand, revealed

    def play_round(self, situation: Situation | None = None, style: str | None = None) -> None:
        rng, stage, hard = self.rng, self.stage, self.stage.conditions.hard
        situation = situation or self._choose(situations.HARD if hard else situations.EASY)
        if style is None:
            style = self._choose(FLIPS) if hard else ""
        missing = [figure for _, _, figure in self._away]
        while self._deck[-1][0].answer in missing:
            self._deck.insert(0, self._deck.pop())
        if style == ":air" and len(stage.seats) < 3:
            style = ""
        card, prop, flipping, revealed = self._flip(style)
        at = revealed + rng.uniform(0.85, 1.3 if card.direct else 2.0)
        if self._opening == "mid-round" and not self._names:
            self.start, at = revealed + 0.6, at + 0.7
        players = [name for name in rng.permutation(list(stage.seats)) if style != ":air" or name != self._flipper]
        decoys = [
            figure for index in rng.permutation(5) if (figure := list(Figure)[index]) not in (card.answer, *missing)
        ]
        scramble = Scramble(stage, [self._hand(str(name)) for name in players], card.answer, decoys, at)
        situation(scramble)
        self.now = max(hand.free_at for hand in scramble.hands) + rng.uniform(0.45, 0.8)
        if style == ":air":
            down = self._lying_at(stage.flip_spot, len(self._lying))
            prop.travel(self.now, flipping.move(self.now, 0.4, self._pinch(flipping, down[:3, 3]), 0.4), down, flipping)
            flipping.withdraw(0, 0.4, 0.1)
        self._restore(scramble)
        self._events += [Flip(max(revealed, self.start), card), *scramble.grabs, Removal(self.now + 0.5)]
        self._names.append(situation.__name__ + style)
        self._award(play(self._settings(), self._events).rounds[-1], prop, style == ":last")
        self.now += rng.uniform(0, 0.3) + (rng.uniform(6, 12) if hard and rng.random() < 0.015 else 0)

    def _restore(self, scramble: Scramble) -> None:
        """Put the figures back, except one that a player with a hand to spare forgets for a round."""
        due, self._away = [*self._away, *((scramble, hand, figure) for hand, figure in scramble.held)], []
        for owner, hand, figure in due:
            if (
                owner is scramble
                and len(due) == 1
                and len(self.stage.hands[hand.player]) > 1
                and self.rng.random() < 0.1
            ):
                self._away.append((owner, hand, figure))
                continue
            done = owner.put_back(hand, figure, self.now + self.rng.uniform(0, 0.3), self.rng.uniform(0.4, 0.55))
            hand.withdraw(done, 0.35, 0.1)
        for figure in scramble.toppled:
            hand, prop = scramble.hands[1], self.stage.figures[figure]
            start = hand.move(hand.move(self.now, 0.45, prop.position + UP * 6, 0.2, arc=50), 0.1, None, 1)
            home = self.stage.near_home(figure)
            prop.travel(start, hand.move(start, 0.5, home[:3, 3] + UP * 6, 1, arc=40), home, hand)
            hand.withdraw(hand.move(0, 0.08, None, 0.2), 0.35, 0.1)
        self.now = max(hand.free_at for hands in self.stage.hands.values() for hand in hands) - 0.25

    def _award(self, ruling: Round, card: Prop, leave: bool) -> None:
        """Carry the card and the penalties where they belong. With `leave`, the next card lands on this one."""
        self._flipper = ruling.next_flipper or self._flipper
        if leave and ruling.winner and not ruling.faults:
            self._lying.append((card, ruling.winner))
            return
        moves: list[tuple[str, Prop, str | None]] = [(ruling.winner or self._flipper, card, ruling.winner)]
        moves += [(owner, lying, owner) for lying, owner in reversed(self._lying)]
        self._lying = []
        for mover, prop, owner in moves:
            self._hand_over(mover, prop, owner)
        for payer in ruling.faults:
            if self._won[payer]:
                self._hand_over(payer, self._won[payer].pop(), ruling.winner if ruling.winner != payer else None)

    def _hand_over(self, mover: str, card: Prop, owner: str | None) -> None:
        hand = self._hand(mover)
        to = self._on_stack(owner) if owner else self.stage.pile @ turn(y=self.rng.choice([0, np.pi]))
        self.now = self._move_card(hand, card, to, self.rng.uniform(0.35, 0.55))
        hand.withdraw(self.now, 0.3, 0.1)
        if owner:
            self._won[owner].append(card)
        else:
            card.put(self.now, None)

    def _settings(self) -> Settings:
        return Settings(tuple(self.stage.seats))

    def truth(self) -> dict[str, Any]:
        """The game as a report, with each round's situation, on the film's clock."""
        ruled = report(play(self._settings(), self._events))
        rounds = [
            {
                "revealed_at": round(ruling["revealed_at"] - self.start, 3),
                "situation": name,
                **{key: ruling[key] for key in ("card", "answer", "winner", "faults")},
                "attempts": [
                    {key: attempt[key] for key in ("player", "action", "figure")}
                    | {"at": round(attempt["at"] - self.start, 3)}
                    for attempt in ruling["attempts"]
                ],
            }
            for ruling, name in zip(ruled["rounds"], self._names, strict=True)
        ]
        seconds = round(self.now - self.start, 2)
        return {
            "variant": 1,
            "seats": self.stage.seats_as_seen(),
            "seconds": seconds,
            "scores": ruled["scores"],
            "rounds": rounds,
        }
