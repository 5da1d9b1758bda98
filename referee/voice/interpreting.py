"""Joins what was heard with what the game shows, and calls the shouts. Only a film has hindsight."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from referee.rules import Cause, Doubt, Event, Figure, Reason, Settings, Shout

from .calling import call, second_thought
from .hearing import Heard, heard_again
from .keeping import first_call
from .names import Spelling, everyday
from .phones import spelling
from .prints import Prints
from .round_context import GivenRuling, Onlooker, RoundContext
from .samples import Voice, Word
from .speakers import Group, Speakers
from .spectrum import STEP_S
from .talk import DROWNED_S, Talk
from .weighing import OWN_WORDS, Utterance, has_words, may_be_name, spelt_odds, two_voices, weigh

#: The utterances of a round are weighed together up to so many joint accounts. The least like a name are left out.
MOST_ACCOUNTS = 3000
#: How far the prints are trusted in each pass over a film. Slow cooling keeps two voices from being caught as one.
COOLING = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1, 1)
#: A sample's word has these log odds against a name, where some have no samples and only its spelling can find it.
SAMPLED_ODDS = 1.6
#: A word that the game taught has these log odds against a name: at a table that uses the names, and at another.
TAUGHT_ODDS = (-2.0, 0.5)
#: So many of the latest are kept for each figure.
MOST_TAUGHT = 8
#: A live game keeps so many of its latest utterances.
MOST_KEPT = 120
#: It keeps so many of its latest remarks, which is about a minute of talk.
MOST_REMARKS = 64
#: It passes over them so many times after each flip or answer.
REFLECTIONS = 3
#: It does not keep one that is talk with this probability.
SURELY_TALK = 0.75


def sampled(voices: Mapping[str, Voice]) -> tuple[list[Spelling], dict[str, list[np.ndarray]]]:
    """How the samples are spelt, and the prints of each player's."""
    spellings, prints = [], dict[str, list[np.ndarray]]()
    for player, voice in voices.items():
        for figure, word in voice.items():
            heard = heard_again(word)
            spellings.append(Spelling(figure, spelling(heard.speech.first)))
            prints.setdefault(player, []).append(heard.print)
    return spellings, prints


class Interpreter:
    """`settings` names the players, of whom there are at least two. Some or all may have `voices`.

    Shouts that were `learnt` in earlier games count only if a player has no samples.
    """

    def __init__(
        self,
        settings: Settings,
        voices: Mapping[str, Voice],
        spellings: Iterable[Spelling] | None = None,
        learnt: Mapping[str, Voice] | None = None,
    ) -> None:
        self._settings, self._onlooker, self._talk = settings, Onlooker(settings), Talk(MOST_REMARKS)
        own, prints = sampled(voices)
        self._all_sampled = set(settings.players) <= set(voices)
        own = own if self._all_sampled else [word._replace(odds=SAMPLED_ODDS) for word in own]
        self._spellings = [*(everyday(None) if spellings is None else spellings), *own]
        self._earlier: dict[Heard, Figure] = {}
        if learnt and not self._all_sampled:
            for player in settings.players:
                for figure, word in learnt.get(player, {}).items():
                    self._earlier[heard := heard_again(word)] = figure
                    prints.setdefault(player, []).append(heard.print)
        self._prints = Prints(settings.players, prints)
        self._speakers = Speakers(settings.players, self._prints.expected(), self._prints.of)
        self._utterances: list[Utterance] = []
        self._stated: dict[Utterance, Shout] = {}
        self._calls: list[Heard] = []
        self._known: dict[Heard, np.ndarray] = {}
        self._taught: dict[Heard, Spelling] = {}
        self._unknown = 0.0
        self._answers: Mapping[float, GivenRuling] = {}
        self._groups: dict[tuple[RoundContext | None, tuple[Utterance, ...]], Group] = {}
        self._learn_words([])

    def notice(self, events: Iterable[Event]) -> None:
        """Take what the camera reports."""
        self._onlooker.notice(events)

    def hear(self, heard: Heard, own: bool = False) -> list[Shout | Doubt]:
        """Call a burst at once, by the game so far. One that may be the referee's `own` voice teaches nothing."""
        if may_be_name(heard) and not own and not self._all_sampled:
            self._calls = [*self._calls, heard][-MOST_KEPT:]
        utterance, noisy = self._take(self._weigh(heard, own)), [] if own else self._too_noisy([heard])
        if not utterance:
            return noisy
        group = next(group for group in self._grouped(self._onlooker.rounds()) if utterance in group.members)
        chances = self._speakers.draw(group)[group.members.index(utterance)]
        events = self._called(utterance, chances)
        if events and isinstance(first := events[0], Shout) and not first.doubt:
            self._stated[utterance] = first
        if (talk := own or chances[0] > SURELY_TALK) or len(self._utterances) > MOST_KEPT:
            self._speakers.forget(dropped := self._utterances.pop(-1 if talk else 0))
            del self._prints.of[dropped]
            self._stated.pop(dropped, None)
            self._groups = {key: group for key, group in self._groups.items() if dropped not in group.members}
        return [*events, *noisy]

    def reflect(self, answers: Mapping[float, GivenRuling], ended: bool = False) -> Iterator[Doubt | None]:
        """Learn from a live game's past rounds, and from the `answers` by the times of their flips.

        It yields every few milliseconds, so that no frame waits for it, with any doubt about an earlier call.
        The latest rounds come first, since a long game never gets through all. Begin anew after `hear`.
        """
        self._answers = answers
        self._learn_words(rounds := self._onlooker.rounds(ended))
        groups = self._grouped(rounds)
        for _ in range(REFLECTIONS if groups else 0):
            for pair in self._speakers.pairs():
                self._speakers.exchange(groups, *pair)
                yield None
            for (played, _), group in reversed(self._groups.items()):
                yield self._redraw(played, group)

    def recall(
        self, bursts: Sequence[Heard], seats: Mapping[str, float], answers: Mapping[float, GivenRuling] | None = None
    ) -> list[Shout | Doubt]:
        """Call every burst of a whole game, whose events have all been noticed."""
        self._answers = answers or {}
        self._calls = [heard for heard in bursts if may_be_name(heard)]
        self._learn_words(rounds := self._onlooker.rounds(ended=True))
        self._talk = Talk()
        weighed = [self._weigh(heard) for heard in bursts]
        noisy = self._too_noisy(bursts, DROWNED_S)
        if not [utterance for utterance in weighed if self._take(utterance)]:
            return noisy
        self._prints.locate(seats)
        speakers = self._speakers = Speakers(self._settings.players, self._prints.expected(), self._prints.of)
        groups, chances = self._grouped(rounds), dict[Utterance, np.ndarray]()
        for trust in COOLING:
            for group in groups:
                chances.update(zip(group.members, speakers.draw(group, trust), strict=True))
            for pair in speakers.pairs():
                speakers.exchange(groups, *pair)
        # The plainest shouts of each voice come first, so that the others are measured against them.
        ordered = [self._utterances[index] for index in np.argsort(-speakers.company(self._utterances), kind="stable")]
        events = [event for one in ordered for event in self._called(one, chances[one])]
        return sorted([*events, *noisy], key=lambda event: event.at)

    def learnt(self, answers: Mapping[float, GivenRuling]) -> dict[str, Voice]:
        """What a game that has ended is sure of: each player's latest shout of each name."""
        for _ in self.reflect(answers, ended=True):
            pass
        voices: dict[str, dict[Figure, Word]] = {}
        for (played, members), group in self._groups.items():
            if played and (card := played.flip.card) and self._settings.variant.action(card) == "shout":
                chances = dict(zip(members, self._speakers.draw(group), strict=True))
                if found := first_call(card.answer, chances):
                    voices.setdefault(found[0], {})[card.answer] = found[1]
        return dict(voices)

    def _too_noisy(self, bursts: Sequence[Heard], hindsight_s: float = 0.0) -> list[Shout | Doubt]:
        flips = [played.flip.at for played in self._onlooker.rounds()]
        times = (round(heard.at, 3) for heard in bursts if self._talk.drowns(heard, flips))
        return [Doubt(max(at - hindsight_s, 0), Reason(Cause.TOO_NOISY), at + DROWNED_S) for at in times]

    def _redraw(self, played: RoundContext | None, group: Group) -> Doubt | None:
        """A shout that was stated as sure is asked about once at most, when its round is over."""
        for member, chances in zip(group.members, self._speakers.draw(group), strict=True):
            shout = self._stated.get(member) if played and played.over and not played.answer else None
            if shout and (doubt := second_thought(shout, member, chances)):
                del self._stated[member]
                return doubt
        return None

    def _weigh(self, heard: Heard, own: bool = False) -> Utterance | None:
        taught = [word for source, word in self._taught.items() if source is not heard]
        latest = [word for figure in Figure for word in [w for w in taught if w.figure == figure][-MOST_TAUGHT:]]
        utterance = weigh(heard, self._settings.players, [*self._spellings, *latest], None if own else self._unknown)
        # Neither the referee's own voice nor, in a film, a round's answer is held against other bursts as talk.
        if has_words(heard) and not own and heard not in self._taught:
            self._talk.note(heard, utterance.named if utterance else -math.inf)
        return utterance

    def _take(self, weighed: Utterance | None) -> Utterance | None:
        """Keep an utterance, unless the talk around it shows that it is talk too."""
        if utterance := weighed and weighed.doubted(self._talk.against(weighed.heard)):
            self._utterances.append(utterance)
            self._prints.take(utterance)
        return utterance

    def _called(self, utterance: Utterance, chances: np.ndarray) -> list[Shout | Doubt]:
        played = next((played for played, members in self._groups if utterance in members), None)
        wrong = played.wrong_names(self._settings) if played else ()
        return call(utterance, chances, lambda: self._speakers.voice(utterance), wrong)

    def _learn_words(self, rounds: Sequence[RoundContext]) -> None:
        """A round's answer is a call that sounds like it, or else the last before the card is fetched."""
        answers = [(heard, figure, self._sounds_like(heard, figure)) for heard, figure in self._earlier.items()]
        for played in rounds:
            if (card := played.flip.card) and played.over and self._settings.variant.action(card) == "shout":
                calls = [heard for heard in self._calls if played.flip.at < heard.at < played.until]
                fetched_at = min((at for at, _ in played.visits if calls and at > calls[0].at), default=played.until)
                calls = [heard for heard in calls if heard.at < fetched_at]
                known = [heard for heard in calls if self._sounds_like(heard, card.answer)]
                # Another figure's name is no word for this one.
                unknown = [heard for heard in calls[-1:] if self._known_odds(heard).max() < 1]
                answers += [(heard, card.answer, bool(known)) for heard in (known or unknown)[:1]]
        self._known = {heard: self._known[heard] for heard in (*self._earlier, *self._calls) if heard in self._known}
        self._unknown = sum(not known for _, _, known in answers) / (len(answers) + 1)
        odds = float(np.interp(self._unknown, [0, OWN_WORDS], TAUGHT_ODDS))
        self._taught = {
            heard: Spelling(figure, spelling(heard.speech.first), odds - two_voices(heard))
            for heard, figure, _ in answers
        }

    def _sounds_like(self, heard: Heard, figure: Figure) -> bool:
        return bool(self._known_odds(heard)[list(Figure).index(figure)] > 0)

    def _known_odds(self, heard: Heard) -> np.ndarray:
        if heard not in self._known:
            self._known[heard] = spelt_odds(heard, self._spellings)
        return self._known[heard]

    def _grouped(self, rounds: Sequence[RoundContext]) -> list[Group]:
        """Every utterance, with those of its round."""
        starts, each = [played.flip.at for played in rounds], dict[int, list[Utterance]]()
        for utterance in self._utterances:
            each.setdefault(bisect_right(starts, utterance.heard.at) - 1, []).append(utterance)
        keys: list[tuple[RoundContext | None, tuple[Utterance, ...]]] = []
        for index, utterances in each.items():
            joint: list[Utterance] = []
            for utterance in sorted(utterances, key=lambda utterance: -utterance.named):
                size = math.prod(len(member.accounts) for member in (*joint, utterance))
                if index >= 0 and (not joint or size <= MOST_ACCOUNTS):
                    joint.append(utterance)
                else:
                    keys.append((None, (utterance,)))
            if joint:
                keys.append((replace(rounds[index], answer=self._answers.get(starts[index])), tuple(joint)))
        self._groups = {key: self._groups.get(key) or self._group(*key) for key in keys}
        return list(self._groups.values())

    def _group(self, played: RoundContext | None, members: tuple[Utterance, ...]) -> Group:
        odds = sum(np.ix_(*(member.odds for member in members)), np.zeros(()))
        if played:
            shouts = [
                [[Shout(one.heard.time + s.start * STEP_S, s.player, s.figure) for s in a] for a in one.accounts]
                for one in members
            ]
            fits = [played.odds(self._settings, [s for part in parts for s in part]) for parts in product(*shouts)]
            odds = odds + np.reshape(fits, odds.shape)
        return Group(members, odds)
