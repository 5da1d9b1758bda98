"""Try `referee app` as a family does, with the real engine, and at sizes that no test has time for.

    python -m calibration.evaluation.app walk [--touch] [--firefox] [--pictures DIR]
    python -m calibration.evaluation.app upload [--gigabytes 2]
    python -m calibration.evaluation.app library [--games 500]

Each runs the command in a data folder of its own, which needs Linux, and drives its pages in a real browser.
--firefox takes Debian's firefox-esr, and needs Playwright 1.58: later ones send it commands that it does not have.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import cycle
from pathlib import Path

from playwright.sync_api import Locator, Page, expect, sync_playwright

from referee.app.library.uploads import MAX_BYTES
from referee.app.sample import SAMPLE
from referee.record import Record, write_record
from referee.rules import ALL_CARDS, Event, Flip, Grab, Settings, View
from referee.rules.evidence import ViewEvidence

PATIENCE_MS = 120_000
FILMED = Path(__file__).parents[2] / "sample_videos" / "propped.mp4"
#: Where the sample game's players sit, in fractions of the picture.
SEATS = {"Ana": (0.47, 0.97), "Ben": (0.1, 0.1), "Chloé": (0.85, 0.1)}


@contextmanager
def running(folder: Path) -> Iterator[tuple[str, int]]:
    """The app's address and its process."""
    command = [sys.executable, "-m", "referee", "app", "--no-browser", "--port", "0", "--camera", "no such camera"]
    environment = os.environ | {"XDG_DATA_HOME": str(folder)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as app:
        try:
            assert app.stdout
            yield re.findall(r"http://\S+", app.stdout.readline())[0], app.pid
        finally:
            app.terminate()


@contextmanager
def browsing(touch: bool = False, firefox: bool = False) -> Iterator[Page]:
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as saved:
        if firefox:
            browser = playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=shutil.which("firefox-esr"),
                downloads_path=saved,
                firefox_user_prefs={"browser.download.folderList": 2, "browser.download.dir": saved},
            )
        else:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        if touch:
            page = browser.new_page(viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
        else:
            page = browser.new_page(viewport={"width": 1280, "height": 760})
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: print("Script error:", error.message))
        yield page


def walk(folder: Path, touch: bool, firefox: bool, pictures: Path | None) -> None:
    """A live game and a rematch; an uploaded game, named and corrected, and its sheet; all of them after a restart."""
    with browsing(touch, firefox) as page:

        def press(name: str, role: str = "button", within: str = "body") -> None:
            control = page.locator(within).get_by_role(role, name=re.compile(f"^{name}")).first  # type: ignore[arg-type]
            (Locator.tap if touch else Locator.click)(control)

        def passed(step: str) -> None:
            print(step)
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            if pictures:
                page.screenshot(path=pictures / f"{step.replace(' ', '-')}.png")

        with running(folder) as (url, _):
            page.goto(url)
            _play(page, press, passed, touch)
            _open_a_video(page, press, passed)
        with running(folder) as (url, _):
            page.goto(url)
            expect(page.locator("#games li")).to_have_count(3)
            passed("home after a restart")
            press("League", "link")
            expect(page.locator(".totals")).to_contain_text("1 game")  # Those played on the sample do not count.
            expect(page.locator("table").first).to_contain_text("Ana")
            passed("league")


def _play(page: Page, press: Callable[..., None], passed: Callable[[str], None], touch: bool) -> None:
    expect(page.locator(".blank")).to_be_visible()
    passed("first home")
    press("Play")
    expect(page.locator(".sources")).to_be_visible()
    passed("no camera")
    press("The sample game")
    expect(page.locator(".findings .found")).to_have_count(5)
    press("Add a player")
    for index, (name, (x, y)) in enumerate(SEATS.items()):
        page.get_by_role("textbox", name="Name").nth(index).fill(name)
        if page.locator(".seating").count():  # A hand in the video may have taken the seat first.
            _seat(page, index, x, y, touch)
    passed("set-up")
    press("Start")
    expect(page.locator(".verdict")).to_be_visible()
    passed("verdict")
    expect(page.locator(".ending")).to_be_visible()
    passed("end")
    _save_a_sheet(page, press, passed, "live")
    press("Rematch")
    expect(page.locator(".verdict")).to_be_visible()
    press("Menu")
    press("End the game")
    expect(page.locator(".ending")).to_be_visible()
    press("Home", "link")
    expect(page.locator("#games li")).to_have_count(2)


def _seat(page: Page, index: int, x: float, y: float, touch: bool) -> None:
    view = page.locator(".view")
    box = view.bounding_box()
    assert box
    (Locator.tap if touch else Locator.click)(view, position={"x": x * box["width"], "y": y * box["height"]})


def _open_a_video(page: Page, press: Callable[..., None], passed: Callable[[str], None]) -> None:
    press("Open a video")
    page.locator("input[type=file]").set_input_files(FILMED)
    expect(page.locator(".chosen .good")).to_be_visible()
    passed("open a video")
    press("Judge")
    expect(page.locator("#activity progress[value]")).to_be_visible()
    passed("judging")
    expect(page.locator("#list a").first).to_be_visible()
    press("Nobody", within=".winners")
    expect(page.locator("#round .badge")).to_have_text("Corrected")
    press("Name the players")
    page.locator(".arm img").first.wait_for()
    fields = page.locator(".naming li input").all()
    for field, name in zip(fields, cycle(SEATS), strict=False):
        field.fill(name)
    page.wait_for_function("() => [...document.images].every((image) => image.complete)")
    passed("naming")
    press("Save", within=".naming")
    expect(page.locator("#scores")).to_contain_text("Ana")
    expect(page.locator("#list [aria-label=Corrected]")).to_have_count(1)
    passed("review")
    _save_a_sheet(page, press, passed, "review")
    press("Home", "link")


def _save_a_sheet(page: Page, press: Callable[..., None], passed: Callable[[str], None], where: str) -> None:
    press("Share")
    press("Make it")
    with page.expect_download() as saving:
        press("Save the sheet", "link")
    [saved] = saving.value.path().parent.iterdir()  # Firefox gives it another name than Playwright expects.
    assert saved.read_bytes().startswith(b"\x89PNG")
    saved.unlink()
    passed(f"sheet from {where}")
    press("Dismiss")


def upload(folder: Path, gigabytes: float) -> None:
    """The sample, padded to that size with a box that players pass over; then one too large, and one that is no video.

    The files are sparse. To see a full disk, point TMPDIR at a small one.
    """
    padding = int(gigabytes * 1e9)
    padded = SAMPLE.read_bytes() + (1).to_bytes(4) + b"free" + padding.to_bytes(8)
    files = [("long.mp4", padded, len(padded) - 16 + padding), ("huge.mp4", padded, MAX_BYTES + 10**9)]
    with running(folder) as (url, pid), browsing() as page:
        page.goto(url)
        page.get_by_role("button", name="Open a video").click()
        print(f"The app's peak memory is {_peak_mb(pid)} MB.")
        for name, head, size in [*files, ("archive.mp4", b"PK\3\4", 10**7)]:
            with (folder / name).open("wb") as file:
                file.write(head)
                file.truncate(size)
            began, row = time.monotonic(), page.locator(".chosen > div", has_text=name)
            page.locator("input[type=file]").set_input_files(folder / name)
            row.locator(".good, .doubt").wait_for(timeout=PATIENCE_MS * (1 + gigabytes))
            kept = sum(path.stat().st_size for path in folder.glob("referee/videos/*/*"))
            print(f"After {time.monotonic() - began:.1f} s: {' '.join(row.inner_text().split())}")
            print(f"    {kept / 1e9:.2f} GB are kept, and the peak memory is {_peak_mb(pid)} MB.")


def _peak_mb(pid: int) -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1000


def library(folder: Path, games: int) -> None:
    """Whole games of 60 rounds, with a view of the table for each second, as the camera writes them."""
    chance, names, kept = random.Random(0), ("Ana", "Ben", "Chloé", "Dan"), folder / "referee" / "games"
    seen = ViewEvidence(px_per_mm=1.3, figures={"ghost": [561, 205], "book": [545, 303]}, hands=[], card=None)
    events: list[Event] = [View(second, seen) for second in range(600)]
    for index, card in enumerate(chance.sample(ALL_CARDS, 60)):
        events += [Flip(10 * index + 1, card), Grab(10 * index + 2.5, chance.choice(names), card.answer)]
    kept.mkdir(parents=True)
    write_record(first := folder / "game.jsonl", replace(Record(Settings(names)), events=events))
    for day in range(games):
        shutil.copy(first, kept / f"live-{datetime.now() - timedelta(day):%Y-%m-%d-%H%M}.jsonl")
    with browsing() as page:
        for start in ("first", "second"):
            with running(folder) as (url, _):
                page.goto(url)
                print(f"Home, at the {start} start: {_shown_after(page, '#games li', ''):.2f} s.")
                page.goto(url.replace("/?", "/league/?"))
                print(f"The league: {_shown_after(page, '.plot', ''):.2f} s.")
                print(f"With every game counted: {_shown_after(page, '.totals', f'{games} games'):.2f} s.")


def _shown_after(page: Page, selector: str, words: str) -> float:
    """Seconds from asking for the page, by its own clock. A locator would look only twice a second."""
    shown = "([selector, words]) => document.querySelector(selector)?.textContent.includes(words) && performance.now()"
    return float(page.wait_for_function(shown, arg=[selector, words]).json_value()) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", choices=["walk", "upload", "library"])
    parser.add_argument("--touch", action="store_true")
    parser.add_argument("--firefox", action="store_true")
    parser.add_argument("--pictures", type=Path)
    parser.add_argument("--gigabytes", type=float, default=2)
    parser.add_argument("--games", type=int, default=500)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        match asked.trial:
            case "walk":
                walk(Path(name), asked.touch, asked.firefox, asked.pictures)
            case "upload":
                upload(Path(name), asked.gigabytes)
            case "library":
                library(Path(name), asked.games)


if __name__ == "__main__":
    main()
