"""Report a game's rulings: as the JSON that `judge` and `score` print, and as a log of why each call was made."""

import json
import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any

from referee.record.serialisation import encode_card, encode_event
from referee.rules import Attempt, Doubt, Event, Game, Grab, Round, Settings, Shout, Variant
from referee.rules.reasons import cause_json, reasons_json
from referee.rules.verdict import describe, mistake_in

log = logging.getLogger("referee.calls")

#: Evidence that has no part in a ruling.
UNUSED_EVIDENCE = ("corners", "place", "read_at", "speed")


def report(game: Game) -> dict[str, Any]:
    """Return the report as plain JSON data, with times rounded to the millisecond."""
    return {
        "players": list(game.settings.players),
        "variant": game.settings.variant.value,
        **({"waits": dict(game.settings.waits)} if game.settings.waits else {}),
        "rounds": [round_report(played) for played in game.rounds],
        "voided": [round_report(played) for played in game.voided],
        "scores": dict(game.scores),
        "leaders": list(game.leaders),
        "pile": game.pile,
        "decks": game.decks,
        "over": game.over,
        "next_flipper": game.flipper,
    }


def round_report(played: Round) -> dict[str, Any]:
    """Return one entry of a report's `rounds`."""
    return {
        "number": played.number or None,
        "revealed_at": _time(played.revealed_at),
        "closed_at": _time(played.closed_at),
        "flipper": played.flipper,
        "card": encode_card(played.card),
        "answer": played.answer.value if played.answer else None,
        "answer_reason": played.card.reason if played.card else None,
        "attempts": [_attempt(attempt) for attempt in played.attempts],
        "winner": played.winner,
        "faults": list(played.faults),
        "payments": [{"from": payer, "to": payee} for payer, payee in played.payments],
        "scores": dict(played.scores),
        "status": played.status,
        "reason": played.reason,
        "doubts": list(played.doubts),
        "causes": reasons_json(played.doubts),
        "corrections": [encode_event(correction) | {"at": _time(correction.at)} for correction in played.corrections],
        "camera_call": round_report(played.camera_call) if played.camera_call else None,
        **({} if played.flip.flip_seen else {"flip_seen": False}),
        **({"early": [player for player in played.faults if player in played.early]} if played.early else {}),
        **({"cut_short": True} if played.cut_short else {}),
    }


def _attempt(attempt: Attempt) -> dict[str, Any]:
    entry = {"player": attempt.player, "action": attempt.action, "figure": str(attempt.figure), "at": _time(attempt.at)}
    extras = {
        "until": _time(attempt.until) if isinstance(attempt, Grab) else None,
        "uncertainty": _time(attempt.uncertainty),
        "doubt": attempt.doubt,
    }
    return entry | {name: value for name, value in extras.items() if value} | cause_json(attempt.doubt or "")


def _time(seconds: float | None) -> float | None:
    return None if seconds is None else round(float(seconds), 3)


def log_rounds(game: Game, events: Iterable[Event], rounds: Sequence[Round] | None = None) -> None:
    """Log the given `rounds`, or all rounds, of the game that was played from `events`."""
    if not log.isEnabledFor(logging.INFO):
        return
    seen = sorted((event for event in events if isinstance(event, Attempt | Doubt)), key=attrgetter("at"))
    flips = [played.revealed_at for played in game.every_round]
    for played in game.every_round if rounds is None else rounds:
        following = next((at for at in flips if at > played.revealed_at), math.inf)
        during = [event for event in seen if played.revealed_at <= event.at < following]
        for line in _lines(played, during, game.settings):
            log.info("%s: %s", f"round {played.number}" if played.number else "void round", line)


def _lines(played: Round, during: Iterable[Attempt | Doubt], settings: Settings) -> Iterator[str]:
    flip, card = played.flip, played.card
    how = "was flipped" if flip.flip_seen else "lay there already"
    yield f"{flip.at:.2f} s, {card or 'a card that was not read'} {how}{_format_evidence(flip.evidence)}."
    if card:
        yield f"The answer is to {settings.variant.action(card)} the {card.answer}: {card.reason}."
    for event in during:
        if isinstance(event, Doubt):
            yield f"{event.at:.2f} s, a doubt: {event.reason}"
        else:
            what = f"{event.player} {describe(event)}{_format_evidence(event.evidence)}"
            yield f"{event.at:.2f} ± {event.uncertainty:.2f} s, {what}: {_effect(event, played, settings)}."
    if played.closed_at is not None:
        yield f"{played.closed_at:.2f} s, the round closed."
    if played.corrections:
        yield f"A person corrected it: {', '.join(type(c).__name__ for c in played.corrections)}."
    yield played.reason
    if played.doubts:
        yield f"For review. {' '.join(played.doubts)}"
    elif not played.corrections:
        yield "Decided: no doubt could change this ruling."


def _effect(attempt: Attempt, played: Round, settings: Settings) -> str:
    """Describe how the rules treated an attempt. Its copy in the round may have gained an `until` since."""
    key = attrgetter("at", "action", "figure")
    if isinstance(attempt, Shout) and settings.variant is Variant.ONE:
        return "table talk"
    if key(attempt) not in map(key, played.attempts):
        return "after the close, so it does not count"
    if played.right and key(attempt) == key(played.right) and settings.player(attempt.player) == played.right.player:
        return "the first right answer"
    if settings.player(attempt.player) in played.early:
        return "a fault, by a player who did not wait"
    return "a fault" if mistake_in(attempt, played.card, settings) else "no fault, but not the first right answer"


def _format_evidence(evidence: Mapping[str, Any]) -> str:
    """Format evidence as JSON, since a hand-edited record may hold values of any type."""
    relevant = {name: value for name, value in evidence.items() if name not in UNUSED_EVIDENCE and value != {}}
    notes = ", ".join(f"{name} {json.dumps(value, ensure_ascii=False)}" for name, value in relevant.items())
    return f" ({notes})" if notes else ""
