"""Per-player statistics of one game: reaction times, wins and faults."""

from collections.abc import Sequence
from statistics import fmean, median
from typing import Any

from referee.rules import Game, Round, SetShouter, SetWinner, Variant

CARD_KINDS = ("direct", "exclusion")


def statistics(game: Game) -> dict[str, Any]:
    """Return JSON data: each player's statistics, and the scores at the start and after every round."""
    tallies = [player_tally(game, player) for player in game.settings.players]
    return {
        "rounds": len(game.rounds),
        "for_review": sum(played.status == "review" for played in game.rounds),
        "players": [tally | {kind: summary(tally[kind]) for kind in CARD_KINDS} for tally in tallies],
        "timeline": [
            {"round": 0, "at": 0.0, "scores": game.settings.initial_scores},
            *({"round": r.number, "at": round(r.revealed_at, 3), "scores": dict(r.scores)} for r in game.rounds),
        ],
    }


def card_kind(played: Round) -> str | None:
    return None if played.card is None else "direct" if played.card.direct else "exclusion"


def is_timed(played: Round) -> bool:
    """Whether the times of the flip and of the attempts were measured."""
    return played.flip.flip_seen and not played.has_correction(SetShouter)


def reaction_time(played: Round, player: str, variant: Variant) -> float | None:
    """Return the seconds from the flip to the player's first right answer, or None if that is unknown or unreliable.

    It is unreliable if the round is for review, if its flip was not seen, or if a correction named the shouter or
    took the win from the player who was seen first.
    """
    if not (played.card and played.right and is_timed(played)) or played.doubts or player in played.early:
        return None
    if played.has_correction(SetWinner) and played.winner != played.right.player:
        return None
    wanted = (player, variant.action(played.card), played.answer)
    times = (attempt.at for attempt in played.attempts if (attempt.player, attempt.action, attempt.figure) == wanted)
    return next((round(at - played.revealed_at, 3) for at in times), None)


def player_tally(game: Game, player: str) -> dict[str, Any]:
    """Return a player's counts, and their reaction times on each kind of card."""
    times = [(card_kind(played), reaction_time(played, player, game.settings.variant)) for played in game.rounds]
    return {
        "name": player,
        "score": game.scores[player],
        "wins": sum(played.winner == player for played in game.rounds),
        "faults": sum(player in played.faults for played in game.rounds),
        "cards_paid": sum(payer == player for played in game.rounds for payer, _ in played.payments),
        **{kind: [time for of, time in times if of == kind and time is not None] for kind in CARD_KINDS},
    }


def summary(times: Sequence[float]) -> dict[str, Any]:
    if not times:
        return {"count": 0, "median": None, "mean": None, "best": None}
    return {"count": len(times), "median": round(median(times), 3), "mean": round(fmean(times), 3), "best": min(times)}
