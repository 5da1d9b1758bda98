"""A game as the pages get it."""

from typing import Any

from referee.record import report
from referee.record.statistics import card_kind, reaction_time, statistics
from referee.replay.calls import in_doubt
from referee.replay.margin import closeness, margin_of
from referee.rules import Game
from referee.vision.detect.detector import FRAME_RATE


def page_report(game: Game) -> dict[str, Any]:
    """The report, with the statistics, the flip time of the `closest` race, and more on each round."""
    document: dict[str, Any] = report(game) | {"statistics": statistics(game), "waits": dict(game.settings.waits)}
    settings, races = game.settings, {}
    for entry, played in zip(document["rounds"], game.rounds, strict=True):
        margin = margin_of(played, settings, 1 / FRAME_RATE)
        entry["margin"], entry["in_doubt"] = margin and margin.report(), in_doubt(played, settings)
        entry["kind"] = card_kind(played)
        entry["reaction"] = reaction_time(played, played.winner, settings.variant) if played.winner else None
        if margin and margin.race:
            races[entry["revealed_at"]] = closeness(margin)
    return document | {"closest": min(races, key=races.__getitem__, default=None)}
