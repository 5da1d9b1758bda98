"""From the rival accounts of a burst to shouts, and to the questions that they leave open."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

import numpy as np

from referee.rules import Cause, Doubt, Figure, Reason, Shout
from referee.rules.evidence import ShoutEvidence

from .spectrum import STEP_S
from .weighing import UNISON_STEPS, Account, Said, Utterance

#: From this probability on, a sound may be a name.
POSSIBLE = 0.08
#: From this probability on, it is a name if it is the right answer.
LIKELY = 0.85
#: From this probability on, it is a name even as a fault.
SURE = 0.93
#: Players are asked if the accounts that disagree have this chance together.
DOUBTFUL = 0.055
#: The same for overlapping voices, whose accounts are surer than they should be.
DOUBTFUL_OVERLAP = 0.01
#: The same for accounts that have a further shout.
MISSED = 0.03
#: A shout that was called without a question is asked about after all if hindsight leaves it less than this.
STANDS = 0.8
#: Whether somebody else joined in matters only for a wrong shout, and two players seldom make the same mistake.
JOINED = 0.3
#: Two accounts mean the same shout if their starts are this close.
SAME_S = 0.16
#: How well the start of a word alone is known.
ALONE_S = 0.04
#: How well the start of a word that overlaps another is known.
OVERLAPPED_S = 0.05
#: Voices that start closer together than this are too often taken for each other.
APART_S = 0.12
#: From this probability of a second voice on, a burst in which only one was understood is asked about.
SECOND_VOICE = 0.03


def call(
    utterance: Utterance, chances: np.ndarray, voice: Callable[[], int], wrong: Collection[Figure]
) -> list[Shout | Doubt]:
    """The events of a burst whose accounts have these chances. The first shout is given the number of its `voice`.

    It does not matter which of the names that are `wrong` in its round was said, so that is never asked.
    What matters only in some rounds is left to `missed_event_doubts`, in the evidence: that a shout is
    `faint`, that `anyone` could have joined in in place of this player, and that somebody else may have `joined` in.
    """
    if (named := float(chances[1:].sum())) < POSSIBLE:
        return []
    ranked = _ranked(list(zip(utterance.accounts[1:], (chances[1:] / named).tolist(), strict=True)), wrong)
    best, time = _best(ranked), utterance.heard.time
    extras = [(_extras(rival, best), chance) for rival, chance in ranked]
    lead = best[0] if _just(best, best[0]) else None
    events: list[Shout | Doubt] = []
    limit = DOUBTFUL_OVERLAP if len(best) > 1 else DOUBTFUL
    for said in best:
        against = [(rival, chance) for rival, chance in ranked if not _agrees(rival, said, best)]
        contested, follows = sum(chance for _, chance in against) > limit, _follows(said, best)
        doubt = None
        if named < LIKELY:
            doubt = _question(said, [])
        elif contested and said is lead and sum(c for rival, c in ranked if not _just(rival, said)) < limit:
            doubt = Reason(Cause.WHOSE_VOICE, figure=said.figure)
        elif contested and not follows:
            doubt = _question(said, [other for other in against[0][0] if _together(other, said)])
        joined = sum(chance for rival, chance in ranked if len(rival) > len(best) and _follows(rival[-1], [said]))
        evidence: ShoutEvidence = {
            "until": _at(time, said.end),
            "chance": round(1 - sum(chance for _, chance in against), 2),
            "faint": named < SURE or said.weak,
            "anyone": contested and follows,
            "joined": joined > JOINED,
        }
        overlapped = any(other is not said and other.start < said.end and said.start < other.end for other in best)
        uncertainty, number = OVERLAPPED_S if overlapped else ALONE_S, voice() if said is lead else None
        events.append(Shout(_at(time, said.start), said.player, said.figure, uncertainty, doubt, evidence, number))
    missed = [(extra, chance) for more, chance in extras if (extra := _new(more, best))]
    asked = any(isinstance(event, Shout) and event.doubt for event in events)
    further = sum(chance for rival, chance in ranked if len(rival) > len(best) and _new(_extras(rival, best), best))
    if not asked and (sum(chance for _, chance in missed) > DOUBTFUL or further > MISSED):
        events.append(Doubt(_at(time, missed[0][0].start), _question(missed[0][0], [])))
    close = len(best) > 1 and (best[1].start - best[0].start) * STEP_S < APART_S
    if not asked and (close or (len(best) == 1 and utterance.heard.speech.two > SECOND_VOICE)):
        events.append(Doubt(_at(time, best[0].start), Reason(Cause.TOO_NOISY if close else Cause.OTHER_VOICE)))
    if utterance.other is not None:
        events.append(Doubt(_at(time, utterance.other), Reason(Cause.OTHER_VOICE)))
    return sorted(events, key=lambda event: event.at)


def second_thought(shout: Shout, utterance: Utterance, chances: np.ndarray) -> Doubt | None:
    """The question about a burst's first shout, if its accounts have since come to favour another player too."""
    players = defaultdict[str, float](float)
    for account, chance in zip(utterance.accounts[1:], chances[1:].tolist(), strict=True):
        players[account[0].player] += chance
    total, own = sum(players.values()), players.pop(shout.player, 0)
    if own >= STANDS * total:
        return None
    suspects = [shout.player, max(players, key=players.__getitem__)]
    return Doubt(shout.at, Reason(Cause.WHO_SHOUTED_FIRST, figure=shout.figure, players=suspects))


def _ranked(rivals: Sequence[tuple[Account, float]], wrong: Collection[Figure]) -> list[tuple[Account, float]]:
    """The likeliest first, with the likeliest `wrong` name for each word in place of all the others."""
    names, merged = defaultdict[int, dict[Figure, float]](dict), defaultdict[Account, float](float)
    for account, chance in rivals:
        for place, said in enumerate(account):
            if said.figure in wrong:
                names[place][said.figure] = names[place].get(said.figure, 0) + chance
    likeliest = {place: max(own, key=own.__getitem__) for place, own in names.items()}
    for account, chance in rivals:
        words = (s._replace(figure=likeliest[place]) if s.figure in wrong else s for place, s in enumerate(account))
        merged[tuple(words)] += chance
    return sorted(merged.items(), key=lambda rival: -rival[1])


def _best(ranked: Sequence[tuple[Account, float]]) -> Account:
    """The likeliest account with the likeliest number of words. A chorus has more ways to share out its chance."""
    sizes = np.bincount([len(account) for account, _ in ranked], [chance for _, chance in ranked])
    return next(account for account, _ in ranked if len(account) == sizes.argmax())


def _at(time: float, step: int) -> float:
    return max(round(time + step * STEP_S, 3), 0.0)


def _together(one: Said, other: Said) -> bool:
    return abs(one.start - other.start) * STEP_S <= SAME_S


def _same(one: Said, other: Said) -> bool:
    return _together(one, other) and (one.player, one.figure) == (other.player, other.figure)


def _just(rival: Account, said: Said) -> bool:
    """Whether the rival account has this word from somebody, and at most others who join in."""
    first, *others = rival
    return first.figure == said.figure and _together(first, said) and all(_follows(other, [first]) for other in others)


def _follows(said: Said, account: Sequence[Said]) -> bool:
    """Whether it clearly joins in with a word that had begun."""
    return any(other.figure == said.figure and said.start - other.start > UNISON_STEPS for other in account)


def _agrees(rival: Account, said: Said, best: Account) -> bool:
    """Whether the rival account has this word too, with nobody else before it."""
    return any(_same(own, said) and _before(own, rival) <= _before(said, best) for own in rival)


def _before(said: Said, account: Account) -> set[str]:
    return {other.player for other in account if other.start < said.start}


def _extras(rival: Account, best: Account) -> list[Said]:
    return [extra for extra in rival if not any(_same(extra, said) for said in best)]


def _new(extras: Sequence[Said], best: Account) -> Said | None:
    return next((extra for extra in extras if not _follows(extra, best)), None)


def _question(said: Said, instead: Sequence[Said]) -> Reason:
    for other in instead:
        if other.figure == said.figure and other.player != said.player:
            return Reason(Cause.WHO_SHOUTED_FIRST, figure=said.figure, players=[said.player, other.player])
        if other.player == said.player and other.figure != said.figure:
            return Reason(Cause.WHICH_WORD, player=said.player, figure=said.figure, other_figure=other.figure)
    return Reason(Cause.MAYBE_SHOUTED, player=said.player, figure=said.figure)
