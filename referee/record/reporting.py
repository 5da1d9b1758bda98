"""A game as the JSON report that `judge` and `score` print."""

from typing import Any

from referee.record.serialisation import encode_card, encode_event
from referee.rules import Attempt, Game, Grab, Round
from referee.rules.reasons import cause_json, reasons_json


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
