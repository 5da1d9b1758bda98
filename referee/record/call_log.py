"""Tells the log why each call was made: what was seen and how surely, what counted, and what the rules made of it."""

import json
import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any

from referee.rules import Attempt, Doubt, Event, Game, Round, Settings, Shout, Variant
from referee.rules.verdict import deed, mistake_in

log = logging.getLogger("referee.calls")

#: Evidence that has no part in a ruling.
NOT_WEIGHED = ("corners", "place", "read_at", "speed")


def log_rounds(game: Game, events: Iterable[Event], rounds: Sequence[Round] | None = None) -> None:
    """Explain some `rounds` of the game that was played from those events, or all of them."""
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
    yield f"{flip.at:.2f} s, {card or 'a card that was not read'} {how}{_noted(flip.evidence)}."
    if card:
        yield f"The answer is to {settings.variant.action(card)} the {card.answer}: {card.reason}."
    for event in during:
        if isinstance(event, Doubt):
            yield f"{event.at:.2f} s, a doubt: {event.reason}"
        else:
            when = f"{event.at:.2f} ± {event.uncertainty:.2f} s"
            yield f"{when}, {event.player} {deed(event)}{_noted(event.evidence)}: {_weight(event, played, settings)}."
    if played.closed_at is not None:
        yield f"{played.closed_at:.2f} s, the round closed."
    if played.corrections:
        yield f"A person corrected it: {', '.join(type(made).__name__ for made in played.corrections)}."
    yield played.reason
    if played.doubts:
        yield f"For review. {' '.join(played.doubts)}"
    elif not played.corrections:
        yield "Decided: no doubt could change this ruling."


def _weight(attempt: Attempt, played: Round, settings: Settings) -> str:
    """What the rules made of an attempt. They may have learnt since when its figure was put down."""
    same = attrgetter("at", "action", "figure")
    if isinstance(attempt, Shout) and settings.variant is Variant.ONE:
        return "table talk"
    if same(attempt) not in map(same, played.attempts):
        return "after the close, so it does not count"
    if played.right and same(attempt) == same(played.right) and settings.player(attempt.player) == played.right.player:
        return "the first right answer"
    if settings.player(attempt.player) in played.early:
        return "a fault, by a player who did not wait"
    return "a fault" if mistake_in(attempt, played.card, settings) else "no fault, but not the first right answer"


def _noted(evidence: Mapping[str, Any]) -> str:
    """A record keeps whatever was typed as evidence, so the values are shown as JSON and not read."""
    shown = {name: value for name, value in evidence.items() if name not in NOT_WEIGHED and value != {}}
    notes = ", ".join(f"{name} {json.dumps(value, ensure_ascii=False)}" for name, value in shown.items())
    return f" ({notes})" if notes else ""
