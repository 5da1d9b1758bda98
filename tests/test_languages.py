import json
import re

import pytest

from referee.languages import FOLDER, LANGUAGES, catalogue
from referee.media import Cut
from referee.replay.captions import webvtt
from referee.rules import Cause, Flip, Grab, SetCard
from referee.web.routing import STATIC
from tests.replay.games import BOOK, BOTTLE, CARD, commentary_of
from tests.rules.table import card, example


def phrases(language):
    """Each phrase by its group and key, with its plural forms or labels as one text."""
    groups = json.loads((FOLDER / f"{language}.json").read_bytes())["phrases"]
    return {(name, key): str(phrase) for name, group in groups.items() for key, phrase in group.items()}


def test_every_key_is_unique_and_every_phrase_that_a_page_asks_for_exists():
    keys = [key for _, key in phrases("en")]
    scripts = "".join(file.read_text(encoding="utf-8") for file in STATIC.rglob("*.js"))
    assert len(keys) == len(set(keys))
    assert set(re.findall(r'(?:say|lookUp)\("(\w+)"', scripts)) - set(keys) == set()


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_phrase_and_cause_is_translated_and_names_the_same_players(language):
    def names(phrase):
        return set(re.findall(r"\{(player|other_player|rival|names|figure)", phrase))

    ours, english = ({key: names(phrase) for key, phrase in phrases(own).items()} for own in (language, "en"))
    assert ours == english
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
