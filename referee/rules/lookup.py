"""Find a round of a game by its number or by a time."""

from referee.errors import InputError
from referee.rules.corrections import find_round
from referee.rules.game import Game
from referee.rules.rounds import Round

#: A video player shows 1:23 until 1:24, so a time up to this long before a flip means that flip.
CLOCK_SLACK_S = 1.0
#: A time may mean a round flipped up to this long before it, since people argue for a while.
LOOK_BACK_S = 40.0
#: Without such a round, it means one flipped up to this long after it.
LOOK_AHEAD_S = 5.0


def round_flipped(game: Game, at: float) -> Round | None:
    """Return the round, void or not, with this flip time. Corrections and pages address rounds by flip time."""
    rounds = {played.revealed_at: played for played in game.every_round}
    time = find_round(list(rounds), at)
    return None if time is None else rounds[time]


def round_at(game: Game, time: float) -> Round | None:
    """Return the round, void or not, that was in play at that time or shortly before."""
    rounds = game.every_round
    in_play = [played for played in rounds if played.attempts and played.revealed_at <= time <= played.attempts[-1].at]
    begun = [played for played in rounds if time - LOOK_BACK_S <= played.revealed_at <= time + CLOCK_SLACK_S]
    coming = [played for played in rounds if time < played.revealed_at <= time + LOOK_AHEAD_S]
    return round_flipped(game, time) or next(iter([*in_play, *reversed(begun), *coming]), None)


def choose_round(game: Game, number: int | None = None, time: float | None = None) -> Round:
    """Return the round with that number, or else the one at that time. Raises `InputError` if there is none."""
    if number is None:
        if played := round_at(game, time := time or 0):
            return played
        raise InputError(f"No round is played at {time:g} s. Give a time at which the card is face up, or --round.")
    count = len(game.rounds)
    if not 1 <= number <= count:
        remedy = f"Choose one from 1 to {count}" if count else "Check that the record has a line for each card"
        raise InputError(f"This game has no round {number}. {remedy}.")
    return game.rounds[number - 1]
