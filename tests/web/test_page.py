"""The review page in a real Chromium. A laptop uses keys and clicks, and a phone only touch."""

from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from referee.record import Record, RecordWriter, read_record, write_record
from referee.rules import Flip, Settings, SetWinner, play
from tests.media.clips import BITS
from tests.web.browsing import LAPTOP, PHONE, visiting
from tests.web.games import BOLD, EVENTS, FORMULA, TIMES, correct, serving, write_game

FRAME_NUMBER = f"""() => {{
  const canvas = document.querySelector("dialog canvas") ?? document.querySelector("canvas");
  const level = (bit) => canvas.getContext("2d").getImageData(canvas.width * (bit + 0.5) / {BITS}, 9, 1, 1).data[1];
  return [...Array({BITS}).keys()].reduce((number, bit) => number + ((level(bit) > 128) << bit), 0);
}}"""
both = pytest.mark.parametrize("user", [LAPTOP, PHONE], ids=["laptop", "phone"], indirect=True)


class User:
    def __init__(self, page, touch):
        self.page, self.touch = page, touch

    def press(self, name, within="body", role="button"):
        control = self.page.locator(within).get_by_role(role, name=name)
        control.tap() if self.touch else control.click()

    def do(self, key, button, times=1):
        for _ in range(times):
            self.press(button) if self.touch else self.page.keyboard.press(key)

    def sees_frame(self, number):
        expect(self.page.locator(".time")).to_have_text(f"0:{TIMES[number]:06.3f}")
        expect(self.page.locator("canvas")).to_have_attribute("aria-busy", "false")
        assert self.page.evaluate(FRAME_NUMBER) == number

    def sees_scores(self, *scores):
        expect(self.page.locator("#scores li b")).to_have_text([str(score) for score in scores])

    def sees_round(self, title):
        expect(self.page.locator("#round h2")).to_have_text(title)


@pytest.fixture
def user(browser, request):
    device = getattr(request, "param", LAPTOP)
    with visiting(browser, **device, permissions=["clipboard-read", "clipboard-write"]) as page:
        yield User(page, device is PHONE)


@both
def test_stepping_shows_exactly_that_frame_of_a_variable_rate_clip(user, url):
    user.page.goto(url)
    user.sees_frame(50)
    user.do("ArrowRight", "Next frame", times=3)
    user.sees_frame(53)
    user.do("ArrowLeft", "Previous frame", times=5)
    user.sees_frame(48)
    user.press("took the bottle")
    user.sees_frame(70)

    user.page.goto(f"{url}#at={TIMES[119]}")  # Just before the hole.
    user.sees_frame(119)
    user.do("ArrowRight", "Next frame")
    user.sees_frame(120)
    user.do("ArrowLeft", "Previous frame")
    user.sees_frame(119)

    user.page.goto(f"{url}#at=999")
    user.sees_frame(len(TIMES) - 1)
    user.do("ArrowRight", "Next frame")
    user.do("ArrowLeft", "Previous frame")
    user.sees_frame(len(TIMES) - 2)


@both
def test_a_correction_scores_at_once_and_survives_a_reload(user, url, record):
    user.page.goto(url)
    user.sees_scores(1, 1, 1)
    expect(user.page.locator("#list a > b")).to_have_text(["Round 2", "Round 1", "Round 3"])
    assert user.page.evaluate("document.documentElement.scrollWidth") <= user.page.viewport_size["width"]
    user.press("Round 1", role="link")
    user.sees_frame(10)
    user.press(FORMULA, ".winners")
    user.sees_scores(0, 1, 2)

    user.page.reload()
    user.sees_scores(0, 1, 2)
    user.sees_round("Round 1")
    expect(user.page.locator(".camera")).to_contain_text("Ana wins")
    saved = read_record(record)
    assert play(saved.settings, saved.events).scores == {"Ana": 0, BOLD: 1, FORMULA: 2}


@both
def test_every_correction_and_undo(user, url):
    user.page.goto(url)
    user.press("Confirm")
    expect(user.page.locator("#scores .badge")).to_have_text("All decided")
    user.press("Ana", ".faults")
    user.sees_scores(0, 2, 1)
    user.press("Undo faults")
    user.sees_scores(1, 1, 1)

    user.press("Change card")
    user.press("red chair", "dialog")
    expect(user.page.get_by_role("button", name="white ghost")).to_be_disabled()  # That would be two answers.
    user.press("blue ghost", "dialog")
    user.press("Save", "dialog")
    user.sees_scores(1, 0, 1)

    user.press("Round 1", role="link")
    user.sees_round("Round 1")
    user.press("Void")
    user.sees_scores(0, 0, 1)
    user.sees_round("Void round")
    user.press("Undo void")
    user.sees_scores(1, 0, 1)

    user.press("Add a missed round")
    user.page.get_by_label("When was the card flipped?").fill(str(TIMES[140]))
    user.press("Save", "dialog")
    user.sees_round("Round 4")
    user.sees_frame(140)
    user.press("Ana", ".winners")
    user.sees_scores(2, 0, 1)


def test_slow_motion_plays_the_frames_in_order_and_sound_follows(user, tmp_path):
    record = write_game(tmp_path, sound=10)
    with serving(record, record.with_suffix(".mp4")) as url:
        user.page.goto(f"{url}#at={TIMES[-4]}")
        user.sees_frame(len(TIMES) - 4)
        user.page.evaluate("""() => {
          const [time, seen] = [document.querySelector(".time"), (window.seen = new Set())];
          new MutationObserver(() => seen.add(time.value)).observe(time, { childList: true });
        }""")
        user.do("-", None, times=3)
        expect(user.page.get_by_role("button", name="0.1")).to_have_attribute("aria-pressed", "true")
        user.do(" ", "Play")
        user.sees_frame(len(TIMES) - 1)
        assert user.page.evaluate("[...seen]")[-3:] == [f"0:{time:06.3f}" for time in TIMES[-3:]]

        expect(user.page.get_by_role("button", name="Play", exact=True)).to_be_visible()
        user.do("+", None, times=3)
        with user.page.expect_response("**/api/sound*") as heard:
            user.do(" ", "Play")
        assert heard.value.ok
        user.sees_round("Round 1")  # The panel follows the video.


@pytest.mark.parametrize("user", [PHONE], ids=["phone"], indirect=True)
def test_a_swipe_steps_and_a_tap_replays_slowly(user, url):
    user.page.goto(url)
    user.sees_frame(50)
    finger = user.page.context.new_cdp_session(user.page)
    for kind, xs in [("touchStart", [100]), ("touchMove", [130]), ("touchMove", [160]), ("touchEnd", [])]:
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": 150} for x in xs]})
        user.page.wait_for_timeout(200)  # A quick swipe is a fling, and the next tap would only stop it.
    user.sees_frame(54)
    user.press("Replay slowly")
    expect(user.page.get_by_role("button", name="¼")).to_have_attribute("aria-pressed", "true")
    user.sees_frame(82)  # It stops 0.6 s after the grab.


def test_names_stay_text_and_overlays_switch_off(user, url):
    user.page.goto(f"{url}#at={TIMES[30]}")
    expect(user.page.locator(".marks text")).to_have_text(["Ana took the mouse", BOLD])
    user.do("o", "Overlays")
    expect(user.page.locator(".marks > *")).to_have_count(0)
    user.do("p", None)
    expect(user.page.locator(".doubt")).to_have_text(f"{BOLD} may have missed it.")
    for part in ("#scores", "#statistics table", ".winners"):
        expect(user.page.locator(f"{part} .player")).to_have_text(["Ana", BOLD, FORMULA])
    expect(user.page.locator("b:text-is('x')")).to_have_count(0)
    expect(user.page.locator(".chart polyline")).to_have_count(3)


def test_links_and_downloads(user, url):
    user.page.goto(f"{url}#round=3")
    user.sees_frame(100)
    user.press("Copy link")
    expect(user.page.get_by_role("alert")).to_contain_text("copied")
    assert user.page.evaluate("navigator.clipboard.readText()") == f"{url}#at={TIMES[100]}"
    with user.page.expect_download() as table:
        user.press("Download CSV", role="link")
    assert f",'{FORMULA}," in table.value.path().read_text(encoding="utf-8-sig")
    user.press("Nobody", ".winners")
    with user.page.expect_download() as report:
        user.press("Save a report")
    with ZipFile(report.value.path()) as archive:
        assert "clip.mp4" in archive.namelist()


def test_a_correction_that_is_not_saved_says_so(user, record):
    with serving(record) as url:
        user.page.goto(url)
        user.sees_scores(1, 1, 1)
        user.page.route("**/api/game", lambda route: route.abort())
        correct(url, {"type": "void", "at": TIMES[10]})
        user.press("Void")
        expect(user.page.get_by_role("alert")).to_contain_text("changed elsewhere")
        user.page.route("**/api/corrections", lambda route: route.abort())
        user.press("Confirm")
        expect(user.page.get_by_role("alert")).to_contain_text("did not answer")
    assert len(read_record(record).events) == len(EVENTS) + 1


def test_the_page_follows_the_record_and_moves_to_another_game(user, url, record):
    user.page.goto(url)
    user.sees_scores(1, 1, 1)
    with RecordWriter.reopen(record) as writer:
        writer.append(SetWinner(TIMES[10], BOLD))
    user.sees_scores(0, 2, 1)
    with user.page.expect_event("load"):
        write_record(record, Record(Settings(("Cy", "Di")), [Flip(1, None)]), overwrite=True)
    user.sees_scores(0, 0)


def test_a_record_with_no_video_and_no_rounds_opens(user, tmp_path):
    with serving(write_game(tmp_path, [])) as url:
        user.page.goto(url)
        expect(user.page.locator("#screen")).to_contain_text("No pictures")
        user.press("Add a missed round")
        user.press("Save", "dialog")
        user.press("Ana", ".winners")
        user.sees_scores(1, 0, 0)
