"""Which round of a game a number or a time means."""

from referee.errors import InputError
from referee.rules.corrections import find_round
from referee.rules.game import Game
from referee.rules.rounds import Round

#: A player's clock shows 1:23 until 1:24, so a time up to this long before a flip means that flip.
EARLY_S = 1.0
#: A time means the round flipped up to this long before it, as people argue for a while.
BACK_S = 40.0
#: If there is none, it means one flipped up to this long after it.
AHEAD_S = 5.0


def round_flipped(game: Game, at: float) -> Round | None:
    """The round, void or not, whose flip time this is. That is how corrections and pages address a round."""
    rounds = {played.revealed_at: played for played in game.every_round}
    time = find_round(list(rounds), at)
    return None if time is None else rounds[time]


def round_at(game: Game, time: float) -> Round | None:
    """The round, void or not, that was being played at that time, or had just been."""
    rounds = game.every_round
    racing = [played for played in rounds if played.attempts and played.revealed_at <= time <= played.attempts[-1].at]
    begun = [played for played in rounds if time - BACK_S <= played.revealed_at <= time + EARLY_S]
    coming = [played for played in rounds if time < played.revealed_at <= time + AHEAD_S]
    return round_flipped(game, time) or next(iter([*racing, *reversed(begun), *coming]), None)


def choose_round(game: Game, number: int | None = None, time: float | None = None) -> Round:
    """The round with that number, or else the one at that time. Raises `InputError` if there is none."""
    if number is None:
        if played := round_at(game, time or 0):
            return played
        raise InputError(f"No round is played at {time:g} s. Give a time at which the card is face up, or --round.")
    count = len(game.rounds)
    if not 1 <= number <= count:
        remedy = f"Choose one from 1 to {count}" if count else "Check that the record has a line for each card"
        raise InputError(f"This game has no round {number}. {remedy}.")
    return game.rounds[number - 1]
