import json
import re

import pytest

from referee.languages import FOLDER, LANGUAGES, catalogue
from referee.media import Cut
from referee.replay.captions import webvtt
from referee.rules import Cause, Flip, Grab, SetCard
from tests.replay.games import BOOK, BOTTLE, CARD, commentary_of
from tests.rules.table import card, example

ENGLISH = json.loads((FOLDER / "en.json").read_bytes())["words"]


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_phrase_and_cause_is_translated_and_names_the_same_players(language):
    def names(phrase):
        return set(re.findall(r"\{(player|other_player|rival|names|figure)", phrase))

    words = json.loads((FOLDER / f"{language}.json").read_bytes())["words"]
    assert {key: names(phrase) for key, phrase in words.items()} == {key: names(ENGLISH[key]) for key in ENGLISH}
    for reason in map(example, Cause):
        assert not re.search(r"\bthe\b|[{}]|book|mouse", said := catalogue(language).reason(reason)), reason.cause
        assert said != reason


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        (
            "fr",
            [
                "Manche 1 : Prendre la bouteille",
                "Ben a pris le livre à +1,00 s.",
                "Corrigé : la carte montre bouteille verte, souris blanche.",
                "Ben est en faute : a pris le livre.",
            ],
        ),
        (
            "de",
            [
                "Runde 1: Die Flasche nehmen",
                "1,20 s nach dem Aufdecken.",
                "Korrigiert: die Karte ist grüne Flasche, weiße Maus.",
                "Fehler von Ben: nahm das Buch.",
            ],
        ),
    ],
)
def test_a_round_is_told_in_french_and_german(language, expected):
    events = (
        Flip(3, CARD),
        Grab(4, "Ben", BOOK),
        Grab(4.2, "Ana", BOTTLE),
        SetCard(3, card("green bottle, white mouse")),
    )
    subtitles = webvtt(commentary_of(*events, language=language), [Cut()])
    assert [line for line in expected if line not in subtitles] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_card_that_was_lying_there_has_no_reaction_time(language):
    commentary = commentary_of(
        Flip(3, CARD, flip_seen=False, seen_until=4.3), Grab(4.2, "Ana", BOTTLE), language=language
    )
    subtitles = webvtt(commentary, [Cut()])
    assert not re.search(r"1[.,]20 s", subtitles)
    assert catalogue(language)("cut_short").replace("\xa0", " ") in subtitles
