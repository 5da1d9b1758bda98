"""One answer about a shout names the player of every shout in that voice."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from operator import attrgetter

from referee.rules.events import Attempt, Confirm, Correction, SetFaults, SetShouter, SetWinner, Shout
from referee.rules.reasons import Cause, Reason
from referee.rules.settings import Settings
from referee.rules.timeline import Turn
from referee.rules.verdict import judge, mistake_in

#: A round with more voices than this has too many ways to share them out, and teaches nothing.
MOST_VOICES = 3

#: The players who were said to have each voice, the latest last.
Owners = Mapping[int, Sequence[str]]


def name_voices(
    settings: Settings,
    turns: Sequence[Turn],
    standing: Mapping[float, Sequence[Correction]],
    made: Sequence[Correction],
) -> list[Turn]:
    """The turns with the voices that people's answers have named. A round that was answered stays as it was left."""
    order = {id(correction): index for index, correction in enumerate(made)}
    answers = {
        at: answered
        for at, corrections in standing.items()
        if (answered := [c for c in corrections if isinstance(c, Confirm | SetShouter | SetWinner | SetFaults)])
    }
    owners: dict[int, list[str]] = {}
    settled: dict[float, Turn] = {}
    for turn in sorted((t for t in turns if t.flip.at in answers), key=lambda t: order[id(answers[t.flip.at][0])]):
        shown = _named(turn, owners)
        said = [c.player for c in answers[turn.flip.at] if isinstance(c, SetShouter)]
        shown = with_shouter(settings, shown, said[-1]) if said else shown
        rulings = [c for c in answers[turn.flip.at] if not isinstance(c, SetShouter)]
        taught = dict(_taught(settings, shown, rulings)) if rulings else {}
        if said and (first := next((a for a in shown.attempts if isinstance(a, Shout)), None)):
            taught |= {} if first.voice is None else {first.voice: first.player}
        settled[turn.flip.at] = _named(shown, {voice: [player] for voice, player in taught.items()})
        for voice, player in taught.items():
            owners.setdefault(voice, []).append(player)
    return [settled.get(turn.flip.at) or _named(turn, owners) for turn in turns]


def _taught(settings: Settings, turn: Turn, answers: Sequence[Correction]) -> Iterator[tuple[int, str]]:
    """Each voice that only one player can have, if the round is to be ruled as people said."""
    shown = judge(settings, turn, turn.attempts)
    voices = list({a.voice for a in shown.attempts if isinstance(a, Shout) and a.voice is not None})
    if not 0 < len(voices) <= MOST_VOICES:
        return
    winners = [c.player and settings.player(c.player) for c in answers if isinstance(c, SetWinner)]
    faults = [set(map(settings.player, c.players)) for c in answers if isinstance(c, SetFaults)]
    if not winners and not faults:
        winners, faults = [shown.winner], [set(shown.faults)]
    fitting = []
    for players in product(settings.players, repeat=len(voices)):
        attempts = _named(turn, {voice: [player] for voice, player in zip(voices, players, strict=True)}).attempts
        verdict = judge(settings, turn, attempts)
        if winners[-1:] in ([], [verdict.winner]) and faults[-1:] in ([], [set(verdict.faults)]):
            fitting.append(players)
    for voice, possible in zip(voices, zip(*fitting, strict=True), strict=False):
        if len(set(possible)) == 1:
            yield voice, possible[0]


def _named(turn: Turn, owners: Owners) -> Turn:
    return replace(turn, attempts=[_owned(attempt, owners) for attempt in turn.attempts])


def _owned(attempt: Attempt, owners: Owners) -> Attempt:
    """If people contradict each other or a call that was decided, the voice may be two, and is asked about again."""
    if not isinstance(attempt, Shout) or attempt.voice is None or not (named := owners.get(attempt.voice)):
        return attempt
    asked = isinstance(attempt.doubt, Reason) and attempt.doubt.cause is Cause.WHOSE_VOICE
    doubt = None if asked else attempt.doubt
    if len(set(named)) > 1 or (attempt.player != named[-1] and not attempt.doubt):
        doubt = doubt or Reason(Cause.WHOSE_VOICE, figure=attempt.figure)
    return replace(attempt, player=named[-1], doubt=doubt)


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
