"""Export games as CSV: one row for each player in each round, or one for each attempt."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from referee.record.statistics import card_kind, is_timed, reaction_time
from referee.rules import Game
from referee.rules.doubts import reaction_error
from referee.rules.verdict import mistake_in

HEADER = "round,flipped_at,card,kind,answer,status,player,reaction_s,won,fault,cards_paid,score"
ATTEMPT_HEADER = (
    "game,date,round,card,kind,answer,status,player,action,figure,at,reaction_s,uncertainty_s,right,won,wait_s,early"
)
# Where a spreadsheet would start a formula: at the start of a cell, or after the semicolon at which it splits cells in
# much of Europe. The full-width signs count as formulas in East Asian editions.
FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")


def game_csv(game: Game) -> bytes:
    return _csv([HEADER.split(","), *_rows(game)])


def games_csv(games: Iterable[tuple[str, Game]]) -> bytes:
    """Like `game_csv`, with the game's name as the first column."""
    rows = ([_escape_formula(name), *row] for name, game in games for row in _rows(game))
    return _csv([["game", *HEADER.split(",")], *rows])


def attempt_rows(games: Iterable[tuple[str, datetime, Game]]) -> Iterator[dict[str, Any]]:
    """Yield a row for each attempt that counted in these (name, date, game) triples. Unknown values are None."""
    for name, date, game in games:
        for played, attempt in ((one, attempt) for one in game.rounds for attempt in one.attempts):
            card, timed, player = played.card, is_timed(played), attempt.player
            values = (
                *(name, date.isoformat(timespec="minutes"), played.number),
                *(card and str(card), card_kind(played), card and card.answer.value, played.status),
                *(player, attempt.action, str(attempt.figure), round(attempt.at, 3)),
                round(attempt.at - played.revealed_at, 3) if timed else None,
                round(reaction_error(attempt), 3) if timed else None,
                card and not mistake_in(attempt, card, game.settings),
                attempt == played.right and player == played.winner,
                *(game.settings.waits.get(player, 0), player in played.early),
            )
            yield dict(zip(ATTEMPT_HEADER.split(","), values, strict=True))


def attempts_csv(games: Iterable[tuple[str, datetime, Game]]) -> bytes:
    def cell(value: object) -> object:
        return _escape_formula(value) if isinstance(value, str) else int(value) if isinstance(value, bool) else value

    return _csv([ATTEMPT_HEADER.split(","), *([*map(cell, row.values())] for row in attempt_rows(games))])


def _rows(game: Game) -> Iterator[list[object]]:
    for played in game.rounds:
        flipped_at = round(played.revealed_at, 3) if played.flip.flip_seen else None
        about = [played.number, flipped_at, played.card, card_kind(played), played.answer, played.status]
        for player in game.settings.players:
            yield [
                *about,
                _escape_formula(player),
                reaction_time(played, player, game.settings.variant),
                int(played.winner == player),
                int(player in played.faults),
                sum(payer == player for payer, _ in played.payments),
                played.scores[player],
            ]


def _escape_formula(name: str) -> str:
    return FORMULA.sub(r"\1'", name)


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    """Encode as UTF-8 with a byte-order mark, without which Excel garbles a name such as Chloé."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")
