"""Apply corrections to shouts. Naming the player of one shout names every shout in the same voice."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from operator import attrgetter

from referee.rules.events import Attempt, Confirm, Correction, SetFaults, SetShouter, SetWinner, Shout
from referee.rules.reasons import Cause, Reason
from referee.rules.settings import Settings
from referee.rules.verdict import Turn, judge, mistake_in

#: A round with more voices has too many possible assignments to infer any speaker from its ruling.
MAX_VOICES = 3
#: Doubts about who shouted, as opposed to when.
SPEAKER_DOUBTS = (Cause.WHOSE_VOICE, Cause.UNKNOWN_VOICE, Cause.MAYBE_UNKNOWN_VOICE, Cause.OTHER_VOICE)

#: The corrections that can tell who shouted.
Answer = Confirm | SetShouter | SetWinner | SetFaults
#: For each voice, the players that corrections have assigned to it, oldest first.
Speakers = Mapping[int, Sequence[str]]


def assign_speakers(
    settings: Settings,
    turns: Sequence[Turn],
    active: Mapping[float, Sequence[Correction]],
    all_corrections: Sequence[Correction],
) -> list[Turn]:
    """Relabel the turns' shouts with the speakers that the corrections imply.

    A corrected round is relabelled only from its own corrections and from earlier ones.
    """
    order = {id(correction): index for index, correction in enumerate(all_corrections)}
    answers = {at: [c for c in active[at] if isinstance(c, Answer)] for at in active}
    speakers: dict[int, list[str]] = {}
    corrected: dict[float, Turn] = {}
    for turn in sorted((t for t in turns if answers.get(t.flip.at)), key=lambda t: order[id(answers[t.flip.at][0])]):
        turn = _relabel_turn(turn, speakers)
        shouters = [c.player for c in answers[turn.flip.at] if isinstance(c, SetShouter)]
        turn = _with_first_shouter(settings, turn, shouters[-1]) if shouters else turn
        rulings = [c for c in answers[turn.flip.at] if not isinstance(c, SetShouter)]
        inferred = dict(_infer_speakers(settings, turn, rulings)) if rulings else {}
        first = next((attempt for attempt in turn.attempts if isinstance(attempt, Shout)), None)
        if shouters and first and first.voice is not None:
            inferred[first.voice] = first.player
        corrected[turn.flip.at] = _relabel_turn(turn, {voice: [player] for voice, player in inferred.items()})
        for voice, player in inferred.items():
            speakers.setdefault(voice, []).append(player)
    return [corrected.get(turn.flip.at) or _relabel_turn(turn, speakers) for turn in turns]


def _infer_speakers(settings: Settings, turn: Turn, rulings: Sequence[Correction]) -> Iterator[tuple[int, str]]:
    """Yield each (voice, player) pair that holds in every assignment which gives the corrected ruling."""
    current = judge(settings, turn, turn.attempts)
    voices = list({a.voice for a in current.attempts if isinstance(a, Shout) and a.voice is not None})
    if not 0 < len(voices) <= MAX_VOICES:
        return
    winners = [c.player and settings.player(c.player) for c in rulings if isinstance(c, SetWinner)]
    faults = [set(map(settings.player, c.players)) for c in rulings if isinstance(c, SetFaults)]
    if not winners and not faults:
        winners, faults = [current.winner], [set(current.faults)]
    consistent = []
    for players in product(settings.players, repeat=len(voices)):
        hypothesis = {voice: [player] for voice, player in zip(voices, players, strict=True)}
        verdict = judge(settings, turn, _relabel_turn(turn, hypothesis).attempts)
        if winners[-1:] in ([], [verdict.winner]) and faults[-1:] in ([], [set(verdict.faults)]):
            consistent.append(players)
    for voice, possible in zip(voices, zip(*consistent, strict=True), strict=False):
        if len(set(possible)) == 1:
            yield voice, possible[0]


def _relabel_turn(turn: Turn, speakers: Speakers) -> Turn:
    return replace(turn, attempts=[_relabel(attempt, speakers) for attempt in turn.attempts])


def _relabel(attempt: Attempt, speakers: Speakers) -> Attempt:
    """Give a shout the latest speaker of its voice.

    If corrections contradict each other or a decided shout, the voice may be two people, so the shout gets a doubt.
    """
    if not isinstance(attempt, Shout) or attempt.voice is None or not (named := speakers.get(attempt.voice)):
        return attempt
    doubt = None if _cause(attempt.doubt) is Cause.WHOSE_VOICE else attempt.doubt
    if len(set(named)) > 1 or (attempt.player != named[-1] and not attempt.doubt):
        doubt = doubt or Reason(Cause.WHOSE_VOICE, figure=attempt.figure)
    return replace(attempt, player=named[-1], doubt=doubt)


def _with_first_shouter(settings: Settings, turn: Turn, player: str | None) -> Turn:
    """Apply a `SetShouter`. Doubts about which word was shouted, and about other players' faults, remain."""
    card = turn.flip.card
    grabs: list[Attempt] = [attempt for attempt in turn.attempts if not isinstance(attempt, Shout)]
    shouts = [attempt for attempt in turn.attempts if isinstance(attempt, Shout)]
    if player is None or card is None:
        return replace(turn, attempts=grabs, doubts=[]) if player is None else turn
    player = settings.player(player)
    if not shouts:  # The shout was not detected, so it takes the time of the last grab or of the flip.
        at = max((attempt.at for attempt in judge(settings, turn, grabs).attempts), default=turn.flip.at)
        shouts = [Shout(at, player, card.answer)]
    first, *later = _move_to_front(shouts, player)
    word_doubt = first.doubt if _cause(first.doubt) is Cause.WHICH_WORD else None
    first = replace(first, at=max(first.at, turn.flip.at), uncertainty=0.0, doubt=word_doubt)
    later = [
        shout if mistake_in(shout, card, settings) else replace(shout, uncertainty=0.0, doubt=None) for shout in later
    ]
    unanswered = not any(shout.figure == card.answer for shout in shouts) and settings.variant.action(card) == "shout"
    doubts = [doubt for doubt in turn.doubts if unanswered or _cause(doubt.reason) is Cause.WHICH_WORD]
    return replace(turn, attempts=sorted([first, *later, *grabs], key=attrgetter("at")), doubts=doubts)


def _move_to_front(shouts: list[Shout], player: str) -> list[Shout]:
    """Make the first shout the player's. If they shouted later, swap the speakers if in doubt, or else the times."""
    first, *later = shouts
    own = next((shout for shout in shouts if shout.player == player), first)
    if own is first:
        return [replace(first, player=player), *later]
    if _cause(first.doubt) in SPEAKER_DOUBTS:
        first, displaced = replace(first, player=player), replace(own, player=first.player)
    else:
        first, displaced = replace(own, at=first.at), replace(first, at=own.at)
    return [first, *(displaced if shout is own else shout for shout in later)]


def _cause(doubt: str | None) -> Cause | None:
    return doubt.cause if isinstance(doubt, Reason) else None
