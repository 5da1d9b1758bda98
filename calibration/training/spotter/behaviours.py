"""Extra player behaviours for training. The simulator's own are left unchanged, for evaluation."""

from dataclasses import replace
from typing import Any

import numpy as np

from referee.rules import ALL_CARDS
from sample_videos.simulator import pieces, situations
from sample_videos.simulator.dealing import Dealing
from sample_videos.simulator.grabbing import Grabbing
from sample_videos.simulator.hand_motion import HandMotion
from sample_videos.simulator.meshes import Mesh, normalised, rotation, translation
from sample_videos.simulator.props import Prop
from sample_videos.simulator.script import Script
from sample_videos.simulator.situations import Situation
from sample_videos.simulator.stage import Stage

#: Card faces come from textures.py, so the simulator gets cheap blank ones.
TINY_DECK = {card: np.zeros((16, 16, 3), np.uint8) for card in ALL_CARDS}


class VariedDealing(Dealing):
    """A card is also lifted before it is turned, turned in the air and then laid, or slid into place."""

    def _pinch(self, hand: HandMotion, spot: np.ndarray) -> np.ndarray:
        return spot + (super()._pinch(hand, spot) - spot) * self.rng.choice([1, self.rng.uniform(0.25, 1)])

    def _move(self, now: float, hand: HandMotion, card: Prop, to: np.ndarray, seconds: float) -> float:
        rng, way = self.rng, self.rng.integers(6)
        assert card.matrix is not None
        if way > 2 or not card.matrix[2, 2] < 0 < to[2, 2]:
            return super()._move(now, hand, card, to, seconds * rng.choice([1, rng.uniform(0.7, 1.8)]))
        aside = translation(
            normalised((hand.shoulder - to[:3, 3]) * (1, 1, 0)) * rng.uniform(0, 110) + rng.normal(0, 15, 3) * (1, 1, 0)
        )
        aloft = translation((0, 0, rng.uniform(25, 110))) @ aside
        between = [aloft @ card.matrix, aloft @ to @ rotation(*rng.normal(0, 0.4, 3)), aside @ to][way]
        start = super()._move(now, hand, card, between, seconds)
        start = hand.move(start, rng.uniform(0.01, 0.9 if way == 0 else 0.1), None, 0.45)
        end = hand.move(start, rng.uniform(0.14, 0.35), self._pinch(hand, to[:3, 3]), 0.4, arc=20 * (way == 0))
        card.travel(start, end, to, hand)
        return end


class VariedScript(Script):
    """Real players also think for long, shout in place of grabbing, hold a figure still, and move other things."""

    def __init__(self, stage: Stage) -> None:
        rng, radius = stage.rng, stage.radius
        for hand in stage.people.all_hands:
            hand.shoulder = hand.shoulder + rng.normal(0, 1, 3) * (30, 30, 15)
        if rng.random() < 0.35:  # The pile lies further from where the cards land.
            away = translation(stage.free_spot(rng.uniform(0, 12), 6, (radius + 80, radius + 150)) - stage.pile[:3, 3])
            stage.pile, stage.scenery[:2] = (
                away @ stage.pile,
                [replace(one, matrix=away @ one.matrix) for one in stage.scenery[:2]],
            )
        super().__init__(stage, TINY_DECK)
        self.dealing.__class__ = VariedDealing  # It may have dealt already, so it cannot be replaced.
        meshes = [pieces.clutter_object(rng) for _ in range(rng.choice([0, 0, 1, 2]))]
        self.clutter = [Prop(mesh, self._anywhere(mesh)) for mesh in meshes]

    def _anywhere(self, mesh: Mesh) -> np.ndarray:
        spot = self.stage.free_spot(self.rng.uniform(0, 12), 6, (self.stage.radius + 70, self.stage.radius + 190))
        return pieces.resting_pose(mesh, spot, rotation(z=self.rng.uniform(0, 7)))

    def fidget(self) -> None:
        for prop in (prop for prop in self.clutter if self.rng.random() < 0.2):
            hand, to = self.tidying.random_hand(), self._anywhere(prop.mesh)
            start = hand.move(hand.move(self.now, 0.4, prop.position, 0.2, 40), 0.1, None, 1)
            self.now = hand.move(start, self.rng.uniform(0.4, 0.9), to[:3, 3], 1, 50)
            prop.travel(start, self.now, to, hand)
            hand.withdraw(hand.move(0, 0.08, None, 0.2), 0.35, 0.1)

    def _situation(self) -> Situation:
        return next((one for one, share in NO_GRABS.items() if self.rng.random() < share), None) or super()._situation()

    def _start_grabbing(self, *arguments: Any) -> Grabbing:
        grabbing = super()._start_grabbing(*arguments)
        grabbing.at += self.rng.uniform(0, 4) * (self.rng.random() < 0.15)
        return grabbing

    def _play_out(self, grabbing: Grabbing, situation: Situation, card: np.ndarray) -> None:
        super()._play_out(grabbing, situation, card)
        for hand, _ in grabbing.held if self.rng.random() < 0.25 else ():
            hand.move(hand.free_at, self.rng.uniform(0.4, 2), None, 1)


def nudge(action: Grabbing) -> None:
    """A wrong figure is touched and slides a little, which is no grab."""
    prop, way = action.stage.figures[action.decoys[0]], normalised(action.rng.normal(0, 1, 3) * (1, 1, 0))
    struck = (
        action.miss(action.hands[1], action.aim_at(action.decoys[0], 14), action.at, action.rng.uniform(0.1, 0.6))
        - 0.05
    )
    prop.travel(struck, struck + 0.15, translation(way * action.rng.uniform(3, 25)) @ prop.matrix)
    action.take(action.hands[0], action.answer, struck + action.rng.uniform(0.1, 0.6))


#: The situations that the spotter most often mistakes for a grab, with the share of rounds for each.
NO_GRABS: dict[Situation, float] = {nudge: 0.06, situations.off: 0.05}
