"""Decides one round's shouts: draw who said what and when, run the rules on each draw, and ask if too many differ."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from referee.rules import Cause, Doubt, Reason, Shout
from referee.rules.doubts import explain_difference
from referee.rules.draws import Draw, likeliest, ruling_of

from .detector import JOINS_S
from .hypotheses import Hypotheses
from .utterances import Utterance

log = logging.getLogger(__name__)

DRAWS = 300
#: A round is for review if more than this share of the draws give another ruling.
MAX_RISK = 0.04
#: A doubt about an utterance that stands less than this above the sound before it is put down to noise.
NOISY_DB = 15.0


def decide(
    beam: Hypotheses,
    probabilities: np.ndarray,
    emitted: Mapping[Utterance, int],
    voice: Callable[[Utterance], int],
    max_risk: float = MAX_RISK,
) -> tuple[list[Shout | Doubt], dict[Utterance, int]]:
    """Return the round's doubts and its shouts that were not `emitted` before, and then the label of every utterance.

    A doubt is attached to the first utterance on which a rival draw differs, so that an answer settles just that one.
    """
    draws, context = _sample_draws(beam, probabilities), beam.context
    labels = [emitted.get(one, label) for one, label in zip(beam.utterances, likeliest(draws).choices, strict=True)]
    verdict = context.verdict(beam.settings, beam.shouts(labels))
    card_in_doubt = bool(context.flip.doubt or not context.flip.card)  # Then any word may come to matter.
    rivals = [d for d in draws if d.ruling != ruling_of(verdict) or (card_in_doubt and list(d.choices) != labels)]
    log.debug("card at %.2f s: by its shouts, the ruling is %.1f%% sure.", context.flip.at, 100 - 100 * _share(rivals))
    by_index = [[d for d in rivals if _first_change(d, labels) == index] for index in range(len(labels) + 1)]
    unsure, main_cause = _share(rivals) > max_risk, max(by_index, key=len)

    def doubt_at(utterance: Utterance, reason: Reason) -> Doubt:
        return Doubt(round(max(min(utterance.at, verdict.closed_at), context.flip.at, 0), 3), reason)

    events: list[Shout | Doubt] = []
    for index, (utterance, label, against) in enumerate(zip(beam.utterances, labels, by_index, strict=False)):
        limit = max_risk * _share([draw for draw in draws if _first_change(draw, labels) >= index])
        asked = unsure and against and (against is main_cause or _share(against) > limit)
        doubt = _question(beam, index, label, against, limit) if asked else None
        if label >= 0 and utterance not in emitted:
            shout, chance = beam.shout(utterance, label), _share([d for d in draws if d.choices[index] == label])
            if shout.at > verdict.closed_at and chance < 1 - max_risk:  # It counts if the card or a grab is corrected.
                doubt = doubt or Reason(Cause.MAYBE_SHOUTED, player=shout.player, figure=shout.figure)
            shout.evidence.update({"until": round(shout.at + utterance.length_s, 3), "chance": round(chance, 2)})
            events.append(replace(shout, uncertainty=round(utterance.error_s, 3), doubt=doubt, voice=voice(utterance)))
        elif doubt:
            events.append(doubt_at(utterance, doubt))
    if unsure and by_index[-1] is main_cause:  # Only the times are in doubt.
        events.append(doubt_at(beam.utterances[0], explain_difference(verdict, likeliest(main_cause).verdict)))
    if beam.dropped > max_risk:
        events.append(doubt_at(beam.utterances[0], Reason(Cause.TOO_NOISY)))
    return events, dict(zip(beam.utterances, labels, strict=True))


def _sample_draws(beam: Hypotheses, probabilities: np.ndarray) -> list[Draw]:
    """Stratified samples of the hypotheses, with Laplace errors on their times. They are the same on every run."""
    rows = np.searchsorted(probabilities.cumsum(), (np.arange(DRAWS) + 0.5) / DRAWS)
    errors = np.random.default_rng(0).laplace(size=(DRAWS, len(beam.utterances))).tolist()
    return [
        Draw(tuple(labels), beam.context.verdict(beam.settings, beam.shouts(labels, own)), 1 / DRAWS)
        for labels, own in zip(beam.labels[rows].tolist(), errors, strict=True)
    ]


def _share(draws: Sequence[Draw]) -> float:
    return len(draws) / DRAWS


def _first_change(draw: Draw, labels: Sequence[int]) -> int:
    return next((index for index, label in enumerate(labels) if draw.choices[index] != label), len(labels))


def _question(beam: Hypotheses, index: int, label: int, rivals: Sequence[Draw], limit: float) -> Reason:
    """The question about an utterance with this `label`, on which the `rivals` differ."""
    utterance = beam.utterances[index]
    others = [beam.shout(utterance, draw.choices[index]) for draw in rivals if draw.choices[index] >= 0]
    shout = beam.shout(utterance, label) if label >= 0 else others[0]
    same_word = [other for other in others if other.figure == shout.figure and label >= 0]
    if same_word and (len(rivals) - len(same_word)) / DRAWS <= limit:
        if utterance.second_logit > 0 or any(0 < utterance.at - other.at < JOINS_S for other in beam.utterances):
            return Reason(Cause.WHO_SHOUTED_FIRST, figure=shout.figure, players=[shout.player, same_word[0].player])
        return Reason(Cause.WHOSE_VOICE, figure=shout.figure)
    if utterance.peak_db - utterance.room_db < NOISY_DB and utterance.joining_logit is None:
        return Reason(Cause.TOO_NOISY)
    if label >= 0 and 2 * len(words := [other for other in others if other.figure != shout.figure]) > len(rivals):
        return Reason(Cause.WHICH_WORD, player=shout.player, figure=shout.figure, other_figure=words[0].figure)
    return Reason(Cause.MAYBE_SHOUTED, player=shout.player, figure=shout.figure)
