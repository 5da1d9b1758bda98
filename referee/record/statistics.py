"""How fast and how carefully each player played."""

from collections.abc import Sequence
from statistics import fmean, median
from typing import Any

from referee.rules import Game, Round, SetShouter, SetWinner, Variant

KINDS = ("direct", "exclusion")


def statistics(game: Game) -> dict[str, Any]:
    """Plain JSON data: each player's figures, and the standings before the first round and after every round."""
    settings = game.settings
    start = {player: settings.starting_scores.get(player, 0) for player in settings.players}
    return {
        "rounds": len(game.rounds),
        "for_review": sum(played.status == "review" for played in game.rounds),
        "players": [_player(game, player) for player in settings.players],
        "timeline": [
            {"round": 0, "at": 0.0, "scores": start},
            *({"round": r.number, "at": round(r.revealed_at, 3), "scores": dict(r.scores)} for r in game.rounds),
        ],
    }


def card_kind(played: Round) -> str | None:
    return None if played.card is None else "direct" if played.card.direct else "exclusion"


def is_timed(played: Round) -> bool:
    """Whether the flip and the attempts have times of their own."""
    return played.flip.flip_seen and not any(isinstance(made, SetShouter) for made in played.corrections)


def reaction_time(played: Round, player: str, variant: Variant) -> float | None:
    """Seconds from the flip to the player's first right answer, if they gave one and its time can be trusted.

    It cannot be while the round is for review, nor once a person has taken the win from the player who was seen
    first or has said who shouted, nor if the card was lying there before the camera looked.
    """
    if not is_timed(played) or player in played.early:
        return None
    named_winner = any(isinstance(correction, SetWinner) for correction in played.corrections)
    if not played.card or not played.right or played.doubts or (named_winner and played.winner != played.right.player):
        return None
    wanted = (player, variant.action(played.card), played.answer)
    times = (attempt.at for attempt in played.attempts if (attempt.player, attempt.action, attempt.figure) == wanted)
    return next((round(at - played.revealed_at, 3) for at in times), None)


def _player(game: Game, player: str) -> dict[str, Any]:
    counted = player_tally(game, player)
    return counted | {kind: summary(counted[kind]) for kind in KINDS}


def player_tally(game: Game, player: str) -> dict[str, Any]:
    """A player's counts, and every reaction time on each kind of card."""
    times = [(card_kind(played), reaction_time(played, player, game.settings.variant)) for played in game.rounds]
    return {
        "name": player,
        "score": game.scores[player],
        "wins": sum(played.winner == player for played in game.rounds),
        "faults": sum(player in played.faults for played in game.rounds),
        "cards_paid": sum(payer == player for played in game.rounds for payer, _ in played.payments),
        **{kind: [time for of, time in times if of == kind and time is not None] for kind in KINDS},
    }


def summary(times: Sequence[float]) -> dict[str, Any]:
    if not times:
        return {"count": 0, "median": None, "mean": None, "best": None}
    return {"count": len(times), "median": round(median(times), 3), "mean": round(fmean(times), 3), "best": min(times)}
