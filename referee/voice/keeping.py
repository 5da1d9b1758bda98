"""Which of a game's shouts are sure enough to stand for a player's voice in later games."""

from collections.abc import Mapping

import numpy as np

from referee.rules import Figure

from .samples import Word
from .weighing import Utterance, is_call

#: A shout that is kept under the wrong name misleads every later game, so it must be surer than one that is ruled on.
SURE = 0.97
#: A sound that holds the answer with this probability may have been the first call of it.
POSSIBLE = 0.5


def first_call(answer: Figure, chances: Mapping[Utterance, np.ndarray]) -> tuple[str, Word] | None:
    """Who first called a round's answer, and how that sounded, if it surely was that player alone.

    The card vouches for its word, and the one who fetches the card for its speaker. Later calls could be anybody's.
    """
    for utterance in sorted(chances, key=lambda utterance: utterance.heard.at):
        own, heard = chances[utterance], utterance.heard
        if own[[any(said.figure == answer for said in account) for account in utterance.accounts]].sum() > POSSIBLE:
            best = utterance.accounts[int(own.argmax())]
            alone = len(best) == 1 and utterance.other is None and is_call(heard)
            return (best[0].player, heard.word) if own.max() > SURE and alone and heard.word else None
    return None
