"""A game as CSV: one row for each player in each round."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from referee.record.statistics import card_kind, reaction_time
from referee.rules import Game

HEADER = "round,flipped_at,card,kind,answer,status,player,reaction_s,won,fault,cards_paid,score"
# Where a spreadsheet would start a formula: at the start of a cell, or after the semicolon at which it splits cells in
# much of Europe. The full-width signs count as formulas in East Asian editions.
FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")


def game_csv(game: Game) -> bytes:
    return _csv([HEADER.split(","), *_rows(game)])


def games_csv(games: Iterable[tuple[str, Game]]) -> bytes:
    """Each row starts with the name of its game."""
    rows = ([_text(name), *row] for name, game in games for row in _rows(game))
    return _csv([["game", *HEADER.split(",")], *rows])


def _rows(game: Game) -> Iterator[list[object]]:
    for played in game.rounds:
        flipped_at = round(played.revealed_at, 3) if played.flip.flip_seen else None
        about = [played.number, flipped_at, played.card, card_kind(played), played.answer, played.status]
        for player in game.settings.players:
            yield [
                *about,
                _text(player),
                reaction_time(played, player, game.settings.variant),
                int(played.winner == player),
                int(player in played.faults),
                sum(payer == player for payer, _ in played.payments),
                played.scores[player],
            ]


def _text(name: str) -> str:
    return FORMULA.sub(r"\1'", name)


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel garbles a name such as Chloé."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")
