"""Score the rivals, the margins and the reaction times on rendered games.

python -m calibration.evaluation.margins FOLDER [--cards PHOTOS] [--rooms PHOTOS]

A truth file does not say what an empty hand went for, so each game is scripted again from its seed, with the photos
that it was rendered with.
"""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from referee import judge
from referee.replay.margin import margin_of
from referee.replay.positions import rivals_of
from referee.rules import Figure, Game
from referee.vision.decide.reaches import ARRIVED_MM
from sample_videos.simulator import situations
from sample_videos.simulator.decks import Deck
from sample_videos.simulator.filming import scripted
from sample_videos.simulator.hand_motion import HandMotion
from sample_videos.simulator.options import Cards, Rooms, load_deck_and_rooms

from .accuracy import SAME_ROUND_S, Report, games

#: In these, a second hand goes all the way to the answer. A hand that only lunges may stop well short.
RACES = {situation.__name__ for situation in (*situations.CONTESTED, situations.clamp)}
#: A reaction time counts as right within this error.
REACTION_S = 0.06


class Reach(NamedTuple):
    player: str
    figure: Figure
    arrived: float
    """When the hand came within ARRIVED_MM of where its reach ends, in three dimensions."""
    lunge: bool


def true_reaches(truth: Report, deck: Deck, rooms: Sequence[Path]) -> list[list[Reach]]:
    """Return the reaches of each round."""
    conditions = {key: truth["conditions"][key] for key in ("hard", "lively", "rate")}
    script = scripted(truth["seed"], deck, len(truth["rounds"]), rooms=rooms, **conditions)
    if script.truth()["grabs"] != truth["grabs"]:
        raise typer.BadParameter(f"Seed {truth['seed']} gives another game. Give the photos that it was rendered with.")
    return [
        [
            Reach(hand.player, figure, _arrival(hand, end) - script.start, lunge)
            for hand, figure, end, lunge in one.reaches
        ]
        for one in script.grabbings
    ]


def _arrival(hand: HandMotion, ends_at: float) -> float:
    end = hand.pose(ends_at).grip
    far = (at for at in ends_at - np.arange(0, 1, 0.002) if np.linalg.norm(hand.pose(at).grip - end) > ARRIVED_MM)
    return next(far, ends_at)


def score(truth: Report, reaches: list[list[Reach]], game: Game) -> Counter[str]:
    counts: Counter[str] = Counter()
    for true, reached in zip(truth["rounds"], reaches, strict=True):
        went = [reach for reach in reached if reach.figure == true["answer"]]
        arrivals = {reach.player: reach.arrived for reach in reversed(went)}
        raced = true["situation"].partition(":")[0] in RACES and len({r.player for r in went if not r.lunge}) > 1
        counts.update(["rounds", *["races"] * raced])
        played = next((r for r in game.rounds if abs(r.revealed_at - true["revealed_at"]) <= SAME_ROUND_S), None)
        if not (played and (right := played.right) and right.figure == true["answer"]):
            continue
        rivals = rivals_of(right, game.settings.players)
        counts.update(["rivals recorded"] * len(rivals) + ["recorded falsely"] * len(rivals.keys() - arrivals.keys()))
        margin = margin_of(played, game.settings, 1 / truth["conditions"]["rate"])
        if margin and margin.race:
            counts.update(["rivals named", *["named falsely"] * (margin.rival not in arrivals)])
        if raced and margin and margin.race and margin.measured:
            error = arrivals.get(margin.rival, np.inf) - arrivals.get(right.player, -np.inf) - margin.seconds
            counts.update(["races with a margin", *["true margin within it"] * bool(abs(error) <= margin.uncertainty)])
        grabbed = [a["at"] for a in true["attempts"] if (a["player"], a["figure"]) == (right.player, right.figure)]
        if grabbed and played.flip.flip_seen:
            error = right.at - played.revealed_at - (grabbed[0] - true["revealed_at"])
            counts.update(["reactions", *["reactions within 60 ms"] * (abs(error) <= REACTION_S)])
    return counts


def main(folder: Path, cards: Cards = None, rooms: Rooms = None) -> None:
    deck, photos = load_deck_and_rooms(cards, rooms)
    total: Counter[str] = Counter()
    for game in games([folder]):
        reaches = true_reaches(game.truth, deck, photos)
        total += (counts := score(game.truth, reaches, judge(game.video, game.truth["seats"]).game))
        print(game.video.stem, json.dumps(counts), flush=True)
    print(json.dumps(total))


if __name__ == "__main__":
    typer.run(main)
