"""One round: a rendered hand flips a card, and one or two real arms go for the figures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from referee.media import VideoWriter
from referee.record import report
from referee.rules import Figure, Flip, Grab, Settings, play
from sample_videos.simulator.conditions import Conditions, weighted_choice
from sample_videos.simulator.decks import Deck
from sample_videos.simulator.filming import pictures, write_truth
from sample_videos.simulator.meshes import translation
from sample_videos.simulator.script import Script
from sample_videos.simulator.stage import Stage

from .real_arm import RealArm

#: One arm takes the answer. Another waits, arrives just too late, takes a wrong figure first, or only goes to one.
SITUATIONS = {"clean": 0.3, "race": 0.35, "wrong": 0.2, "feint": 0.15}
#: The spotter's frame rate, so more frames would not be used.
RATE = 15
SIZE_WH = (848, 480)


@dataclass(frozen=True)
class Graft:
    """A scripted round. `arms` are drawn in this order, over everything else."""

    script: Script
    situation: str
    flip: Flip
    grabs: list[Grab]
    arms: list[RealArm]

    def frames(self) -> Iterator[tuple[float, np.ndarray]]:
        stage = self.script.stage
        for time, picture, _ in pictures(self.script):
            for arm in self.arms:
                picture = arm.over(picture, time, stage.conditions.exposure, stage.light)
            yield time, picture


def _take(stage: Stage, player: str, figure: Figure, arm: RealArm) -> Grab:
    prop = stage.figures[figure]
    prop.follow(0, lambda time: translation(arm.carried(time)) @ prop.matrix)
    return Grab(arm.taken_at, player, figure, arm.until)


def scripted(
    seed: int,
    cutouts: Sequence[Path],
    deck: Deck,
    rooms: Sequence[Path],
    size_wh: tuple[int, int] = SIZE_WH,
    situations: Mapping[str, float] = SITUATIONS,
) -> Graft:
    """The first of the two `cutouts` takes the answer."""
    rng = np.random.default_rng(seed)
    conditions = Conditions(int(rng.integers(2, 5)), rng.uniform(0, 55), size_wh, RATE, 1 / rng.uniform(40, 120))
    stage, situation = Stage(conditions, rng, rooms), weighted_choice(rng, situations)
    script, players = Script(stage, deck), rng.permutation(list(stage.seats)).tolist()
    card, _, revealed = script.dealing.flip(1.5, stage.hands[players[-1]][0], "", ())
    decoys = [figure for figure in Figure if figure is not card.answer]
    second = {"clean": [], "race": [card.answer]}.get(situation, [decoys[rng.integers(len(decoys))]])
    arms = []
    for player, figure, cutout in zip(players, [card.answer, *second], cutouts, strict=False):
        [hand] = stage.hands[player]
        arms.append(RealArm(cutout, stage.camera, stage.figures[figure].position, hand.shoulder, rng))
        if player != players[-1]:
            stage.people.all_hands.remove(hand)
    taker, rival = arms[0], arms[-1]
    taker.taken_at = revealed + rng.uniform(1.5, 2.4)
    if rival is not taker:
        lag = rival.closing_s + rng.uniform(0.05, 0.25) if situation == "race" else -rng.uniform(0.1, 0.6)
        rival.taken_at = taker.taken_at + lag
    grabs = [_take(stage, players[0], card.answer, taker)]
    grabs += [_take(stage, players[1], second[0], rival)] if situation == "wrong" else []
    script.now = taker.end
    return Graft(script, situation, Flip(revealed, card), grabs, arms[:: rng.choice([-1, 1])])


def graft(path: Path, seed: int, cutouts: Sequence[Path], deck: Deck, rooms: Sequence[Path]) -> None:
    """Write the round to an MP4 file, and then its truth."""
    made = scripted(seed, cutouts, deck, rooms)
    with VideoWriter(path, SIZE_WH, RATE, 23, "veryfast") as writer:
        for time, picture in made.frames():
            writer.write(picture, time)
    seats = made.script.stage.people.stated_seats
    ruled = report(play(Settings(tuple(seats)), [made.flip, *made.grabs]))
    rounds = [{**played, "situation": made.situation} for played in ruled["rounds"]]
    truth = {"variant": 1, "seats": seats, "seconds": made.script.now, "scores": ruled["scores"], "rounds": rounds}
    write_truth(path, truth)
