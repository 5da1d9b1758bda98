"""Notices that a recording goes on into another game. A card that was won stays out until the deck is shuffled."""

import math
from collections.abc import Sequence

from referee.rules import Game, Round

#: This many won cards that come up again are no misreading. Each card paid under the pile excuses one more.
CARDS_AGAIN = 3
#: A known card at a new spot may be missed, so a second game also shows as this many grabs with no card.
UNSEEN_CARDS = 4
#: Such grabs were rare in the first game: at most this share.
RARE = 0.1
#: They are common in the second: at least this share.
COMMON = 0.4
#: So many rounds after the pile has run out are no miscount.
ROUNDS_BEYOND = 4
#: The referee is given this long with the table before the second game's first flip.
LEAD_S = 4.0


def second_game_at(game: Game) -> float | None:
    """A whole second in the pause before a second game, if there seems to be one."""
    rounds = game.rounds
    cuts = range(1, len(rounds))
    again = {cut: _come_again(rounds[:cut], rounds[cut:]) for cut in cuts}
    if (most := max(again.values(), default=0)) >= CARDS_AGAIN:
        # A game's first cards may all be new, and one may be misread. The shuffling shows as the longest pause.
        likely = [cut for cut in cuts if again[cut] >= most - 1]
        cut = max(likely, key=lambda cut: _pause(rounds[cut - 1], rounds[cut]) * again[cut])
    else:
        size = game.settings.deck_size
        cut = next((cut for cut in cuts if sum(rounds[cut - 1].scores.values()) == size), len(rounds))
        if len(rounds) - cut < ROUNDS_BEYOND:
            return None
    return math.floor(rounds[cut].revealed_at - min(LEAD_S, _pause(rounds[cut - 1], rounds[cut]) / 2))


def second_game_warning(game: Game) -> list[str]:
    if (at := second_game_at(game)) is None:
        return []
    time = f"{at // 60:.0f}:{at % 60:02.0f}"
    return [f"A second game seems to begin at {time}. To judge them apart, give --to {time}, and then --from {time}."]


def _come_again(before: Sequence[Round], after: Sequence[Round]) -> int:
    """A won card that is only moved may be taken for a flip, but nobody answers it."""
    won = {played.card for played in before if played.card and played.winner}
    paid_under = sum(payee is None for played in (*before, *after) for _, payee in played.payments)
    known = len(won & {played.card for played in after if played.attempts})
    unseen = _unseen(after)
    sudden = unseen >= max(UNSEEN_CARDS, COMMON * len(after)) and _unseen(before) <= RARE * len(before)
    return min(known + unseen * sudden, len(won)) - paid_under


def _unseen(rounds: Sequence[Round]) -> int:
    return sum(not played.card and bool(played.attempts) for played in rounds)


def _pause(played: Round, following: Round) -> float:
    return following.revealed_at - max([played.revealed_at, *(attempt.at for attempt in played.attempts)])
