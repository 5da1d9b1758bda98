"""Events for games of any length."""

from referee.rules import ALL_CARDS, Flip, Grab

DECK = ALL_CARDS[::2]


def rounds(cards, start=0):
    """Return a flip of each card, 6 s apart, and Ana's right grab after each."""
    return [
        event
        for index, card in enumerate(cards)
        for event in (Flip(start + 6 * index + 1, card), Grab(start + 6 * index + 3, "Ana", card.answer))
    ]
