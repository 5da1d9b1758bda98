"""The live page in a real Chromium. The browser's voices are stood in for, since a test machine has none."""

import time
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from referee.live.setup.plan import Plan
from referee.live.setup.profile import remembered_table
from referee.media import Video
from referee.record import read_record
from referee.rules import Grab, Settings
from tests import samples
from tests.live.rig import BOLD, GAME, plan, rigged, wait_for
from tests.web.browsing import LAPTOP, PHONE, visiting
from tests.web.games import correct
from tests.web.test_live_server import guests
from tests.web.test_page import FRAME_NUMBER

VOICES = """
window.said = [];
const voices = [["cloud", "en-US", false], ["en", "en-GB", true], ["fr", "fr-FR", true], ["cloud", "de-DE", false]];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
Object.assign(speechSynthesis, {
  getVoices: () => voices.map(([name, lang, localService]) => ({ name, lang, localService, default: !localService })),
  speak: (utterance) => { said.push(`${utterance.voice.name}: ${utterance.text}`); window.speaking = utterance; },
  cancel: () => { window.speaking = false; },
});
"""


@pytest.fixture
def live(tmp_path):
    return tmp_path / "live.jsonl"


@pytest.fixture
def page(browser):
    with visiting(browser, **LAPTOP) as opened:
        opened.add_init_script(VOICES)
        yield opened


def press(page, name, within="body"):
    page.locator(within).get_by_role("button", name=name, exact=True).click()


def sees(page, headline, *scores):
    expect(page.locator("#stage h2").first).to_have_text(headline)
    expect(page.locator("#standings b")).to_have_text([str(score) for score in scores])
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_set_up_finds_the_figures_seats_the_players_and_starts_the_game(page, live):
    with rigged(live, [], table=Plan(Settings(())), begin="setup") as rig, Video(samples.GAME) as video:
        page.goto(rig.url)
        expect(page.locator(".form")).to_contain_text("Whoever was last in a cellar flips first.")
        expect(page.locator(".findings .found")).to_have_count(0)
        rig.send(next(video.frames()))
        expect(page.locator(".findings .found")).to_have_count(5)
        expect(page.locator(".findings")).to_contain_text("The table is ready.")
        for index, name in enumerate(["Ana", BOLD]):
            page.get_by_role("textbox", name="Name").nth(index).fill(name)
        expect(page.locator(".prompt")).to_contain_text("Ana, put a hand among the figures")
        assert any(rig.send(frame)["setup"]["hand"] for frame in video.frames(1, 2))
        expect(page.locator(".prompt")).to_contain_text(f"{BOLD}, put a hand")
        expect(page.get_by_role("button", name="Start", exact=True)).to_be_disabled()
        page.locator(".view").click(position={"x": 440, "y": 10})
        expect(page.locator(".seat")).to_have_text(["6 o'clock", "12 o'clock"])

        press(page, f"Let {BOLD} flip first")
        press(page, "Grab or shout")
        page.get_by_text("House rules").click()
        page.get_by_label("Cards in the game").fill("2")
        page.get_by_label("One try only").check()
        page.get_by_role("group", name="Ana").get_by_label("Starts with").fill("2")
        page.get_by_role("group", name="Ana").get_by_label("No penalties").check()
        press(page, "Start")
        press(page, "Start without a roll call")
        expect(page.locator("#notice")).to_contain_text("do not fit a deck of 2")
        page.get_by_label("Cards in the game").fill("20")
        press(page, "Start")
        press(page, "Start without a roll call")
        sees(page, f"{BOLD} flips first", 0, 2)
    assert read_record(live).settings == Settings((BOLD, "Ana"), "2", 0.5, True, 20, {BOLD: 0, "Ana": 2}, {"Ana"})
    assert list(remembered_table().players) == [BOLD, "Ana"]


def test_a_game_with_a_challenge_a_question_and_a_rematch(page, live):
    with rigged(live, GAME, table=plan(deck_size=3)) as rig:
        page.goto(rig.url)
        sees(page, "Ana flips first", 0, 0, 0)
        rig.run_to(3)
        sees(page, "Ben", 0, 1, 0)
        for words in ("Mouse", "in its own colour", "130 ms ahead of Ana", "Ben flips", "2 cards left"):
            expect(page.locator("body")).to_contain_text(words)
        assert page.evaluate("Boolean(speaking)")
        rig.run_to(5.4)
        sees(page, "In play", 0, 1, 0)
        assert not page.evaluate("speaking")
        assert "bottle" not in page.content().lower()
        rig.run_to(6)
        sees(page, "Ana", 2, 0, 0)
        expect(page.locator(".penalty")).to_have_text("Ben pays a card to Ana.")

        match = rig.session.playing()
        wait_for(lambda: any(time > 5.8 for time, _ in match.footage.pictures.of(match.scorebook.announced.rounds[1])))
        press(page, "Challenge")
        page.locator("dialog").get_by_role("button", name="Ana took the bottle").click()
        expect(page.locator("dialog output")).to_have_text("+1.00 s")
        assert page.evaluate(FRAME_NUMBER) == 50
        press(page, "Next frame")
        expect(page.locator("dialog output")).to_have_text("+1.10 s")
        press(page, "Ben", within=".faults")
        sees(page, "Ana", 1, 1, 0)
        press(page, "Earlier round")
        press(page, "Void")
        sees(page, "Ana", 1, 0, 0)
        press(page, "Undo void")
        sees(page, "Ana", 1, 1, 0)
        press(page, "Dismiss")

        rig.run_to(9)
        expect(page.locator(".ending")).to_contain_text("Provisional")
        expect(page.locator(".ask")).to_contain_text(f"{BOLD} or Ana may have taken the ghost.")
        press(page, "Ana", within=".ask")
        sees(page, "Ana wins", 2, 1, 0)
        expect(page.locator(".statistics tbody tr")).to_have_count(3)
        assert page.evaluate("said") == [
            "en: Mouse, Ben.",
            "en: Bottle, Ana. Ben pays.",
            "en: Ghost,  b x /b ? Please check.",
            "en: Ana wins!",
        ]
        press(page, "Rematch")
        sees(page, "Ana flips first", 0, 0, 0)
    expect(page.locator("#problems")).to_contain_text("referee has stopped")


def test_languages_voices_pauses_and_a_lost_camera(page, live):
    def choose(menu, *names):
        press(page, menu)
        for name in names:
            press(page, name)
        page.keyboard.press("Escape")

    with rigged(live, GAME) as rig:
        page.goto(rig.url)
        choose("Menu", "Silent")
        rig.run_to(3)
        sees(page, "Ben", 0, 1, 0)
        choose("Menu", "Long", "Français")
        page.reload()
        sees(page, "Ben", 0, 1, 0)
        rig.run_to(6)
        expect(page.locator(".solution h3")).to_have_text("Bouteille")
        choose("Menu", "Deutsch")
        rig.run_to(9)
        expect(page.locator(".ask")).to_contain_text(f"Vielleicht hat {BOLD} oder Ana den Geist genommen.")
        assert page.evaluate("said") == [
            "fr: Bouteille. Ni sa forme ni sa couleur ne sont sur la carte. "
            "Ana gagne la carte. Ben donne une carte à Ana. Ana retourne."
        ]
        press(page, "Menü")
        expect(page.locator("dialog")).to_contain_text("keine deutsche Offline-Stimme")
        press(page, "English")
        press(page, "Add a missed round")
        press(page, "Save")
        press(page, "Ben", within=".winners")
        press(page, "Dismiss")
        sees(page, "Ben", 2, 1, 1)

        rig.camera.lost = "Plug it in."
        expect(page.locator("#problems")).to_have_text("The camera is away. Reconnecting…Plug it in.")
        rig.camera.lost = None
        expect(page.locator("#problems")).to_be_empty()
        press(page, "Pause")
        press(page, "Play on")
        press(page, "Menu")
        press(page, "End the game")
        sees(page, "Ana leads", 2, 1, 1)
        press(page, "Change players or rules")
        expect(page.locator(".seat")).to_have_text(["6 o'clock", "12 o'clock", "3 o'clock"])


def test_a_phone_joins_by_its_link_and_answers_a_question(browser, live):
    with rigged(live, GAME) as rig, guests(rig) as server, visiting(browser, **PHONE) as phone:
        phone.add_init_script(VOICES)
        assert phone.goto(server.url.partition("?")[0]).status == 403
        phone.goto(server.url)
        sees(phone, "Ana flips first", 0, 0, 0)
        rig.run_to(9)
        sees(phone, f"{BOLD}?", 2, 0, 1)
        phone.locator(".ask").get_by_role("button", name=BOLD).tap()
        sees(phone, BOLD, 2, 0, 1)
        phone.get_by_role("button", name="Challenge").tap()
        expect(phone.locator("dialog .badge")).to_have_text("Confirmed")
        assert (phone.locator("canvas").count(), phone.evaluate("said")) == (0, [])


def test_an_untouched_page_asks_for_a_tap_before_the_first_verdict(page, live):
    page.add_init_script("""
        const activation = { hasBeenActive: false };
        Object.defineProperty(navigator, "userActivation", { value: activation });
        addEventListener("click", () => { activation.hasBeenActive = true; }, true);
    """)
    with rigged(live, GAME) as rig:
        page.goto(rig.url)
        press(page, "Turn on the voice")
        expect(page.get_by_role("button", name="Turn on the voice")).to_have_count(0)
        assert page.evaluate("said.length") == 1


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_a_double_tap_answers_one_question(browser, live, size):
    unsure = [replace(event, doubt="Whose hand?") if isinstance(event, Grab) else event for event in GAME]
    with rigged(live, unsure) as rig, visiting(browser, **size) as page:
        rig.run_to(9)
        page.goto(rig.url)
        box = page.locator(".ask").get_by_role("button", name="Ana", exact=True).bounding_box()
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        # The taps are stamped, so that a slow machine does not pull them apart.
        pointer, now = page.context.new_cdp_session(page), time.time()
        for moment in (now, now + 0.25):
            for kind, touch in (("mousePressed", "touchStart"), ("mouseReleased", "touchEnd")):
                if size is PHONE:
                    touched = {"type": touch, "touchPoints": [point] * (touch == "touchStart"), "timestamp": moment}
                    pointer.send("Input.dispatchTouchEvent", touched)
                else:
                    clicked = {"type": kind, "button": "left", "clickCount": 1, "timestamp": moment}
                    pointer.send("Input.dispatchMouseEvent", clicked | point)
            expect(page.locator(".ask")).to_have_attribute("data-at", "4")
        page.wait_for_timeout(300)
        assert [question["at"] for question in rig.state["questions"]] == [1, 4]


def test_a_missed_round_goes_before_the_round_in_play(page, live):
    with rigged(live, GAME) as rig:
        rig.run_to(5.1)
        for at, refusal in ((4.5, "round in play"), ("1:23", "earlier time")):
            assert refusal in correct(rig.url, {"type": "add_round", "at": at})[1]["error"]
        page.goto(rig.url)
        press(page, "Menu")
        press(page, "Add a missed round")
        press(page, "Save")
        expect(page.locator("dialog.wide")).to_contain_text("Round 2")
        assert [played["winner"] for played in rig.run_to(6)["game"]["rounds"]] == ["Ben", None, "Ana"]
