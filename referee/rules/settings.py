"""The players of a game, its variant and its house rules."""

import math
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from referee.errors import InputError
from referee.rules.cards import Card, Figure

#: The numbers on the box. One player may practise, and a clip may show none, so only the maximum is enforced here.
MIN_PLAYERS, MAX_PLAYERS = 2, 8
#: The slowest players answer within ten seconds. A much longer wait was meant in milliseconds.
LONGEST_WAIT_S = 30


class Variant(StrEnum):
    """Which answers are grabbed and which are shouted."""

    ONE = "1"
    TWO = "2"
    BOOK = "book"

    def action(self, card: Card) -> str:
        """How this card must be answered: "grab" or "shout"."""
        if self is Variant.BOOK:
            return "shout" if any(item.shape is Figure.BOOK for item in card) else "grab"
        return "shout" if self is Variant.TWO and card.direct else "grab"


@dataclass(frozen=True)
class Settings:
    """The players, the first of whom flips first, and the house rules."""

    players: tuple[str, ...]
    variant: Variant = Variant.ONE
    close_after: float = 0.5
    """Seconds after the right answer in which faults still count."""
    one_try: bool = False
    """Forbid second tries in variant 1, as the other variants always do."""
    deck_size: int = 60
    starting_scores: Mapping[str, int] = field(default_factory=dict, hash=False)
    """Cards held before the first flip. They come out of the deck."""
    exempt: frozenset[str] = frozenset()
    """Players who never pay for a fault."""
    waits: Mapping[str, float] = field(default_factory=dict, hash=False)
    """Seconds after the flip before which an attempt by that player is a fault, and bars them from the round."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "players", tuple(self.players))
        object.__setattr__(self, "variant", Variant(self.variant))
        self._check_names()
        object.__setattr__(self, "exempt", frozenset(map(self.player, self.exempt)))
        object.__setattr__(self, "starting_scores", {self.player(p): n for p, n in self.starting_scores.items()})
        object.__setattr__(self, "waits", {self.player(p): wait for p, wait in self.waits.items() if wait})
        self._check_numbers()

    @property
    def practice(self) -> bool:
        """Whether one player plays alone."""
        return len(self.players) == 1

    @property
    def initial_scores(self) -> dict[str, int]:
        """Every player's score before the first flip."""
        return {player: self.starting_scores.get(player, 0) for player in self.players}

    def player(self, name: str) -> str:
        """Return the player with that name, whatever its case, spacing or Unicode form. Raises `InputError`."""
        if name in self.players:
            return name
        for player in self.players:
            if normalise_name(player) == normalise_name(name):
                return player
        remedy = f"Use one of {', '.join(self.players)}" if self.players else "List the players first"
        raise InputError(f"{name!r} is not a player in this game. {remedy}.")

    def _check_names(self) -> None:
        if len(self.players) > MAX_PLAYERS:
            message = f"{len(self.players)} players are too many. Name at most {MAX_PLAYERS}."
            raise InputError(message, cause="player_count")
        for index, name in enumerate(self.players):
            if not name.strip() or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
                message = f"{name!r} cannot be a player's name. Give each player a printable name."
                raise InputError(message, cause="blank_name")
            if normalise_name(name) in map(normalise_name, self.players[:index]):
                message = f"Two players are called {name!r}. Give each player a different name."
                raise InputError(message, cause="same_name", name=name)

    def _check_numbers(self) -> None:
        if not 0 <= self.close_after < math.inf:
            raise InputError(f"A round cannot close {self.close_after} s after the answer. Give 0 or more seconds.")
        if self.deck_size < 1:
            raise InputError(f"A deck cannot have {self.deck_size} cards. Give a deck size of 1 or more.")
        for player, wait in self.waits.items():
            if not 0 <= wait <= LONGEST_WAIT_S:
                message = f"{player} cannot wait {wait:g} s. Give 0 to {LONGEST_WAIT_S} seconds."
                raise InputError(message, cause="bad_wait", most=LONGEST_WAIT_S)
        scores = self.starting_scores.values()
        if min(scores, default=0) < 0 or sum(scores) >= self.deck_size:
            raise InputError(
                f"The starting scores ({', '.join(map(str, scores))}) do not fit a deck of {self.deck_size}. "
                "Give scores of 0 or more that leave a card in the pile.",
                cause="scores_too_high",
                cards=self.deck_size,
            )


def normalise_name(name: str) -> str:
    """Fold case, spacing and Unicode form, so that all spellings of a name compare equal."""
    return " ".join(unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", name).casefold()).split())
