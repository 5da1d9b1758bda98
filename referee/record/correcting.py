"""Check a correction that a person sends from a page, before it is written to the record."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.record.lines import decode_event
from referee.rules import AddRound, Correction, Event, Game, Round, Undo, find_round

STALE = "The game was changed elsewhere, so this was not saved. Look again, then repeat it."


def read_correction(line: Any, game: Game) -> Correction:
    """The correction on a line of the record, if it makes sense in this game."""
    event = decode_event(line, game.settings)
    if not isinstance(event, Correction):
        raise InputError("Only corrections can be made here. Type other events into the record.")
    played = round_at(game, event.at)
    if isinstance(event, AddRound) and played:
        raise InputError("There is a round at this time already. Correct that one, or choose another time.")
    if isinstance(event, Undo) and not (played and played.corrections):
        raise InputError("This round has no correction to undo.")
    return event


def round_at(game: Game, at: float) -> Round | None:
    """The round, void or not, that was flipped at that time."""
    rounds = {played.revealed_at: played for played in (*game.rounds, *game.voided)}
    time = find_round(sorted(rounds), at)
    return None if time is None else rounds[time]


def revision_of(path: Path, events: Iterable[Event]) -> str:
    """Tells this game from another on the same port, and from itself before somebody else's correction."""
    corrections = [event for event in events if isinstance(event, Correction)]
    return hashlib.sha256(ascii((path.resolve(), corrections)).encode()).hexdigest()[:16]
