"""Validate a correction from a page before it is written to the record."""

import hashlib
import math
from typing import Any

from referee.errors import InputError
from referee.parsing.times import parse_time
from referee.record.serialisation import decode_event, encode_header
from referee.record.writer import SharedRecord
from referee.rules import AddRound, Confirm, Correction, Flip, Game, Round, SetCard, SetFaults, SetWinner, Undo, Void
from referee.rules.game import round_flipped

STALE_MESSAGE = "The game was changed elsewhere, so this was not saved. Look again, then repeat it."


def read_correction(line: Any, game: Game, latest: float = math.inf) -> Correction | None:
    """Decode and validate a correction for this game. Returns None if it would change nothing.

    An added round's time may be text such as "1:23", and may not be after `latest`.
    """
    if line.get("type") == "add_round" and isinstance(line.get("at"), str):
        line = line | {"at": parse_time(line["at"])}
    event = decode_event(line, game.settings)
    if not isinstance(event, Correction):
        raise InputError("Only corrections can be made here. Type other events into the record.")
    played = round_flipped(game, event.at)
    if isinstance(event, AddRound) and played:
        message = "There is a round at this time already. Correct that one, or choose another time."
        raise InputError(message, cause="round_exists")
    if isinstance(event, AddRound) and event.at > latest:
        message = f"The game goes only as far as {latest:.1f} s. Choose an earlier time."
        raise InputError(message, cause="after_the_game")
    if isinstance(event, Undo) and not (played and played.corrections):
        raise InputError("This round has no correction to undo.", cause="nothing_to_undo")
    return None if played and _is_redundant(event, played) else event


def _is_redundant(correction: Correction, played: Round) -> bool:
    """Whether a correction changes nothing. Recording it would pin the ruling against later corrections."""
    if correction.note and correction.note not in (earlier.note for earlier in played.corrections):
        return False
    match correction:
        case SetWinner(player=player):
            return player == played.winner and not played.doubts
        case SetFaults(players=players):
            return set(players) == set(played.faults) and not played.doubts
        case SetCard(card=card):
            return card == played.card and not played.flip.doubt
        case Confirm() | Void():
            return any(type(last) is type(correction) for last in played.corrections[-1:])
    return False


def identity_of(file: SharedRecord) -> str:
    """Return a hash that tells this game from another that is served on the same port or was written over it."""
    header, first = file.header, next((event.at for event in file.events if isinstance(event, Flip)), None)
    return _digest(file.path.resolve(), encode_header(header, file.path.parent), first)


def revision_of(file: SharedRecord) -> str:
    """Return a hash of the game that also changes with every correction."""
    return _digest(identity_of(file), [event for event in file.events if isinstance(event, Correction)])


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]
