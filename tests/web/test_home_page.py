"""An evening from the home page alone, in a real Chromium."""

import json
import os
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from referee import languages
from referee.record import Record, write_record
from referee.rules import Cause, Figure, Flip, Grab, Reason, Settings
from referee.storage import games_folder
from referee.web.routing import STATIC
from referee.web.server import STATUS_BY_CAUSE
from tests.app.harness import FakeJudge, running_app
from tests.live.rig import BOLD, BOTTLE, GAME, MOUSE, plan
from tests.media.clips import write_clip
from tests.web.browsing import LAPTOP, PHONE, visiting
from tests.web.games import fetch, page_at
from tests.web.test_live_page import VOICES

LONG_NAMES = [f"{name} Wilhelmina-Konstanze"[:24] for name in ("Al", "Bea", "Cy", "Di", "Ed", "Flo", "Gus", "Hal")]
#: The text that is clipped by a box or by the screen's edge. What a person can scroll to is not.
CUT_OFF = """() => [...document.querySelectorAll("body *")].filter((element) => {
  if (!element.checkVisibility() || element.closest("svg")) return false;
  if (element.matches("input")) return element.scrollWidth > element.clientWidth + 1;
  const range = document.createRange();
  return [...element.childNodes].filter((node) => node.data?.trim()).some((node) => {
    range.selectNode(node);
    const text = range.getBoundingClientRect();
    for (let box = element; box; box = box.parentElement) {
      const [{ overflowX }, edge] = [getComputedStyle(box), box.getBoundingClientRect()];
      if (overflowX === "auto" && box.matches(".list")) return false;
      const outside = text.left < edge.left - 1 || text.right > edge.right + 1;
      if (outside && (overflowX !== "visible" || box.matches("html, button, li, th"))) return true;
    }
  });
}).map((element) => element.value || element.textContent)"""


def presser(page, touch):
    def press(name, role="button", within="body"):
        control = page.locator(within).get_by_role(role, name=re.compile(f"^{re.escape(name)}")).first
        control.tap() if touch else control.click()

    return press


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["mouse", "touch"])
def test_an_evening_of_a_game_a_rematch_and_a_video(browser, tmp_path, monkeypatch, size):
    judge = FakeJudge(monkeypatch)
    write_clip(tmp_path / "Sunday.mp4", 30)
    os.utime(tmp_path / "Sunday.mp4", (1e9, 1e9))
    with visiting(browser, **size) as page:
        press = presser(page, size is PHONE)
        with running_app() as app:
            page.goto(app.url)
            press("Play")
            expect(page.locator(".sources")).to_contain_text("The sample game")
            page.get_by_role("textbox", name="Name").first.fill("Zoé")
            page.reload()
            expect(page.get_by_role("textbox", name="Name").first).to_have_value("Zoé")
            app.plug_in()
            fetch(app.url, "/play/api/start", plan(deck_size=3).form())
            app.run_to(9)
            press("Rematch")
            expect(page.locator(".ask")).to_contain_text("From an earlier game")
            page.wait_for_timeout(500)  # Or it could be taken for a double tap.
            press("Ana", within=".ask")
            expect(page.locator(".ask")).to_have_count(0)
            app.run_to(12.5)
            press("Home", "link")
            expect(page.locator("#start-buttons")).to_contain_text("Back to the game")

            press("Open a video")
            page.locator("input[type=file]").set_input_files(
                {"name": "a.mp4", "mimeType": "video/mp4", "buffer": b"Hi"}
            )
            expect(page.locator(".chosen")).to_contain_text("a.mp4 is a text file")
            page.route("**/api/upload/part*", lambda route: route.abort(), times=1)
            page.locator("input[type=file]").set_input_files(tmp_path / "Sunday.mp4")
            judge.held = True
            press("Judge")
            expect(page.locator("#activity progress")).to_have_attribute("value", "0.5")
            judge.held = False
            expect(page.locator("#list .close")).to_have_text("at least 130 ms ahead of Ana")
            press("Ben", within=".winners")
            expect(page.locator("#round .badge")).to_have_text("Corrected")
            press("Home", "link")
            expect(page.locator("#games li")).to_have_count(2)
        expect(page.locator("#connection")).to_contain_text("No connection")
        with running_app() as app:
            page.goto(app.url)
            expect(page.locator("#games .chips")).to_have_text(
                [f"Ben1Ana0{BOLD}0", f"Ana3Ben0{BOLD}0", f"Ana2Ben1{BOLD}0"]
            )
            expect(page.locator("#activity")).to_contain_text("A game was cut off")
            press("Carry on")
            app.plug_in()
            press("Carry on the game of Ana")
            expect(page.locator("#standings b")).to_have_text(["0", "1", "0"])


def test_eight_long_names_can_be_read_on_the_narrowest_phone_in_german(browser):
    first, second, *_ = LONG_NAMES
    doubt = Reason(Cause.WHO_TOOK, figure=Figure.BOTTLE, players=[first, second])
    events = [
        *(Flip(1.0, MOUSE), replace(GAME[1], player=first, evidence={"rivals": {second: 2.1}})),
        *(Flip(4.0, BOTTLE), Grab(5.0, second, Figure.BOTTLE, doubt=doubt), Grab(5.1, first, Figure.BOOK)),
    ]
    seats = {name: 1.5 * (index + 1) for index, name in enumerate(LONG_NAMES)}
    table = replace(plan(), settings=Settings(tuple(LONG_NAMES)), seats=seats)
    games_folder().mkdir(parents=True)
    write_record(games_folder() / "live-2020-03-01-2000.jsonl", Record(table.settings, events, seats=seats))
    narrow = PHONE | {"viewport": {"width": 320, "height": 568}, "locale": "de-DE"}
    with running_app(events) as app, visiting(browser, **narrow) as page:
        press = presser(page, True)

        def readable(shown):
            page.locator(shown).first.wait_for()
            assert (shown, page.evaluate(CUT_OFF), page.evaluate("innerWidth")) == (shown, [], 320)

        page.goto(app.url)
        readable("#games li")
        press("Spielen")
        app.plug_in()
        fetch(app.url, "/play/api/start", table.form())
        for seconds, shown in ((0, ".waiting"), (3, ".verdict"), (6, ".ask")):
            app.run_to(seconds)
            readable(shown)
        press("Einspruch")
        readable(".challenge .winners")
        press("Schließen")
        fetch(app.url, "/play/api/end", {})
        readable(".ending")
        fetch(app.url, "/play/api/setup", {})
        readable(".form input")
        page.get_by_role("textbox", name="Name").nth(1).fill(first.upper())
        page.goto(page_at(app.url, "games/live-2020-03-01-2000/"))
        readable("#list a")
        press("Verpasste Runde")
        page.get_by_label("Wann wurde").fill("bald")
        press("Speichern")
        expect(page.locator("dialog .notice")).to_have_text(
            "„bald“ ist keine Zeit. Schreibt zum Beispiel 1:23 oder 83."
        )
        page.get_by_label("Wann wurde").fill("0:03")
        expect(page.locator("dialog .notice")).to_be_empty()
        press("Speichern")
        expect(page.locator("#list a")).to_have_count(3)


def test_a_double_tap_on_a_bin_neither_removes_the_game_nor_closes_the_question(browser):
    games_folder().mkdir(parents=True)
    write_record(games_folder() / "typed.jsonl", Record(plan().settings, GAME))
    with running_app() as app, visiting(browser) as page:
        page.goto(app.url)
        page.get_by_role("button", name="Remove this game").dblclick()
        page.get_by_role("button", name="Remove", exact=True).click()
        expect(page.locator("#games .blank")).to_be_visible()


def test_every_cause_that_the_server_gives_has_words():
    sources = "".join(path.read_text(encoding="utf-8") for path in STATIC.parents[1].rglob("*.py"))
    causes = set(re.findall(r'cause="(\w+)"', sources)) - set(STATUS_BY_CAUSE)  # Those are told by their status.
    for language in "fr", "de":
        words = json.loads((languages.FOLDER / f"{language}.json").read_bytes())
        assert causes - {*words["errors"], *words["warnings"]} == set()


def test_a_phone_that_loses_the_wifi_says_no_more_than_it_knows(browser):
    with running_app() as app, visiting(browser, **PHONE) as page:
        app.plug_in()
        fetch(app.url, "/play/api/start", plan().form())
        page.goto(page_at(app.url, "play/"))
        app.run_to(9)
        page.route("**/api/corrections", lambda route: (route.fetch(), route.abort()))
        presser(page, True)("Ana", within=".ask")
        expect(page.locator(".ask")).to_have_count(0)
        expect(page.locator("#notice")).to_be_empty()
        page.route("**/api/live*", lambda route: route.abort())
        fetch(app.url, "/play/api/pause", {})
        fetch(app.url, "/play/api/resume", {})
        expect(page.locator("#problems")).to_have_text("No connection to referee. Trying again…")
        page.unroute("**/api/live*")
        expect(page.locator("#problems")).to_be_empty()


SAFARI = """
Object.defineProperty(navigator, "vendor", { value: "Apple Computer, Inc." });
const joke = "speech.synthesis.voice";
const family = { Albert: joke, Bulles: joke, Eddy: "eloquence.en-US", Samantha: "voice.compact.en-US" };
speechSynthesis.getVoices = () => Object.entries(family).map(([name, kind]) => (
  { name, voiceURI: `com.apple.${kind}.${name}`, lang: "en-US", localService: true, default: true }));
let allowed = false;
speechSynthesis.speak = ({ voice, text }) =>
  (allowed ||= window.event?.type === "click") && said.push(`${voice.name}: ${text}`);
"""


def test_safari_gets_its_voice_from_any_tap_and_no_joke_voice(browser):
    with running_app() as app, visiting(browser, **PHONE) as page:
        page.add_init_script(VOICES + SAFARI)
        app.plug_in()
        fetch(app.url, "/play/api/start", plan().form())
        page.goto(page_at(app.url, "play/"))
        expect(page.get_by_role("button", name="Turn on the voice")).to_be_visible()
        page.locator("#standings").tap()
        expect(page.get_by_role("button", name="Turn on the voice")).to_have_count(0)
        app.run_to(3)
        expect(page.locator(".verdict")).to_be_visible()
        assert page.evaluate("said") == ["Samantha:  ", "Samantha: Mouse, Ben."]
