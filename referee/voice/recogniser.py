"""Turns a game's utterances into shouts. Live, it uses the past rounds only, and for a video the whole game."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from referee.rules import Cause, Doubt, Event, Figure, Flip, Reason, Settings, Shout

from .decision import decide
from .diariser import Cue, Diariser
from .hypotheses import Hypotheses
from .names import Pronunciation, default_lexicon
from .round_context import GivenRuling, RoundContext, RoundContexts
from .speaker_model import Observation, SpeakerModel, Variances, voice_of
from .utterances import Utterance, Voice, Word, embed_sample
from .vocabulary import FIGURES, Vocabulary, logsumexp, odds_against_no_name, pseudo_label_odds, surroundings

#: The tempering of the voices in each pass over a video. Annealing keeps two voices from being merged.
ANNEALING = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1, 1)
#: A live game keeps this many of its latest utterances, and passes over them this often after each flip or answer.
MAX_UTTERANCES, LIVE_PASSES = 150, 3
#: An utterance whose log odds of a name are below this is dropped as talk.
MIN_NAME_ODDS = -7.0
#: From a log likelihood ratio of MATCH, a word is the answer. From OTHER_NAME, it is another figure's name.
MATCH, OTHER_NAME = -1.0, 1.5
#: The prior odds that an unknown word is a name, at a table that uses only names of its own.
OUT_OF_VOCABULARY_ODDS = 50.0
#: An announced ruling is questioned if later rounds raise its risk of being wrong above this.
LATER_RISK = 0.2
#: A shout that is kept under the wrong name misleads every later game, so it must be this probable.
SURE_TO_KEEP = 0.97

UserRulings = Mapping[float, GivenRuling]
"""People's rulings, by the times of their rounds' flips."""


class ShoutRecogniser:
    """Any of the players in `settings` may have samples in `voices`, or else shouts `learnt` in earlier games."""

    def __init__(
        self,
        settings: Settings,
        voices: Mapping[str, Voice],
        pronunciations: Iterable[Pronunciation] | None = None,
        learnt: Mapping[str, Voice] | None = None,
    ) -> None:
        self._settings, self._round_contexts = settings, RoundContexts(settings)
        known = (voices.get(player) or (learnt or {}).get(player, {}) for player in settings.players)
        samples = [{figure: embed_sample(word) for figure, word in own.items()} for own in known]
        self._vocabulary = Vocabulary(default_lexicon(None) if pronunciations is None else pronunciations, samples)
        self._learns_words = not set(settings.players) <= set(voices)
        self._voice_cue: Cue = SpeakerModel(samples), voice_of
        self._diariser = Diariser(len(samples), [self._voice_cue])
        self._matches: dict[Utterance, np.ndarray] = {}  # Every utterance's log odds by the vocabulary alone.
        self._candidates: dict[Utterance, np.ndarray] = {}  # The log odds against no name, where a name is possible.
        self._pseudo_labels: list[tuple[Utterance, Figure]] = []
        self._unknown_share = 0.0  # Of the pseudo-labels, those that match no known word.
        self._emitted: dict[Utterance, int] = {}
        self._judged_under: dict[Utterance, float] = {}  # The time of the flip that each utterance was judged with.
        self._announced_as_sure: set[float] = set()
        self._user_rulings: UserRulings = {}
        self._rounds: dict[tuple[RoundContext, tuple[Utterance, ...]], Hypotheses] = {}

    def observe(self, events: Iterable[Event]) -> None:
        """Take the camera's events."""
        self._round_contexts.observe(events)

    def judge_new(self, utterances: Sequence[Utterance]) -> list[Shout | Doubt]:
        """Rule on a live game's new utterances at once, and again on any whose flip was reported after them."""
        self._match(utterances)
        self._select(utterances)
        self._forget_oldest(contexts := self._contexts(ended=False))
        events: list[Shout | Doubt] = []
        for beam in self._group(contexts):
            if any(self._judged_under.get(one) != beam.context.flip.at for one in beam.utterances):
                self._judged_under |= dict.fromkeys(beam.utterances, beam.context.flip.at)
                found, labels = decide(beam, self._diariser.resample(beam), self._emitted, self._diariser.assign_voice)
                self._emitted |= labels
                events += found
                self._announced_as_sure.add(beam.context.flip.at)
                if any(isinstance(event, Doubt) or event.doubt for event in found):
                    self._announced_as_sure.remove(beam.context.flip.at)
        return events

    def check_during_announcement(self, utterance: Utterance) -> list[Doubt]:
        """An utterance that may be the referee's own voice teaches nothing, and is a doubt if it sounds like a name."""
        odds = odds_against_no_name(self._vocabulary.odds(self._vocabulary.scores(utterance)), [utterance])[0]
        player = self._settings.players[odds.max(axis=1).argmax()]
        doubt = Doubt(round(utterance.at, 3), Reason(Cause.SHOUT_OVER_REFEREE, player=player))
        return [doubt] if logsumexp(odds) > 0 else []

    def refine(self, user_rulings: UserRulings, ended: bool = False) -> Iterator[Doubt | None]:
        """Update the speakers from a live game's past rounds, the latest first. Start again after `judge_new`.

        It yields every few milliseconds, so that no frame waits for it, with any doubt about an earlier ruling.
        """
        self._user_rulings = user_rulings
        self._learn_words(contexts := self._contexts(ended))
        rounds = self._group(contexts)
        for _ in range(LIVE_PASSES):
            for beam in reversed(rounds):
                yield self._recheck(beam, self._diariser.resample(beam))
            for pair in self._diariser.pairs():
                self._diariser.swap(*pair)
                yield None

    def judge_all(
        self, utterances: Sequence[Utterance], user_rulings: UserRulings | None = None
    ) -> list[Shout | Doubt]:
        """Rule on every utterance of a whole game, after all its events have been observed."""
        self._user_rulings = user_rulings or {}
        self._match(utterances)
        self._learn_words(contexts := self._contexts(ended=True))
        self._select(utterances)
        self._diariser = diariser = Diariser(len(self._settings.players), [self._voice_cue, *self._direction_cue()])
        rounds = self._group(contexts)
        for temper in ANNEALING:
            for pair in diariser.pairs():
                diariser.swap(*pair)
            chances = {beam: diariser.resample(beam, temper) for beam in rounds}
        # The most typical shouts of each voice come first, so that the others are compared with them.
        ordered = sorted(self._candidates, key=diariser.cluster_size, reverse=True)
        voices = {one: diariser.assign_voice(one) for one in ordered}
        events = (event for beam in rounds for event in decide(beam, chances[beam], {}, voices.__getitem__)[0])
        return sorted(events, key=lambda event: event.at)

    def learnt(self, user_rulings: UserRulings) -> dict[str, Voice]:
        """For each player and figure, the latest shout that opened a round and is sure enough to save."""
        for _ in self.refine(user_rulings, ended=True):
            pass
        voices: dict[str, dict[Figure, Word]] = {}
        for beam in self._rounds.values():
            if answer := beam.context.shouted_answer(self._settings):
                chances = self._diariser.resample(beam)
                for utterance, labels in zip(beam.utterances, beam.labels.T, strict=True):
                    shares = np.bincount(labels + 1, chances, 1 + len(self._settings.players) * len(Figure))
                    shares = shares[1 + FIGURES.index(answer) :: len(Figure)]
                    if shares.max() > SURE_TO_KEEP and utterance.sound:
                        voices.setdefault(self._settings.players[shares.argmax()], {})[answer] = utterance.sound
                    if shares.sum() > 0.5:  # Later utterances could be anybody's.
                        break
        return dict(voices)

    def _recheck(self, beam: Hypotheses, chances: np.ndarray) -> Doubt | None:
        """A ruling that was announced as sure is questioned once at most, after its round is over."""
        context = beam.context
        if context.flip.at not in self._announced_as_sure or not context.over or context.user_ruling:
            return None
        unchanged = (beam.labels == [self._emitted.get(one, -1) for one in beam.utterances]).all(axis=1)
        if chances[unchanged].sum() > 1 - LATER_RISK:
            return None
        events, _ = decide(beam, chances, self._emitted, self._diariser.assign_voice, LATER_RISK)
        if doubt := next((event for event in events if isinstance(event, Doubt)), None):
            self._announced_as_sure.remove(context.flip.at)
        return doubt

    def _contexts(self, ended: bool) -> list[RoundContext]:
        pairs = ((context, self._user_rulings.get(context.flip.at)) for context in self._round_contexts.rounds(ended))
        return [replace(c, user_ruling=given, flip=given.flip or c.flip) if given else c for c, given in pairs]

    def _forget_oldest(self, contexts: Sequence[RoundContext]) -> None:
        """Whole rounds are dropped, since half a round would mislead. One that never ends loses its oldest part."""
        if excess := list(self._matches)[:-MAX_UTTERANCES]:
            until = min((c.flip.at for c in contexts if c.flip.at > excess[-1].at), default=excess[-1].at)
            for utterance in [one for one in self._matches if one.at <= until]:
                for kept in self._matches, self._candidates, self._emitted, self._judged_under:
                    kept.pop(utterance, None)

    def _match(self, utterances: Iterable[Utterance]) -> None:
        self._matches |= {one: self._vocabulary.odds(self._vocabulary.scores(one)) for one in utterances}

    def _select(self, utterances: Sequence[Utterance]) -> None:
        """Add those utterances to the candidates that may be names, given the pseudo-labels and the chatter."""
        labelled, each_player = dict(self._pseudo_labels), math.log(len(self._settings.players))
        unknown = math.log(OUT_OF_VOCABULARY_ODDS * self._unknown_share**3 / len(Figure) + 1e-9)
        around = surroundings(utterances, {one: odds for one, odds in self._matches.items() if one not in labelled})
        for one, own in zip(utterances, around, strict=True):
            learnt = np.logaddexp(pseudo_label_odds(one, self._pseudo_labels), unknown) - each_player
            odds = odds_against_no_name(np.logaddexp(self._matches[one], learnt), [one], own)[0]
            if logsumexp(odds) > MIN_NAME_ODDS:
                self._candidates[one] = odds

    def _learn_words(self, contexts: Sequence[RoundContext]) -> None:
        """Label one utterance a round as its answer: the first match, or else the last before the fetch."""
        self._pseudo_labels, unknown, likely = [], 0, [one for one in self._matches if one.is_likely]
        for context in contexts if self._learns_words else ():
            if context.over and (answer := context.shouted_answer(self._settings)):
                own = [one for one in likely if context.flip.at < one.at < context.until]
                fetched_at = min((at for at, _ in context.visits if own and at > own[0].at), default=context.until)
                own = [one for one in own if one.at < fetched_at]
                matching = [one for one in own if logsumexp(self._matches[one][:, FIGURES.index(answer)]) > MATCH]
                unmatched = [one for one in own[-1:] if logsumexp(self._matches[one]) < OTHER_NAME]
                self._pseudo_labels += [(one, answer) for one in (matching or unmatched)[:1]]
                unknown += bool(unmatched and not matching)
        self._unknown_share = unknown / (len(self._pseudo_labels) + 1)

    def _direction_cue(self) -> Iterator[Cue]:
        """Yield a stereo cue if the directions vary more than one player's movement explains."""
        named = [one.direction for one, odds in self._candidates.items() if logsumexp(odds) > 0] or [np.zeros(2)]
        if (apart := np.var(named, axis=0) - 1).max() > 0:
            model = SpeakerModel([{}] * len(self._settings.players), Variances(float(apart[apart > 0].mean())))
            yield model, lambda one: Observation(one.direction[apart > 0], 1.0 if one.is_likely else 1e-6)

    def _group(self, contexts: Sequence[RoundContext]) -> list[Hypotheses]:
        """The candidates by round. One that comes before the first card stands alone."""
        starts, each = [context.flip.at for context in contexts], dict[RoundContext, list[Utterance]]()
        for utterance in sorted(self._candidates, key=lambda utterance: utterance.at):
            if (index := bisect_right(starts, utterance.at) - 1) < 0:
                context = RoundContext(Flip(utterance.at - 1, None), math.inf, False)
            else:
                context = contexts[index]
            each.setdefault(context, []).append(utterance)
        self._rounds = {
            (context, tuple(utterances)): self._rounds.get((context, tuple(utterances)))
            or Hypotheses(self._settings, context, {one: self._candidates[one] for one in utterances})
            for context, utterances in each.items()
        }
        self._diariser.retain(rounds := list(self._rounds.values()))
        return rounds
