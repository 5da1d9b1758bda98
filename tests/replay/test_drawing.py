import re

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from referee.languages import catalogue
from referee.record import Record
from referee.replay.colours import BACKGROUND, PLAYER_COLOURS
from referee.replay.drawing import ellipsize, font, visual_order
from referee.replay.overlay import Annotator, Viewport, square_around, text_label
from referee.replay.panel import Panel
from referee.rules import Flip, Grab, Shout, View
from referee.web.routing import STATIC
from tests.replay.games import BOOK, BOTTLE, CARD, SHOUTED, commentary_of


@pytest.mark.parametrize("bold", [False, True])
def test_the_font_has_latin_greek_and_cyrillic_letters(bold):
    shapes = [bytes(font(20, bold).getmask(letter)) for letter in "eéłễωЖ✓✗→\U0010ffff"]
    assert len(set(shapes)) == len(shapes)


@pytest.mark.parametrize(
    ("name", "glyphs"),
    [("\u05d3\u05df", "\u05df\u05d3"), ("\u0639\u0644\u064a", "\ufef2\ufee0\ufecb"), ("Chloé", "Chloé")],
)
def test_hebrew_and_arabic_names_run_leftwards_joined_and_keep_their_place(name, glyphs):
    line = catalogue("en")("done", player=name, deed="3 ✓")
    assert visual_order(line) == f"{glyphs} 3 ✓"
    for face in (font(20), font(20, bold=True)):
        plain = ImageFont.truetype(face.path, 20, layout_engine=ImageFont.Layout.BASIC)
        drawn, expected = Image.new("L", (120, 30)), Image.new("L", (120, 30))
        ImageDraw.Draw(drawn).text((60, 15), line, 255, face, "mm")
        ImageDraw.Draw(expected).text((60, 15), f"{glyphs} 3 ✓", 255, plain, "mm")
        assert drawn == expected
        assert bytes(plain.getmask("\U0010ffff")) not in [bytes(plain.getmask(glyph)) for glyph in glyphs]


def test_text_is_composed_and_cut_to_fit():
    assert ellipsize("Chloe\u0301\n", font(20), 100) == "Chloé"
    cut = ellipsize("Chloé " * 10_000, font(20), 100)
    assert cut.endswith("…")
    assert 70 < font(20).getlength(cut) <= 100


@pytest.mark.parametrize("size", [(1280, 720), (640, 480), (360, 640)])
@pytest.mark.parametrize("count", [1, 2, 5, 8])
def test_long_names_stay_inside_the_panel(size, count):
    players = tuple(f"Maximiliane-Alexandrina von und zu {index}" for index in range(count))
    commentary = commentary_of(
        Flip(1, CARD), Grab(2, players[0], BOTTLE, doubt="so hard to see " * 30), players=players
    )
    pixels = np.asarray(Panel(size, commentary).draw(commentary.at(9)))[..., :3]
    assert (np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]) == BACKGROUND).all()


def test_names_lie_on_the_wrists_clear_of_the_figure_and_of_each_other():
    view = View(2, {"px_per_mm": 1, "hands": [["Ana", 300, 200], ["Ben", 300, 200]]})
    commentary = commentary_of(Flip(1, CARD))
    annotator = Annotator(Record(commentary.settings, [view], seats={"Ana": 6, "Ben": 6}), (640, 480))
    ana, ben = annotator.annotate(2, commentary.at(2), Viewport((0, 0, 640, 480), (640, 480), 20))
    assert ana[0] is text_label("Ana", 20, PLAYER_COLOURS[0])
    assert (ana[1] + ana[0].size_wh[0] / 2, ana[2] + ana[0].size_wh[1] / 2) == (300, 272)
    assert ben[2] == ana[2] + ana[0].size_wh[1]


def test_a_shout_is_written_at_its_seat_and_only_the_first_gets_the_tick():
    commentary = commentary_of(Flip(1, SHOUTED), Shout(2, "Ana", BOOK), Shout(2.2, "Ben", BOOK), variant="2")
    annotator = Annotator(Record(commentary.settings, seats={"Ana": 12, "Ben": 3}), (1280, 720))
    ana, ben = annotator.annotate(2.3, commentary.at(2.3), Viewport((0, 0, 1280, 720), (1280, 720), 20))
    assert (ana[0], ana[2]) == (text_label('Ana: "book" ✓', 26, PLAYER_COLOURS[0]), 45)
    assert (ben[0], ben[1] + ben[0].size_wh[0]) == (text_label('Ben: "book" too late', 26, PLAYER_COLOURS[1]), 1260)


@pytest.mark.parametrize(
    ("points", "box"),
    [([100 + 100j], (60, 60, 140, 140)), ([-50 + 500j], (0, 120, 80, 200)), ([0j, 290j + 290], (45, 0, 245, 200))],
)
def test_a_close_up_stays_inside_the_frame(points, box):
    assert square_around(points, 40, (300, 200)) == box


def test_a_player_has_one_colour_in_replays_and_on_the_pages():
    styles = (STATIC / "common" / "base.css").read_text(encoding="utf-8")
    assert tuple(tuple(bytes.fromhex(code)) for code in re.findall(r"--player-\d: #(\w+)", styles)) == PLAYER_COLOURS
