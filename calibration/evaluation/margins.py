"""Score the rivals, the margins and the reaction times on rendered games.

python -m calibration.evaluation.margins FOLDER [--cards PHOTOS] [--rooms PHOTOS]

A truth file does not say what an empty hand went for, so each game is scripted again from its seed, with the photos
that it was rendered with.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import typer

from referee import judge
from referee.errors import InputError
from referee.replay.margin import margin_of
from referee.replay.positions import rivals_of
from referee.rules import Figure, Game
from referee.vision.decide.reaches import ARRIVED_MM
from sample_videos.simulator import situations
from sample_videos.simulator.decks import Deck, photographed_deck
from sample_videos.simulator.drawn_deck import drawn_deck
from sample_videos.simulator.filming import scripted
from sample_videos.simulator.hand_motion import HandMotion
from sample_videos.simulator.rooms import photos_in
from sample_videos.simulator.scramble import Scramble

from .accuracy import SAME_ROUND_S, Report, games

#: In these, a second hand goes all the way to the answer. A hand that only lunges may stop well short.
RACES = {situation.__name__ for situation in (*situations.CONTESTED, situations.clamp)}
#: A reaction time is good within this.
REACTION_S = 0.06


class Reach(NamedTuple):
    player: str
    figure: Figure
    arrived: float
    """When the hand came within ARRIVED_MM of where its reach ends, in three dimensions."""
    lunge: bool


def true_reaches(truth: Report, deck: Deck, rooms: Sequence[Path]) -> list[list[Reach]]:
    """Those of each round."""
    notes: dict[Scramble, list[Any]] = {}

    def spy(name: str) -> Any:
        def noting(scramble: Scramble, *arguments: Any) -> Any:
            notes.setdefault(scramble, []).append(note := [name, arguments[0]])
            note.append(result := method(scramble, *arguments))
            return result

        method = getattr(Scramble, name)
        return patch.object(Scramble, name, noting)

    conditions = {key: truth["conditions"][key] for key in ("hard", "lively", "rate")}
    with spy("over"), spy("reach"), spy("lunge"):
        script = scripted(truth["seed"], deck, len(truth["rounds"]), rooms=rooms, **conditions)
    if script.truth()["grabs"] != truth["grabs"]:
        raise InputError(f"Seed {truth['seed']} gives another game. Give the photos that it was rendered with.")
    return [list(_reaches(own, script.start)) for own in notes.values()]


def _reaches(notes: list[Any], start: float) -> Iterator[Reach]:
    """A reach is for the figure whose place was last looked up."""
    figure, lunge = Figure.GHOST, False
    for name, subject, result in notes:
        figure, lunge = subject if name == "over" else figure, lunge or name == "lunge"
        if name == "reach":
            yield Reach(subject.player, figure, _arrival(subject, result) - start, lunge)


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


def main(folder: Path, cards: Path | None = None, rooms: Path | None = None) -> None:
    deck, photos = photographed_deck(cards) if cards else drawn_deck(), photos_in(rooms) if rooms else []
    total: Counter[str] = Counter()
    for game in games([folder]):
        reaches = true_reaches(game.truth, deck, photos)
        total += (counts := score(game.truth, reaches, judge(game.video, game.truth["seats"]).game))
        print(game.video.stem, json.dumps(counts), flush=True)
    print(json.dumps(total))


if __name__ == "__main__":
    typer.run(main)
