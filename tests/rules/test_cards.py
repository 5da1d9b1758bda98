import subprocess
import sys
from itertools import product

import pytest

from referee.rules import ALL_CARDS, Card, Colour, Figure, IllegalCardError, Item
from tests.rules.table import DIRECT, EXCLUSION, card

OWN = {"ghost": "white", "bottle": "green", "mouse": "grey", "book": "blue", "chair": "red"}


def test_figures_and_colours_keep_their_order():
    assert [(figure, figure.colour) for figure in Figure] == list(OWN.items())
    assert list(Colour) == list(OWN.values())


@pytest.mark.parametrize("shown", ALL_CARDS, ids=str)
def test_every_card_has_its_one_answer(shown):
    words = str(shown)
    direct = [shape for shape, colour in OWN.items() if f"{colour} {shape}" in words]
    absent = [shape for shape, colour in OWN.items() if shape not in words and colour not in words]
    assert [shown.answer] == (direct or absent)
    assert shown.direct == bool(direct)
    assert f"the {shown.answer} is" in shown.reason
    assert {Card(shown.second, shown.first), card(words)} == {shown}


def test_exactly_120_pairs_are_cards():
    legal = set()
    for pair in product([Item(*both) for both in product(Figure, Colour)], repeat=2):
        try:
            legal.add(Card(*pair))
        except IllegalCardError:
            continue
    assert legal == set(ALL_CARDS)
    assert len(ALL_CARDS) == 120


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("red ghost, blue ghost", "shapes must differ"),
        ("white ghost, white book", "colours must differ"),
        ("white ghost, red chair", "2 answers"),
        ("red ghost, blue chair", "2 answers"),
        ("red ghost, white chair", "3 answers"),
    ],
)
def test_an_illegal_card_says_why(words, cause):
    with pytest.raises(IllegalCardError, match=cause):
        card(words)


def test_reasons():
    assert DIRECT.reason == "the bottle is in its own colour, green"
    assert EXCLUSION.reason == (
        "no object is in its own colour; ghost, mouse, blue and red are on the card, so the bottle is left"
    )


def test_the_rules_import_only_the_standard_library():
    script = "import sys; before = set(sys.modules); import referee.rules; print(*set(sys.modules) - before)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    others = {name for name in loaded if name.split(".")[0] not in sys.stdlib_module_names}
    assert {name for name in others if not name.startswith("referee.rules")} == {"referee", "referee.errors"}
