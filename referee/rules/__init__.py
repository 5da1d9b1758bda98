"""The rules of Geistesblitz: events in, rulings out. Imports only the standard library."""

from referee.rules.cards import ALL_CARDS, Card, Colour, Figure, IllegalCardError, Item
from referee.rules.corrections import find_round
from referee.rules.events import (
    AddRound,
    Announcement,
    Attempt,
    Confirm,
    Correction,
    Doubt,
    Event,
    Flip,
    Grab,
    Release,
    Removal,
    SetCard,
    SetFaults,
    SetShouter,
    SetWinner,
    Shout,
    Undo,
    View,
    Void,
)
from referee.rules.game import Game, play
from referee.rules.reasons import Cause, Reason
from referee.rules.rounds import Payment, Round
from referee.rules.settings import MAX_PLAYERS, MIN_PLAYERS, Settings, Variant

__all__ = [
    "ALL_CARDS",
    "MAX_PLAYERS",
    "MIN_PLAYERS",
    "AddRound",
    "Announcement",
    "Attempt",
    "Card",
    "Cause",
    "Colour",
    "Confirm",
    "Correction",
    "Doubt",
    "Event",
    "Figure",
    "Flip",
    "Game",
    "Grab",
    "IllegalCardError",
    "Item",
    "Payment",
    "Reason",
    "Release",
    "Removal",
    "Round",
    "SetCard",
    "SetFaults",
    "SetShouter",
    "SetWinner",
    "Settings",
    "Shout",
    "Undo",
    "Variant",
    "View",
    "Void",
    "find_round",
    "play",
]
