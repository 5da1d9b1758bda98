"""Voice samples and referred shouts in a real Chromium, with made-up voices."""

import io
import wave
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from referee.live.setup.plan import Plan
from referee.live.setup.profile import remembered_table
from referee.media import Video
from referee.record import Record, identify_video, write_record
from referee.rules import Doubt, Removal, Settings
from tests.live.rig import rigged, wait_for
from tests.live.test_shouts import SEATS, SEEN, TABLE, known, sound
from tests.live.test_verdicts import calls
from tests.samples import GAME
from tests.voice.files import dubbed
from tests.voice.speech import RATE, WORDS, recital, room, spoken
from tests.web.browsing import LAPTOP, visiting
from tests.web.games import serving
from tests.web.test_live_page import VOICES, press, sees

PLAYING = "async () => (await import('/static/game/sound.js')).audio.currentTime > 0"


@pytest.fixture
def page(browser):
    with visiting(browser, **LAPTOP) as opened:
        opened.add_init_script(VOICES)
        yield opened


def listen(page):
    """Plays a round's sound, and returns how many seconds into it the shout begins."""
    with page.expect_response("**/api/shouts?*") as answer:
        press(page, "Listen")
    wait_for(lambda: page.evaluate(PLAYING))
    with wave.open(io.BytesIO(page.request.get(answer.value.url).body())) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
        return np.argmax(samples > 10_000) / file.getframerate()


def test_voices_are_recorded_compared_and_deleted(page, air):
    air.refusal = "No microphone was found. Plug one in."
    with rigged(None, [], table=replace(TABLE, settings=Settings(tuple(SEATS))), begin="setup") as rig:
        page.goto(rig.url)
        press(page, "Grab or shout")
        expect(page.locator(".voices")).to_contain_text(air.refusal)
        air.refusal = None
        press(page, "Record Ana's voice")
        press(page, "Cancel")
        wait_for(lambda: page.evaluate("1") and rig.state["setup"]["recording"] is None)
        for name in SEATS:
            press(page, f"Record {name}'s voice")
            for figure, word in WORDS.items():
                expect(page.locator("dialog h2")).to_have_text(figure.capitalize())
                air.sounds(recital("Ana", [word]))
            expect(page.locator("dialog")).to_have_count(0)
        expect(page.locator(".voices .doubt")).to_contain_text(["Ana and Ben sound alike"])
        press(page, "Delete Ben's voice")
        expect(page.locator(".voices .doubt")).to_have_count(0)
        expect(page.locator(".voices .known")).to_contain_text(["Ana"])
        assert (list(remembered_table().voices), air.opened) == (["Ana"], 1)
        press(page, "Grab")
        wait_for(lambda: page.evaluate("1") and not air.opened)


def set_up(page, rig):
    """Opens the set-up page, with the figures in view."""
    page.goto(rig.url)
    with Video(GAME) as video:
        rig.send(next(video.frames()))
    expect(page.locator(".findings .found")).to_have_count(5)


def test_a_game_with_shouts_starts_with_a_roll_call_of_those_whose_voices_are_not_known(page, air):
    seats = SEATS | {"Chloé": 3, "Dan": 9}
    with rigged(None, [], table=Plan(Settings(tuple(seats), "2"), seats), begin="setup", voices=known("Ben")) as rig:
        set_up(page, rig)
        press(page, "Start")
        expect(page.locator("dialog")).to_contain_text("Ana, from your seat")
        for figure, word in WORDS.items():
            expect(page.locator("dialog h2")).to_have_text(figure.capitalize())
            air.sounds(recital("Ana", [word]))
        for name in "Chloé", "Dan":
            expect(page.locator("dialog")).to_contain_text(f"{name}, from your seat")
            page.wait_for_timeout(500)  # Any sooner, the same spot would make a double tap.
            press(page, "Skip this player")
        sees(page, "Ana flips first", 0, 0, 0, 0)
        assert sorted(rig.session.voices.names) == ["Ana", "Ben"]


def test_a_roll_call_can_be_cancelled_or_skipped(page, air):
    with rigged(None, [], table=TABLE, begin="setup") as rig:
        set_up(page, rig)
        press(page, "Start")
        press(page, "Cancel")
        wait_for(lambda: page.evaluate("1") and rig.state["setup"]["recording"] is None)
        page.wait_for_timeout(500)
        press(page, "Start")
        press(page, "Start without a roll call")
        sees(page, "Ana flips first", 0, 0)
        expect(page.locator("dialog")).to_have_count(0)


@pytest.mark.parametrize("refusal", [None, "No microphone was found."], ids=["voices known", "no microphone"])
def test_a_roll_call_that_can_add_nothing_is_left_out(page, air, refusal):
    air.refusal = refusal
    with rigged(None, [], table=TABLE, begin="setup", voices=None if refusal else known()) as rig:
        set_up(page, rig)
        expect(page.locator(".voices")).to_contain_text(refusal or "Again")
        press(page, "Start")
        sees(page, "Ana flips first", 0, 0)


def test_keeping_the_voices_is_offered_with_shouts_and_is_off_at_first(page, air):
    with rigged(None, [], table=replace(TABLE, settings=Settings(tuple(SEATS))), begin="setup") as rig:
        page.goto(rig.url)
        box = page.get_by_label("Keep our voices")
        press(page, "Grab or shout")
        expect(box).not_to_be_checked()
        box.check()
        assert page.evaluate("JSON.parse(localStorage.setup).rules.keep_voices") is True
        press(page, "Grab")
        expect(box).to_have_count(0)


def test_it_asks_who_shouted_with_the_sound_ready_to_play(page, air, tmp_path):
    # The sound comes faster than the clock, so the referee's own speech would fall over one shout or another by chance.
    page.route("**/api/speaking", lambda route: route.fulfill(json={}))
    # If Ana is guessed to have shouted, her grab is a second try, and round 2 lasts until its card goes.
    with rigged(tmp_path / "live.jsonl", [*SEEN, Removal(6.3)], table=TABLE) as rig:
        page.goto(rig.url)
        air.sounds(room(8, (2, 2 * spoken("mouse", "en+m3")), (5, spoken("mouse", "en+m3"))))
        rig.run_to(3.9)
        expect(page.locator(".ask b")).to_have_text("Who shouted first in round 1?")
        assert listen(page) == pytest.approx(1.7, abs=0.1)
        rig.run_to(7)
        expect(page.locator(".ask b")).to_have_text("Who shouted in round 2?")
        page.wait_for_timeout(500)  # Any sooner, the same spot would make a double tap.
        press(page, "Ben", within=".ask")
        sees(page, "Ana", 2, 0)
        expect(page.locator(".ask")).to_have_count(0)  # That answer also settles round 1.


@pytest.mark.parametrize(("silent_at", "call"), [(4.2, ("Ana", ["Ben"], "decided")), (5.4, ("Ana", [], "review"))])
def test_the_page_tells_the_ears_when_it_speaks(page, air, tmp_path, silent_at, call):
    with rigged(tmp_path / "live.jsonl", SEEN, table=TABLE, voices=known()) as rig:
        page.goto(rig.url)
        sees(page, "Ana flips first", 0, 0)
        air.sounds(sound())
        for air.now, until in ((3, 3), (silent_at, 4.2)):  # It gives a verdict, and the next flip cuts it off.
            with page.expect_response("**/api/speaking"):
                rig.run_to(until)
        assert calls(rig.run_to(7))[1] == call


def test_the_review_page_plays_a_referred_shout(page, tmp_path):
    video = dubbed(tmp_path / "game.mp4", GAME, sound()[: 4 * RATE], seconds=4)
    events = (*SEEN[:2], Doubt(2.0, 'Who shouted "mouse" first, Ana or Ben?'))
    write_record(tmp_path / "game.jsonl", Record(TABLE.settings, events, identify_video(video)))
    with serving(tmp_path / "game.jsonl", video) as url:
        page.goto(url)
        expect(page.locator("#round .doubt")).to_have_text(events[-1].reason)
        assert listen(page) == pytest.approx(1.7, abs=0.1)
