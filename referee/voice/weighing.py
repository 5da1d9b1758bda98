"""The rival accounts of a burst, each with its log odds against talk, from the sound alone.

calibration/fitting/voice_odds.py fits the weights, amid much talk. Those in use are for a quiet room, and trust the
samples less, since the prints say some of the same.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np

from referee.rules import Figure

from .hearing import Heard
from .matching import Hypothesis
from .names import SHORTEST, Fits, Spelling, fits
from .phones import spelling
from .spectrum import SILENCE, STEP_S


class Said(NamedTuple):
    """A player's word, from step `start` to step `end`. If it is `weak`, it could be any talk beside another word."""

    player: str
    figure: Figure
    start: int
    end: int
    weak: bool = False


#: The words of a burst, in time order. Talk has none.
Account = tuple[Said, ...]


@dataclass(frozen=True, eq=False)
class Utterance:
    """The first account is talk, at log odds of zero. A voice that no account explains begins at step `other`."""

    heard: Heard
    accounts: Sequence[Account]
    odds: np.ndarray
    other: int | None = None

    @property
    def named(self) -> float:
        """The log odds that it holds any name."""
        return float(np.logaddexp.reduce(self.odds[1:]))

    def doubted(self, against: float) -> "Utterance | None":
        """With every name so much less likely. None if it is then surely talk."""
        return replace(self, odds=np.r_[0, self.odds[1:] - against]) if self.named - against >= TALK else None


class Traits(NamedTuple):
    """What the log odds of one reading by the samples depend on, against the other readings."""

    score: float
    """Neighbouring steps say much the same, so each counts for little."""
    steps: float
    """Every step that its words span must earn something."""
    misfit: float
    words: float
    names: float
    second_tries: float
    unison: float
    """The names that two players begin together: two samples always fit one voice better than one does."""
    spelt: float
    """How well the speech sounds fit its first word."""
    voices: float
    """The log odds of a second voice by the speech sounds, if it has two."""


class Signs(NamedTuple):
    """What the log odds depend on that the best reading by the samples is no talk, in a room where nobody talks."""

    constant: float
    strength: float
    outside: float
    """The log of the share of the sound that lies outside the words, as in a sentence."""
    missing: float
    """The steps that are missing from the start of the best word."""
    spelt: float


class Sounds(NamedTuple):
    """What the log odds of a name depend on, by its speech sounds alone."""

    constant: float
    chance: float
    length: float
    """A long word is less likely to fit by luck."""
    plain: float
    """The mean probability of its sounds. A word that is spelt without fault is surer than its length says."""
    overrun: float
    """The seconds by which the voice outlasts such a word, as talk does."""
    wordless: float
    """Whether no speech sound is heard at all, as in a knock or the last breath of a word."""
    two: float
    """The probability of a second voice, beside which a name fits less well."""


TRAITS = Traits(0.08, -0.1, -16, -1.3, -2.0, -3.8, -2.6, 0.3, 0.75)
SIGNS = Signs(constant=-8.2, strength=1.1, outside=-1.8, missing=-0.35, spelt=0.6)
SOUNDS = Sounds(constant=-1.1, chance=0.34, length=1.1, plain=2.3, overrun=-8.0, wordless=-2.5, two=1.0)
#: A shouted word may last this long, before its sounds are counted.
WORD_S = 0.35
#: Each of its sounds may add this much.
PHONE_S = 0.07
#: A second voice may add this much.
JOINING_S = 0.3
#: No word accounts for all of a sound, so this is added to the share that lies outside the words.
OUTSIDE = 0.02
#: A short word must fit better than a long one, as if it had so many more steps.
SHRINK_STEPS = 2
#: The odds of a second voice at a table, against those in the lessons.
JOINING = 0.6
#: The probability that a second voice says the same name.
JOINS = 0.86
#: The probability that it says another name.
DIFFERS = 0.1
#: The probability that it says no name.
TALKS = 0.04
#: A second voice is often spelt badly, so no name is less likely than this against talk.
UNSPELT = 3.0
#: The log odds that a short call which fits no word is a name all the same, at most tables.
MISHEARD = -1.8
#: Those log odds at a table with its own words.
OWN_WORD = 3.2
#: A table has its own words if this share of its answers fit no known one.
OWN_WORDS = 0.55
#: The samples mislead about who speaks this often.
MISLED = 0.004
#: They also mislead in this share of the cases where they miss a second voice.
HIDDEN = 0.5
#: No name is longer than this when it is shouted.
LONGEST_CALL_S = 1.0
#: A word beside another that scores less than this a step could be any talk.
WEAK_SCORE = 2.0
#: A further voice beside a shout is heard for this long at least.
OTHER_VOICE_S = 0.12
#: The order of two starts that are this close cannot be told.
UNISON_STEPS = 5
#: Accounts whose log odds are this far below the best are dropped.
HOPELESS = 8.0
#: A burst whose log odds of a name are below this is surely talk.
TALK = -8.0


def weigh(
    heard: Heard, players: Sequence[str], spellings: Sequence[Spelling], unknown: float | None
) -> Utterance | None:
    """None if it is surely talk. `unknown` is the share of this table's answers that fit no known word.

    It is None while the referee speaks, since a sound that fits no word is then its own.
    """
    spelt = spelt_odds(heard, spellings)
    floor = -math.inf
    if unknown is not None and may_be_name(heard):
        floor = float(np.interp(unknown, [0, OWN_WORDS], [MISHEARD, OWN_WORD]))
    names, other = np.logaddexp(spelt, floor - math.log(len(Figure))), None
    ranked = ranked_readings(heard, spelt)
    own = float(np.dot(SIGNS, signs(ranked[0][0], heard.power, spelt))) if ranked else -math.inf
    # The samples tell voices apart best. Speech sounds take over for a word that no sample fits.
    if own > min(np.logaddexp.reduce(names), 0):
        other = best.left_at if (best := ranked[0][0]).left_s > OTHER_VOICE_S else None
        several = sum(math.exp(share) for reading, share in ranked if len(reading.matches) > 1)
        misled = MISLED + HIDDEN * max(two_voices(heard) - several, 0)
        odds = {_account(reading): own + share + math.log(1 - misled) for reading, share in ranked}
        names = np.where([f == best.matches[0].figure for f in Figure], own + math.log(misled), -math.inf)
    else:
        odds, own = {}, float(np.logaddexp.reduce(names))
    if own < TALK:
        return None
    for account, value in _accounts(heard, players, names, spellings):
        odds[account] = float(np.logaddexp(odds.get(account, -math.inf), value))
    least = max(odds.values()) - HOPELESS
    kept = {(): 0.0} | {account: value for account, value in odds.items() if value > least}
    return Utterance(heard, list(kept), np.array(list(kept.values())), other)


def _accounts(
    heard: Heard, players: Sequence[str], names: np.ndarray, spellings: Sequence[Spelling]
) -> Iterator[tuple[Account, float]]:
    """Speech sounds say nothing of who speaks, so every player has an equal share."""
    two, count, figures = two_voices(heard), len(players), list(Figure)
    seconds = _second_shares(heard, spellings) + UNSPELT
    # However badly both are spelt, a second voice that sounds like the first says the same.
    first = spelling(heard.speech.first)
    same = _second_shares(heard, [Spelling(figures[0], first)])[0] if len(first) >= SHORTEST else 0
    joined_at = max(heard.speech.joined_at, heard.start + 1)
    for index in np.flatnonzero(names > names.max() - HOPELESS):
        figure = figures[index]
        shares = seconds * DIFFERS / (len(Figure) - 1)
        shares[index] = max(seconds[index], same) * JOINS
        shares *= two / (shares.sum() + TALKS)
        for player in players:
            said = Said(player, figure, heard.start, heard.end)
            yield (said,), names[index] + math.log((1 - shares.sum()) / count)
        for (one, other), second in product(permutations(players, 2), range(len(Figure))):
            both = (
                Said(one, figure, heard.start, heard.end),
                Said(other, figures[second], joined_at, heard.end, True),
            )
            yield both, names[index] + math.log(shares[second] / count / (count - 1))


def has_words(heard: Heard) -> bool:
    """Whether it could be speech, and not just a knock or the last breath of a word."""
    return bool(spelling(heard.speech.first)) or not is_call(heard)


def may_be_name(heard: Heard) -> bool:
    """Whether it could be a name, even if it fits no word."""
    return is_call(heard) and has_words(heard)


def is_call(heard: Heard) -> bool:
    """Whether it is short enough to be a name."""
    return (heard.end - heard.start) * STEP_S < LONGEST_CALL_S


def two_voices(heard: Heard) -> float:
    """The probability that a second voice joins in."""
    two = heard.speech.two
    return float(np.clip(JOINING * two / (JOINING * two + 1 - two), 1e-3, 1 - 1e-3))


def spelt_odds(heard: Heard, spellings: Sequence[Spelling]) -> np.ndarray:
    """The log odds that the first voice names each figure, by its speech sounds."""
    fit = fits(heard.speech.first, spellings)
    return fit.by_figure(first_sounds(fit, heard) @ SOUNDS)


def first_sounds(fit: Fits, heard: Heard) -> np.ndarray:
    """(spellings, Sounds) of the first voice."""
    return _sounds(fit, (heard.end - heard.start) * STEP_S, not has_words(heard), two_voices(heard))


def _sounds(fit: Fits, seconds: float, wordless: bool, two: float) -> np.ndarray:
    overrun = np.maximum(seconds - WORD_S - PHONE_S * fit.lengths - JOINING_S * two, 0)
    plain = np.exp(fit.chances / fit.lengths)
    return np.transpose(np.broadcast_arrays(1, fit.chances, fit.lengths, plain, overrun, wordless, two))


def _second_shares(heard: Heard, spellings: Sequence[Spelling]) -> np.ndarray:
    """How much likelier than talk it is that a second voice names each figure."""
    fit = fits(heard.speech.second, spellings)
    return np.exp(fit.by_figure(_sounds(fit, 0, False, 1) @ SOUNDS)) * len(Figure)


def ranked_readings(heard: Heard, spelt: np.ndarray) -> list[tuple[Hypothesis, float]]:
    """Each reading by the samples with the log of its share, the likeliest first."""
    odds = np.array([np.dot(TRAITS, traits(reading, heard, spelt)) for reading in heard.readings])
    shares = (odds - np.logaddexp.reduce(odds)).tolist()
    return sorted(zip(heard.readings, shares, strict=True), key=lambda entry: -entry[1])


def traits(reading: Hypothesis, heard: Heard, spelt: np.ndarray) -> Traits:
    matches, two = reading.matches, two_voices(heard)
    return Traits(
        score=sum(match.score for match in matches),
        steps=reading.steps,
        misfit=reading.misfit,
        words=len(matches),
        names=len({match.figure for match in matches}),
        second_tries=len(matches) - len({match.player for match in matches}),
        unison=sum(a.figure == b.figure and b.start - a.start <= UNISON_STEPS for a, b in combinations(matches, 2)),
        spelt=_spelt(reading, spelt),
        voices=(len(matches) > 1) * math.log(two / (1 - two)),
    )


def signs(reading: Hypothesis, power: np.ndarray, spelt: np.ndarray) -> Signs:
    strength = sum(match.score for match in reading.matches) / (reading.steps + SHRINK_STEPS)
    loudness = power.sum(axis=1)
    loudness = (loudness - np.percentile(loudness, 25)).clip(0)
    outside = loudness.copy()
    for match in reading.matches:
        outside[max(match.start - 1, 0) : match.end + 3] = 0  # With its first echo.
    share = outside.sum() / (loudness.sum() + SILENCE)
    missing = max(reading.matches, key=lambda match: match.score).path[0]
    return Signs(1, strength, math.log(OUTSIDE + share), missing, _spelt(reading, spelt))


def _spelt(reading: Hypothesis, spelt: np.ndarray) -> float:
    """A word that is spelt very badly is no less likely than one that is spelt badly."""
    return float(np.logaddexp(spelt[list(Figure).index(reading.matches[0].figure)], -6))


def _account(reading: Hypothesis) -> Account:
    several = len(reading.matches) > 1
    return tuple(
        Said(match.player, match.figure, match.start, match.end, several and match.score < WEAK_SCORE * len(match.path))
        for match in reading.matches
    )
