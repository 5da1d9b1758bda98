"""A whole game: flips, grabs and tidying up, with the ground truth of each round."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from referee.record import report
from referee.rules import Card, Event, Figure, Flip, Grab, Removal, Round, Settings, play

from . import decks, situations
from .conditions import weighted_choice
from .dealing import Dealing
from .grabbing import Grabbing
from .hand_motion import HandMotion
from .props import Prop
from .situations import Situation
from .stage import Stage
from .tidying import Tidying

#: How a card may be flipped: beside the pile, onto it, onto the last card, or held up.
FLIPS = {"": 0.7, ":onto": 0.12, ":last": 0.12, ":air": 0.06}
#: How a recording may begin.
OPENINGS = {"fresh": 0.5, "mid-game": 0.2, "mid-round": 0.15, "shuffling": 0.15}
#: The share of contested rounds in which a lively table gives the card to the wrong person.
MISAWARDED_SHARE = 0.1
#: The share of hard recordings that end while a figure is still held.
CUT_SHORT_SHARE = 0.25
#: There is room over the figures for about this many players to hover.
HOVERING_PLAYERS = 3


class Script:
    """Plays rounds on a stage. The video runs from `start` to `now` on the script's clock.

    A `whole` game begins with the shuffle and ends with the counting.
    """

    def __init__(self, stage: Stage, deck: decks.Deck, whole: bool = False) -> None:
        self.stage, self.rng, self._whole = stage, stage.rng, whole
        self._habits = stage.conditions.habits
        self.dealing, self.tidying = Dealing(stage, deck), Tidying(stage)
        self.grabbings: list[Grabbing] = []
        self._events: list[Event] = []
        self.notes: list[dict[str, Any]] = []
        self._flipper = next(iter(stage.seats))
        self.start, self.now, self._held_until = 0.0, 0.8, 0.0
        self._opening = (
            "shuffling" if whole else weighted_choice(self.rng, OPENINGS) if stage.conditions.hard else "fresh"
        )
        if self._opening == "shuffling":
            self.now = self.dealing.shuffle(self.now, self._flipping_hand())
        if self._opening.startswith("mid"):
            self.dealing.hand_out()

    def _flipping_hand(self) -> HandMotion:
        return self.stage.people.dealer or self.tidying.free_hand(self._flipper)

    def _all_free_at(self) -> float:
        return max(hand.free_at for hand in self.stage.people.all_hands)

    def _situation(self) -> Situation:
        conditions = self.stage.conditions
        weights = situations.HARD if conditions.hard or conditions.lively else situations.EASY
        return weighted_choice(self.rng, weights | ({situations.straggle: 6} if self._habits.straggling else {}))

    def _flip_style(self, style: str | None) -> str:
        if self._habits.cards_piled or self._habits.cards_spread:
            return ":last" if self._habits.cards_piled else ":beside"
        if style is None:
            style = weighted_choice(self.rng, FLIPS) if self.stage.conditions.hard else ""
        return "" if style == ":air" and len(self.stage.seats) < 3 else style

    def play_round(self, situation: Situation | None = None, style: str | None = None) -> None:
        rng, conditions, tidying = self.rng, self.stage.conditions, self.tidying
        situation, style, flipping = situation or self._situation(), self._flip_style(style), self._flipping_hand()
        card, prop, revealed = self.dealing.flip(self.now, flipping, style, [figure for *_, figure in tidying.kept])
        tidying.catch_up(revealed)
        grabbing = self._start_grabbing(card, revealed, flipping if style == ":air" else None, situation)
        self._play_out(grabbing, situation, prop.position)
        self._held_until = self._all_free_at() + (
            rng.uniform(0.2, 0.6) if conditions.lively else rng.uniform(0.45, 0.8)
        )
        self.now = self._held_until
        if style == ":air":
            self.dealing.lay_down(self.now, flipping, prop)
        tidying.restore(self.now, grabbing, self.dealing.can_avoid([figure for _, figure in grabbing.held]))
        self.now = max(self._all_free_at() - 0.25, self.now)
        # The rules take a grab with no end to be over by the next, so a figure that is kept gets one.
        grabs = [replace(grab, until=grab.until or self.now) for grab in grabbing.grabs]
        self._events += [Flip(max(revealed, self.start), card), *grabs, Removal(self.now + 0.5)]
        ruling = play(self._settings(), self._events).rounds[-1]
        given_to = ruling.winner
        if conditions.lively and given_to and situation in situations.CONTESTED and rng.random() < MISAWARDED_SHARE:
            given_to = next(hand.player for hand in grabbing.hands if hand.player != ruling.winner)
        self.notes.append({"situation": situation.__name__ + style, "given_to": given_to})
        self._award(ruling, given_to, prop, style)
        if self._habits.straightening and ruling.right and rng.random() < 0.4:
            self.now = tidying.straighten(self.now)
        self.now += rng.uniform(0, 0.3) + (rng.uniform(6, 12) if conditions.hard and rng.random() < 0.015 else 0)

    def _start_grabbing(
        self, card: Card, revealed: float, holding_card: HandMotion | None, situation: Situation
    ) -> Grabbing:
        rng, stage, tidying = self.rng, self.stage, self.tidying
        at = revealed + rng.uniform(0.85, 1.3 if card.direct else 2.0)
        if self._habits.quick and rng.random() < 0.65:
            at = revealed + rng.uniform(0.4, 0.9)
        elif stage.conditions.hard or self._habits.hovering:
            at += rng.uniform(0, 0.5)
        if self._opening == "mid-round" and not self.notes:
            self.start, at = revealed + 0.6, at + 0.8
        players = [str(name) for name in rng.permutation(list(stage.seats))]
        players = [name for name in players if not holding_card or name != holding_card.player]
        missing = [figure for *_, figure in tidying.kept]
        decoys = [figure for i in rng.permutation(5) if (figure := list(Figure)[i]) not in (card.answer, *missing)]
        hands = [tidying.free_hand(name) for name in players]
        # A hand must be free to start, and a figure back on the table before it can be taken.
        at = max(at, *(hand.free_at + 0.3 for hand in hands[: 1 if situation is situations.clean else 2]))
        at = max(at, *(prop.free_at + 0.35 for prop in stage.figures.values()))
        busy = [hand for _, hand, _ in tidying.kept] + ([holding_card] if holding_card else [])
        self.grabbings.append(Grabbing(stage, hands, card.answer, decoys, revealed, at, busy))
        return self.grabbings[-1]

    def _play_out(self, grabbing: Grabbing, situation: Situation, card: np.ndarray) -> None:
        """Script the situation, and the hovering and lunging of the other hands."""
        rng, habits = self.rng, self._habits
        hands = [hand for hand in self.stage.people.all_hands if hand.player and hand not in grabbing.busy]
        shares = {hand: 0.8 if hand in grabbing.hands else 0.35 * habits.both_hands for hand in hands}
        room = min(1, HOVERING_PLAYERS / len(self.stage.seats))
        hovering = [hand for hand in hands if habits.hovering and rng.random() < shares[hand] * room]
        for hand in hovering:
            grabbing.hover(hand, card)
        idle_since = {hand: hand.free_at for hand in hands}
        situation(grabbing)
        for hand in (hand for hand in hands if hand.free_at == idle_since[hand]):
            if habits.lunging and rng.random() < shares[hand]:
                grabbing.lunge(hand)
            elif hand in hovering:
                hand.withdraw(grabbing.at + rng.uniform(0.1, 0.5), rng.uniform(0.35, 0.6), 0.1)

    def _award(self, ruling: Round, winner: str | None, card: Prop, style: str) -> None:
        """Carry the card and the penalties to the player who is believed to have won, unless cards are left lying."""
        dealing = self.dealing
        self._flipper = winner or ruling.next_flipper or self._flipper
        dealing.lying.append((card, winner))
        if self._habits.cards_piled or self._habits.cards_spread or (style == ":last" and winner and not ruling.faults):
            return
        moves = [(owner or self._flipper, lying, owner) for lying, owner in reversed(dealing.lying)]
        dealing.lying = []
        for mover, prop, owner in moves:
            self.now = dealing.hand_over(self.now, self.tidying.free_hand(mover), prop, owner)
        for payer in (payer for payer in ruling.faults if dealing.won[payer]):
            hand, payee = self.tidying.free_hand(payer), winner if winner != payer else None
            self.now = dealing.hand_over(self.now, hand, dealing.won[payer].pop(), payee)

    def finish(self) -> None:
        """End the video: after the tidying up, after the counting, or with the last figure still in a hand."""
        rng, conditions, people = self.rng, self.stage.conditions, self.stage.people
        if conditions.hard and self.grabbings and not self._whole and rng.random() < CUT_SHORT_SHARE:
            last = max(grab.at for grab in self.grabbings[-1].grabs)
            self.now = rng.uniform(last + 0.25, self._held_until)
        else:
            if self._whole or (conditions.lively and rng.random() < 0.12):
                self._count()
            self.now += 0.5
        for _ in range(rng.choice([0, 0, 1, 2]) if people.bodies else 0):
            people.lean_in(self.start + 1, max(self.now, self.start + 1))

    def _count(self) -> None:
        self.tidying.put_back_kept(self.now)
        stacks = {name: cards for name, cards in self.dealing.won.items() if cards}
        if self.dealing.lying:
            stacks[self._flipper] = [card for card, _ in self.dealing.lying]
        for name, cards in stacks.items():
            self.dealing.count(self.now + self.rng.uniform(0.3, 1), self.tidying.free_hand(name), cards)
        self.now = max(self.now, self._all_free_at())

    def _settings(self) -> Settings:
        return Settings(tuple(self.stage.seats))

    def _on_video_clock(self, grabs: Iterable[Grab]) -> list[dict[str, Any]]:
        return [
            {
                "player": grab.player,
                "figure": str(grab.figure),
                "at": round(grab.at - self.start, 3),
                "until": round(grab.until - self.start, 3) if grab.until and grab.until < self.now else None,
            }
            for grab in sorted(grabs, key=lambda grab: grab.at)
            if grab.at < self.now
        ]

    def truth(self) -> dict[str, Any]:
        """Return the game's report on the video's clock, with each round's situation and every move of a figure."""
        ruled = report(play(self._settings(), self._events))
        rounds = [
            {
                "revealed_at": round(ruling["revealed_at"] - self.start, 3),
                **notes,
                **{key: ruling[key] for key in ("card", "answer", "winner", "faults")},
                "attempts": [
                    {key: attempt[key] for key in ("player", "action", "figure")}
                    | {"at": round(attempt["at"] - self.start, 3)}
                    for attempt in ruling["attempts"]
                ],
            }
            for ruling, notes in zip(ruled["rounds"], self.notes, strict=True)
        ]
        return {
            "variant": 1,
            "seats": self.stage.people.stated_seats,
            "seconds": round(self.now - self.start, 2),
            "scores": ruled["scores"],
            "rounds": rounds,
            "grabs": self._on_video_clock(grab for grabbing in self.grabbings for grab in grabbing.grabs),
            "handlings": self._on_video_clock(self.tidying.handlings),
        }
