import json
import logging

import pytest

from referee.record import encode_card
from referee.rules import Card, Colour, Figure, Item
from tests.cli.running import referee

CARD = encode_card(Card(Item(Figure.GHOST, Colour.BLUE), Item(Figure.MOUSE, Colour.RED)))
LINES = [
    {"type": "game", "players": ["Ana", "Ben%s"]},
    {"type": "card", "at": 2, "card": CARD, "evidence": {"confidence": 0.99, "corners": [[0, 0]] * 4}},
    {"type": "grab", "at": 3, "player": "Ben%s", "figure": "book", "evidence": {"confidence": "\x1b[2J"}},
    {"type": "grab", "at": 3.2, "player": "Ana", "figure": "bottle", "uncertainty": 0.03, "until": 4},
    {"type": "grab", "at": 5, "player": "Ana", "figure": "chair"},
    {"type": "card", "at": 8, "card": None},
    {"type": "doubt", "at": 9, "reason": "The lamp went out."},
]
EXPLAINED = r"""info: round 1: 2.00 s, blue ghost, red mouse was flipped (confidence 0.99).
info: round 1: The answer is to grab the bottle: no object is in its own colour; ghost, mouse, blue and red are on the
info: round 1: 3.00 ± 0.00 s, Ben%s took the book (confidence "\u001b[2J"): a fault.
info: round 1: 3.20 ± 0.03 s, Ana took the bottle: the first right answer.
info: round 1: 5.00 ± 0.00 s, Ana took the chair: after the close, so it does not count.
info: round 1: 3.70 s, the round closed.
info: round 1: Ana took the bottle first and wins the card. Ben%s took the book, but has no card to pay.
info: round 1: Decided: no doubt could change this ruling.
info: round 2: 8.00 s, a card that was not read was flipped.
info: round 2: 9.00 s, a doubt: The lamp went out.
info: round 2: Nobody answered, so the card goes under the pile.
info: round 2: For review.""".splitlines()


@pytest.mark.parametrize("line", ["score game.jsonl --verbose", "-v score game.jsonl", "-v score game.jsonl -v"])
def test_each_call_is_explained_once_and_the_output_stays_as_it_is(monkeypatch, tmp_path, line):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.jsonl").write_text("\n".join(map(json.dumps, LINES)))
    loud, quiet = referee(*line.split(), "--json"), referee("score", "game.jsonl", "--json")
    assert [said[: len(start)] for said, start in zip(loud.stderr.splitlines(), EXPLAINED, strict=True)] == EXPLAINED
    assert (quiet.stdout, quiet.stderr, logging.getLogger("referee").handlers) == (loud.stdout, "", [])
