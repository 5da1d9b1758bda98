"""Apply a person's answer to "Who shouted first?" to a turn. The rules then decide who wins."""

from dataclasses import replace
from operator import attrgetter

from referee.rules.events import Attempt, Shout
from referee.rules.reasons import Cause
from referee.rules.settings import Settings
from referee.rules.timeline import Turn
from referee.rules.verdict import judge, mistake_in

#: The doubts about whose voice a shout is in, as opposed to when it came.
WHOSE = (Cause.WHOSE_VOICE, Cause.UNKNOWN_VOICE, Cause.MAYBE_UNKNOWN_VOICE, Cause.OTHER_VOICE)


def with_shouter(settings: Settings, turn: Turn, player: str | None) -> Turn:
    """The answer settles who was first. What it cannot settle stays in doubt: which word, and who else was at fault."""
    card = turn.flip.card
    grabs: list[Attempt] = [attempt for attempt in turn.attempts if not isinstance(attempt, Shout)]
    shouts = [attempt for attempt in turn.attempts if isinstance(attempt, Shout)]
    if player is None or card is None:
        return replace(turn, attempts=grabs, doubts=[]) if player is None else turn
    player = settings.player(player)
    if not shouts:  # It was not heard, so it has no time of its own.
        at = max((attempt.at for attempt in judge(settings, turn, grabs).attempts), default=turn.flip.at)
        shouts = [Shout(at, player, card.answer)]
    first, *later = _led_by(shouts, player)
    first = replace(first, at=max(first.at, turn.flip.at), uncertainty=0.0, doubt=_if_which_word(first.doubt))
    later = [
        shout if mistake_in(shout, card, settings) else replace(shout, uncertainty=0.0, doubt=None) for shout in later
    ]
    unanswered = not any(shout.figure == card.answer for shout in shouts) and settings.variant.action(card) == "shout"
    doubts = [doubt for doubt in turn.doubts if unanswered or _if_which_word(doubt.reason)]
    return replace(turn, attempts=sorted([first, *later, *grabs], key=attrgetter("at")), doubts=doubts)


def _led_by(shouts: list[Shout], player: str) -> list[Shout]:
    """If that player was heard later, the two shouts change places, or players if the voice was what was in doubt."""
    first, *later = shouts
    own = next((shout for shout in shouts if shout.player == player), first)
    if own is first:
        return [replace(first, player=player), *later]
    if getattr(first.doubt, "cause", None) in WHOSE:
        first, displaced = replace(first, player=player), replace(own, player=first.player)
    else:
        first, displaced = replace(own, at=first.at), replace(first, at=own.at)
    return [first, *(displaced if shout is own else shout for shout in later)]


def _if_which_word(doubt: str | None) -> str | None:
    return doubt if getattr(doubt, "cause", None) is Cause.WHICH_WORD else None
