"""Warns of samples that the listener could mistake for one another."""

from collections.abc import Mapping
from itertools import combinations

from referee.rules import Cause, Figure, Reason

from .matching import Lexicon
from .samples import Voice
from .spectrum import spectra

#: A sample that fits another this well, against how it fits itself, leaves no margin for a noisy room.
ALIKE = 0.7
#: Two players are too alike if this many of their words are.
ALIKE_WORDS = 3


def likeness_warnings(voices: Mapping[str, Voice]) -> list[Reason]:
    """Sentences for the players. A voice may lack words, as it does halfway through enrolment."""
    lexicon = Lexicon(voices, efforts=(0.0,))
    fits = {name: lexicon.fits(spectra(voices[name[0]][name[1]].samples)) for name in lexicon.names}

    def alike(one: tuple[str, Figure], other: tuple[str, Figure]) -> bool:
        if one not in fits or other not in fits:
            return False
        return fits[one][other] + fits[other][one] > ALIKE * (fits[one][one] + fits[other][other])

    warnings = [
        Reason(Cause.WORDS_ALIKE, player=player, figure=one, other_figure=other)
        for player in voices
        for one, other in combinations(Figure, 2)
        if alike((player, one), (player, other))
    ]
    for one, other in combinations(voices, 2):
        if sum(alike((one, figure), (other, figure)) for figure in Figure) >= ALIKE_WORDS:
            warnings.append(Reason(Cause.VOICES_ALIKE, player=one, other_player=other))
        warnings += [
            Reason(Cause.WORDS_CROSSED, player=one, figure=mine, other_player=other, other_figure=theirs)
            for mine in Figure
            for theirs in Figure
            if mine != theirs and alike((one, mine), (other, theirs))
        ]
    return warnings
