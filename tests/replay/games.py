"""Small games to show."""

from referee.replay.captions import Commentary
from referee.rules import Card, Colour, Figure, Item, Settings, play

#: It asks for the bottle.
CARD = Card(Item(Figure.GHOST, Colour.BLUE), Item(Figure.MOUSE, Colour.RED))
#: In variant 2 it asks for a shout of "book".
SHOUTED = Card(Item(Figure.BOOK, Colour.BLUE), Item(Figure.BOTTLE, Colour.RED))
BOTTLE, BOOK = Figure.BOTTLE, Figure.BOOK
PLAYERS = ("Ana", "Ben", "Chloé")


def commentary_of(*events, players=PLAYERS, rate=30, duration=None, language="en", **settings):
    return Commentary(play(Settings(players, **settings), events), 1 / rate, duration, language=language)
