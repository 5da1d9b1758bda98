"""What happens to the figures between rounds: putting back, righting and straightening."""

import numpy as np

from referee.rules import Figure, Grab

from .grabbing import Grabbing
from .grips import random_style
from .hand_motion import HandMotion
from .meshes import UP, clock_point, normalised
from .stage import Stage


class Tidying:
    """`handlings` are the moves of figures that are not attempts. `kept` are the figures still in a hand."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.rng = stage, stage.rng
        self.handlings: list[Grab] = []
        self.kept: list[tuple[Grabbing, HandMotion, Figure]] = []
        self._hurried = False

    def free_hands(self, player: str) -> list[HandMotion]:
        keeping = [hand for _, hand, _ in self.kept]
        return [hand for hand in self.stage.hands[player] if hand not in keeping]

    def free_hand(self, player: str) -> HandMotion:
        hands = self.free_hands(player)
        return hands[int(self.rng.random() < 0.35) % len(hands)]

    def random_hand(self, but: str | None = None) -> HandMotion:
        players = [name for name in self.stage.seats if name != but]
        return self.free_hand(players[self.rng.integers(len(players))])

    def restore(self, now: float, grabbing: Grabbing, may_keep: bool) -> None:
        """Put a round's figures back. With `may_keep`, one may be forgotten, or all be left until the next flip."""
        habits, rng = self.stage.conditions.habits, self.rng
        fresh = [(grabbing, hand, figure) for hand, figure in grabbing.held]
        due, self.kept = [*self.kept, *fresh], []
        holders = [hand for _, hand, _ in due]
        may_keep = may_keep and due == fresh and all(set(self.stage.hands[h.player]) - set(holders) for h in holders)
        self._hurried = may_keep and habits.overlapping and not grabbing.toppled and rng.random() < 0.7
        if self._hurried or (may_keep and len(due) == 1 and rng.random() < 0.1):
            self.kept, due = due, []
        # Until the right figure is taken the round is open, and whoever picked one up would be answering.
        helped = habits.helpful and any(grab.figure is grabbing.answer for grab in grabbing.grabs)
        aside = [(hand, figure) for _, hand, figure in due if helped and rng.random() < 0.5]
        for owner, hand, figure in due:
            near = normalised(hand.lap) * (self.stage.radius + 70) if (hand, figure) in aside else self._anywhere()
            self._put_back(owner, hand, figure, now + rng.uniform(0, 0.3), near)
        for hand, figure in aside:
            self._handle(
                self.stage.figures[figure].free_at, self.random_hand(but=hand.player), figure, self._anywhere()
            )
        for figure in grabbing.toppled:
            self._handle(now, grabbing.hands[1], figure)

    def catch_up(self, revealed: float) -> None:
        """Put back the figures that were left until the next flip, as its card is turned."""
        if self._hurried:
            self.put_back_kept(revealed - self.rng.uniform(0.05, 0.55))

    def put_back_kept(self, now: float) -> None:
        for owner, hand, figure in self.kept:
            self._put_back(owner, hand, figure, now, self._anywhere())
        self.kept, self._hurried = [], False

    def straighten(self, now: float) -> float:
        """Let somebody straighten one or two figures. Return when the last is released."""
        hand, kept = self.random_hand(), [figure for _, _, figure in self.kept]
        for index in self.rng.permutation(len(Figure))[: self.rng.integers(1, 3)]:
            if (figure := list(Figure)[index]) not in kept:
                now = self._handle(now, hand, figure)
        return now

    def _anywhere(self) -> np.ndarray | None:
        if self.stage.conditions.habits.untidy and self.rng.random() < 0.7:
            return clock_point(self.rng.uniform(0, 12), (self.stage.radius + 55) * self.rng.random() ** 0.5)
        return None

    def _put_back(
        self, owner: Grabbing, hand: HandMotion, figure: Figure, start: float, near: np.ndarray | None
    ) -> None:
        hand.withdraw(owner.put_back(hand, figure, start, self.rng.uniform(0.4, 0.55), near), 0.35, 0.1)

    def _handle(self, now: float, hand: HandMotion, figure: Figure, near: np.ndarray | None = None) -> float:
        prop = self.stage.figures[figure]
        style = random_style(self.rng) if self.stage.conditions.hard else None
        arrival = hand.move(max(now, prop.free_at - 0.2), 0.45, prop.position + UP * 6, 0.2, 50, style)
        start = hand.move(arrival, 0.1, None, 1)
        place = self.stage.place_for(figure, near)
        arc = min(40, float(np.linalg.norm(place[:3, 3] - prop.position)))
        down = hand.move(start, 0.5, place[:3, 3] + UP * 6, 1, arc)
        prop.travel(start, down, place, hand)
        hand.withdraw(hand.move(0, 0.08, None, 0.2), 0.35, 0.1)
        self.handlings.append(Grab(start, hand.player, figure, down))
        return down
