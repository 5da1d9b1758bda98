"""A game as CSV: one row for each player in each round."""

import csv
import io
import re

from referee.record.statistics import card_kind, reaction_time
from referee.rules import Game

HEADER = "round,flipped_at,card,kind,answer,status,player,reaction_s,won,fault,cards_paid,score"
# Where a spreadsheet would start a formula: at the start of a cell, or after the semicolon at which it splits cells in
# much of Europe. The full-width signs count as formulas in East Asian editions.
FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")


def game_csv(game: Game) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel garbles a name such as Chloé."""
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(HEADER.split(","))
    for played in game.rounds:
        flipped_at = round(played.revealed_at, 3) if played.flip.flip_seen else None
        about = [played.number, flipped_at, played.card, card_kind(played), played.answer]
        for player in game.settings.players:
            table.writerow(
                [
                    *about,
                    played.status,
                    FORMULA.sub(r"\1'", player),
                    reaction_time(played, player, game.settings.variant),
                    int(played.winner == player),
                    int(player in played.faults),
                    sum(payer == player for payer, _ in played.payments),
                    played.scores[player],
                ]
            )
    return text.getvalue().encode("utf-8-sig")
