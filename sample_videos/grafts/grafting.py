"""One round: a rendered hand flips a card, and a real arm goes for a figure."""

import json
from pathlib import Path

import numpy as np

from referee.media import VideoWriter
from referee.record import report
from referee.rules import Figure, Flip, Grab, Settings, play
from sample_videos.simulator.chance import choose
from sample_videos.simulator.conditions import Conditions
from sample_videos.simulator.decks import Deck
from sample_videos.simulator.filming import pictures
from sample_videos.simulator.meshes import shift
from sample_videos.simulator.scramble import Scramble
from sample_videos.simulator.script import Script
from sample_videos.simulator.stage import Stage

from .real_arm import RealArm

#: The real arm takes the answer alone, wins a race for it, or is beaten to it. Or it takes a wrong figure, or only
#: goes to one, while a rendered hand takes the answer.
SITUATIONS = {"clean": 0.35, "race": 0.2, "beaten": 0.15, "wrong": 0.15, "feint": 0.15}
#: The judge looks no more often than this.
RATE = 15
SIZE_WH = (848, 480)


def _play(situation: str, s: Scramble, player: str, cutout: Path) -> RealArm:
    """Script the player's real arm and a rival's rendered one, and note their grabs."""
    figure, rival, rng = s.decoys[0] if situation in ("wrong", "feint") else s.answer, s.hands[0], s.rng
    prop, spot = s.stage.figures[figure], s.over(s.answer, 28)
    arm = RealArm(cutout, s.stage.camera, prop.position, s.stage.hands[player][0].shoulder, s.at, rng)
    if situation in ("clean", "race", "wrong"):
        prop.follow(0, lambda time: shift(arm.carried(time)) @ prop.matrix)
        s.grabs.append(Grab(arm.taken_at, player, figure, arm.until))
    if situation == "race":
        s.miss(rival, spot, arm.taken_at + rng.uniform(0.05, 0.25), rng.uniform(0.08, 0.3))
    elif situation == "beaten":
        s.take(rival, s.answer, arm.arrives_at - rng.uniform(0.15, 0.3))
    elif situation != "clean":
        s.take(rival, s.answer, arm.taken_at + rng.uniform(0.1, 0.6))
    return arm


def graft(path: Path, seed: int, cutout: Path, deck: Deck, rooms: list[Path]) -> None:
    """Write the round to an MP4 file, and then its truth."""
    rng = np.random.default_rng(seed)
    conditions = Conditions(int(rng.integers(2, 5)), rng.uniform(0, 55), SIZE_WH, RATE, 1 / rng.uniform(40, 120))
    stage = Stage(conditions, rng, rooms)
    script, (rival, player) = Script(stage, deck), rng.permutation(list(stage.seats))[:2].tolist()
    stage.company.all_hands.remove(stage.hands[player][0])
    card, _, revealed = script.dealing.flip(1.5, stage.hands[rival][0], "", ())
    decoys = [figure for index in rng.permutation(len(Figure)) if (figure := list(Figure)[index]) is not card.answer]
    scramble = Scramble(stage, stage.hands[rival], card.answer, decoys, revealed, revealed + rng.uniform(0.9, 1.7))
    arm = _play(situation := choose(rng, SITUATIONS), scramble, player, cutout)
    script.now, seats = max(arm.end, *(grab.at + 1.5 for grab in scramble.grabs)), stage.company.stated_seats
    with VideoWriter(path, conditions.size_wh, conditions.rate, 23, "veryfast") as writer:
        for time, picture, _ in pictures(script):
            writer.write(arm.over(picture, time, conditions.exposure, stage.light), time)
    ruled = report(play(Settings(tuple(seats)), [Flip(revealed, card), *scramble.grabs]))
    rounds = [{**played, "situation": situation} for played in ruled["rounds"]]
    truth = {"variant": 1, "seats": seats, "seconds": script.now, "scores": ruled["scores"], "rounds": rounds}
    path.with_suffix(".json").write_text(json.dumps(truth, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
