"""Detect a second game in a recording. The main cue is that a won card cannot be flipped again until a shuffle."""

import math
from collections.abc import Sequence

from referee.rules import Game, Round

#: Fewer repeats of won cards than this could be misreadings. Each card paid back under the pile allows one more.
MIN_REPEATS = 3
#: A repeated card's flip may be missed, so a second game can also show as at least this many rounds with no card read.
MIN_UNREAD = 4
#: That counts only if such rounds make up at most the first share of one game, and at least the second of the next.
MAX_UNREAD_BEFORE, MIN_UNREAD_AFTER = 0.1, 0.4
#: Fewer rounds than this after the pile has run out could be a miscount.
MIN_EXTRA_ROUNDS = 4
#: The second game is cut this long before its first flip, so that the detector has time to find the table.
LEAD_S = 4.0


def second_game_at(game: Game) -> float | None:
    """Return a time, in whole seconds, in the pause before a second game, or None if there is only one."""
    rounds = game.rounds
    cuts = range(1, len(rounds))
    repeats = {cut: _count_repeats(rounds[:cut], rounds[cut:]) for cut in cuts}
    if (most := max(repeats.values(), default=0)) >= MIN_REPEATS:
        # A game's first cards may all be new, and one may be misread. The shuffling shows as the longest pause.
        likely = [cut for cut in cuts if repeats[cut] >= most - 1]
        cut = max(likely, key=lambda cut: _pause(rounds[cut - 1], rounds[cut]) * repeats[cut])
    else:
        size = game.settings.deck_size
        cut = next((cut for cut in cuts if sum(rounds[cut - 1].scores.values()) == size), len(rounds))
        if len(rounds) - cut < MIN_EXTRA_ROUNDS:
            return None
    return math.floor(rounds[cut].revealed_at - min(LEAD_S, _pause(rounds[cut - 1], rounds[cut]) / 2))


def second_game_warning(game: Game) -> list[str]:
    if (at := second_game_at(game)) is None:
        return []
    time = f"{at // 60:.0f}:{at % 60:02.0f}"
    return [f"A second game seems to begin at {time}. To judge them apart, give --to {time}, and then --from {time}."]


def _count_repeats(before: Sequence[Round], after: Sequence[Round]) -> int:
    """Count the won cards that are flipped again. Only answered flips count, since a moved card can look like one."""
    won = {played.card for played in before if played.card and played.winner}
    paid_under = sum(payee is None for played in (*before, *after) for _, payee in played.payments)
    known = len(won & {played.card for played in after if played.attempts})
    unread = _count_unread(after)
    rare_before = _count_unread(before) <= MAX_UNREAD_BEFORE * len(before)
    sudden = rare_before and unread >= max(MIN_UNREAD, MIN_UNREAD_AFTER * len(after))
    return min(known + unread * sudden, len(won)) - paid_under


def _count_unread(rounds: Sequence[Round]) -> int:
    return sum(not played.card and bool(played.attempts) for played in rounds)


def _pause(played: Round, following: Round) -> float:
    return following.revealed_at - max([played.revealed_at, *(attempt.at for attempt in played.attempts)])
