"""A game as the pages get it."""

from typing import Any

from referee.record import report
from referee.record.statistics import statistics
from referee.replay.margin import margin_of
from referee.rules import Game
from referee.vision.detect.detector import FRAME_RATE


def page_report(game: Game) -> dict[str, Any]:
    """The report, with the statistics and each round's margin."""
    document: dict[str, Any] = report(game) | {"statistics": statistics(game)}
    for entry, played in zip(document["rounds"], game.rounds, strict=True):
        margin = margin_of(played, game.settings, 1 / FRAME_RATE)
        entry["margin"] = margin and margin.report()
    return document
