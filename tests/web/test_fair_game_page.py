"""Instant replay, waits, practice, joining late, sounds and how to play, in a real Chromium."""

import pytest
from playwright.sync_api import expect

from referee.live.setup.plan import Plan
from referee.media import Video
from referee.record import read_record
from referee.rules import Cause, Doubt, Figure, Flip, Grab, Reason, Settings
from tests import samples
from tests.app.harness import save_game
from tests.live.rig import BOLD, BOTTLE, GAME, GHOST, MOUSE, plan, rigged
from tests.web.browsing import LAPTOP, PHONE, visiting
from tests.web.test_live_page import press, sees
from tests.web.test_live_server import guests

#: Notes the pitch of every tone.
TONES = """
window.tones = [];
window.OscillatorNode = class extends OscillatorNode {
  constructor(context, options) { super(context, options); tones.push(options.frequency); }
};
"""
WIN, FAULT, QUESTION, GO = [659, 988], [196, 147], [523, 440, 698], [1319]


@pytest.fixture
def live(tmp_path):
    return tmp_path / "live.jsonl"


@pytest.fixture
def page(browser):
    with visiting(browser, **LAPTOP) as opened:
        opened.add_init_script(TONES)
        yield opened


def test_close_calls_replay_by_themselves_and_a_question_takes_one_tap(browser, page, live):
    unsure = Doubt(5.2, Reason(Cause.MAYBE_KNOCKED, figure=Figure.BOOK))
    calm = Flip(7, GHOST), Grab(8, "Ana", Figure.GHOST)
    with rigged(live, [*GAME[:5], unsure, *calm]) as rig, guests(rig) as server, visiting(browser, **PHONE) as phone:
        page.goto(rig.url)
        phone.goto(server.url)
        page.locator("#stage").click()
        rig.run_to(3)
        for one in (page, phone):
            expect(one.locator(".verdict .instant output")).to_have_text("+1.30 s")
        rig.run_to(4.2)
        sees(page, "In play", 0, 1, 0)
        assert page.locator(".instant").count() == 0
        rig.run_to(6)
        sees(phone, "Ana", 2, 0, 0)
        expect(phone.locator(".verdict")).to_contain_text("A penalty is in doubt")
        expect(phone.locator(".instant canvas")).to_be_in_viewport(ratio=1)
        expect(phone.locator(".ask")).to_contain_text("Who took the book before round 2 closed?")
        sees(page, "Ana", 2, 0, 0)
        rig.run_to(9)
        expect(phone.locator(".ask .instant canvas")).to_be_visible()
        phone.locator(".ask").get_by_role("button", name="Nobody").tap()
        sees(page, "Ana", 2, 1, 0)
        assert (page.locator(".instant").count(), page.evaluate("tones")) == (0, WIN + QUESTION + WIN)


def test_a_game_with_a_wait_that_somebody_joins(page, live):
    events = [Flip(1, MOUSE), Grab(2, "Ben", Figure.MOUSE), Grab(3, "Ana", Figure.MOUSE)]
    events += [Flip(5, BOTTLE), Grab(6.48, "Ben", Figure.BOTTLE, uncertainty=0.03), Flip(8, GHOST)]
    with rigged(live, events, table=plan(waits={"Ben": 1.5})) as rig:
        page.goto(rig.url)
        page.locator("#stage").click()
        expect(page.locator("#standings")).to_contain_text("waits 1.5 s")
        rig.run_to(1.1)
        expect(page.locator(".waits .go")).to_contain_text("Ben")
        rig.run_to(2.1)
        expect(page.locator(".waits")).to_contain_text("Too early! Put it back.")
        rig.run_to(4)
        sees(page, "Ana", 1, 0, 0)
        assert page.evaluate("tones") == GO + FAULT + WIN + FAULT
        rig.run_to(8.2)
        expect(page.locator(".ask")).to_contain_text("Did Ben wait long enough in round 2?")
        press(page, "Yes", within=".ask")
        expect(page.locator("#standings b")).to_have_text(["1", "1", "0"])

        press(page, "Menu")
        press(page, "Add a player")
        page.get_by_label("Name").fill("ben")
        page.get_by_label("9 o'clock").check()
        page.get_by_label("Waits").fill("0.8")
        press(page, "Join the game")
        expect(page.locator("dialog .notice")).to_contain_text("Two players are called ben")
        page.get_by_label("Name").fill("Dev")
        press(page, "Join the game")
        expect(page.locator("#standings b")).to_have_text(["1", "1", "0", "0"])
    record = read_record(live)
    assert (record.settings.waits, record.seats["Dev"]) == ({"Ben": 1.5, "Dev": 0.8}, 9)


def test_set_up_suggests_waits_and_a_practice_leaves_it_as_it_was(page, live):
    def answers(name, seconds, start):
        return [
            e for at in (start, start + 10, start + 20) for e in (Flip(at, MOUSE), Grab(at + seconds, name, "mouse"))
        ]

    save_game("earlier", [*answers("Ana", 1.2, 0), *answers("Ben", 3, 30)])
    events = [
        Flip(1, MOUSE),
        Grab(2, "Ana", "mouse"),
        Flip(4, BOTTLE),
        Grab(5, "Ana", "book"),
        Grab(6, "Ana", "bottle"),
    ]
    table = Plan(Settings(("Ana", "Ben", BOLD)), plan().seats)
    with rigged(live, events, table=table, begin="setup") as rig, Video(samples.GAME) as video:
        page.goto(rig.url)
        rig.send(next(video.frames()))
        expect(page.locator(".wait-advice")).to_contain_text("Ana waits 2.6 s.")
        press(page, "Use these waits")
        press(page, "Practise alone")
        press(page, "Ana", within="dialog")
        sees(page, "Ana flips first", 0)
        rig.run_to(1.5)
        expect(page.locator(".stopwatch")).to_be_visible()
        rig.run_to(3)
        sees(page, "1.00 s", 1)
        expect(page.locator(".margin")).to_have_text("A new best! It was 1.20 s")
        rig.run_to(7)
        press(page, "Menu")
        press(page, "End the game")
        sees(page, "1 of 2 right · 1.50 s", 1)
        expect(page.locator(".cards li")).to_have_text(["Wrong", "1.00 s"])
        press(page, "Change players or rules")
        expect(page.locator(".wait-advice")).to_have_text("Ana waits 2.6 s.No waits")


def test_how_to_play_has_cards_to_try_in_each_language(browser, url):
    with visiting(browser, **PHONE) as page:
        page.goto(url)
        page.goto(url.partition("?")[0] + "how-to-play/")
        expect(page.locator(".strip").nth(2)).to_have_text("ghost ✗bottle ✓mouse ✗blue ✗red ✗")
        card = page.locator(".trial .face").get_attribute("aria-label")
        own = "white ghost", "green bottle", "grey mouse", "blue book", "red chair"
        press(page, next(item for item in own if item in card).split()[1], within=".trial")
        expect(page.locator(".trial")).to_contain_text("1 of 1 right")
        press(page, "Next card")
        for language, words in (("Français", "Les boîtes que l"), ("Deutsch", "Welche Schachteln")):
            press(page, language)
            expect(page.locator("main")).to_contain_text(words)
            assert "undefined" not in page.content()
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
