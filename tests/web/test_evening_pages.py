"""Carrying on, answering, ending and sharing in a real Chromium: what a page says is what is recorded."""

import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from referee.app.sharing import exports
from referee.languages import catalogue
from referee.live.setup.profile import remembered_table
from referee.live.setup.table_check import TableCheck
from referee.media.devices.capture import Playback
from referee.record import read_record
from referee.rules import Cause, Figure, Flip, Grab, Reason, View
from tests.app.harness import running_app, save_game
from tests.live.rig import BOLD, BOTTLE, GAME, PATIENCE_S, plan, rigged, wait_for
from tests.media.clips import SIZE, write_clip
from tests.web.browsing import LAPTOP, PHONE, visiting
from tests.web.games import TIMES, correct, fetch, get, page_at, serving, write_game
from tests.web.test_live_page import press, sees

UNSURE = [replace(event, doubt="Whose hand?") if isinstance(event, Grab) else event for event in GAME]
STOOD = dict(zip(Figure, [(48, 12), (67, 26), (60, 48), (36, 48), (29, 26)], strict=True))


@pytest.fixture
def page(browser):
    with visiting(browser, **LAPTOP) as opened:
        yield opened


@pytest.fixture
def table(monkeypatch):
    """Set-up sees the figures as they `STOOD`, or upside down once they are `turned`."""
    table = SimpleNamespace(turned=False)

    def state(_):
        places = {figure: [x / SIZE[0], y / SIZE[1]] for figure, (x, y) in STOOD.items()}
        figures = {figure: [1 - x, 1 - y] for figure, (x, y) in places.items()} if table.turned else places
        return {"figures": figures, "advice": [], "causes": [], "hand": None}

    monkeypatch.setattr(TableCheck, "feed", lambda *_: None)
    monkeypatch.setattr(TableCheck, "state", state)
    return table


def start(app, page, seconds, **rules):
    app.plug_in()
    fetch(app.url, "/play/api/start", plan(**rules).form())
    app.run_to(seconds)
    page.goto(page_at(app.url, "play/"))


def test_the_camera_is_changed_in_a_game_and_a_turned_view_turns_the_seats(page, table):
    seen = View(0.5, {"px_per_mm": 1.0, "figures": STOOD, "hands": [], "card": None})
    with running_app([seen, *GAME[:2]]) as app:
        start(app, page, 3)
        press(page, "Menu")
        press(page, "Change camera or seats")
        expect(page.locator(".seat")).to_have_text(["6 o'clock", "12 o'clock", "3 o'clock"])
        app.plug_in()
        table.turned = True
        app.run_to(4)
        page.get_by_role("button", name="Carry on the game").click()
        expect(page.locator("#notice")).to_contain_text("The picture has turned")
        expect(page.locator(".seat")).to_have_text(["12 o'clock", "6 o'clock", "9 o'clock"])
        page.wait_for_timeout(500)  # Any sooner, the same spot would make a double tap.
        page.get_by_role("button", name="Carry on the game").click()
        sees(page, "Ben", 0, 1, 0)
        match, turned = app.session.match, {"Ana": 12, "Ben": 6, BOLD: 9}
        assert match.plan.seats == read_record(match.scorebook.path).seats == remembered_table().players == turned


def test_seats_are_swapped_by_keyboard_and_carry_on_uses_them(page, table):
    save_game("live-2020-03-01-2000", GAME[:2])
    with running_app([]) as app:
        app.plug_in()
        page.goto(page_at(app.url, "play/"))
        page.get_by_role("button", name="Carry on the game").click()
        expect(page.locator("#notice")).to_contain_text("Check their seats")
        page.locator(".seat").first.focus()
        for key in ("Enter", "Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator(".seat")).to_have_text(["3 o'clock", "12 o'clock", "6 o'clock"])
        page.get_by_role("button", name="Carry on the game").press("Enter")
        sees(page, "In play", 0, 0, 0)
        assert app.session.match.plan.seats == {"Ana": 3, "Ben": 12, BOLD: 6}


def test_set_up_is_not_ready_over_a_frozen_picture_and_remembers_the_rules(page, table):
    with running_app([]) as app:
        app.plug_in()
        chosen = plan(deck_size=30, one_try=True, exempt={"Ben"}, starting_scores={"Ana": 2})
        fetch(app.url, "/play/api/start", chosen.form())
    with running_app([]) as app:
        form = app.state["setup"]["form"]
        assert [form[rule] for rule in ("deck_size", "one_try", "exempt", "starting_scores")] == [30, True, ["Ben"], {}]
        app.plug_in()
        page.goto(page_at(app.url, "play/"))
        expect(page.locator(".findings")).to_contain_text("The table is ready.")
        app.camera.lost = "It is unplugged."
        expect(page.locator(".findings [role=status]")).to_have_text("No picture is coming from the camera.")
        expect(page.get_by_role("button", name="Start", exact=True)).to_be_disabled()


def test_a_new_question_is_deaf_at_first_and_an_answer_is_told_with_undo(browser, tmp_path):
    small = PHONE | {"viewport": {"width": 360, "height": 640}}
    with rigged(tmp_path / "live.jsonl", UNSURE) as rig, visiting(browser, **small) as page:
        rig.run_to(9)
        page.clock.install()
        page.goto(rig.url)
        for control in (page.locator("#standings ul"), page.locator(".ask")):
            expect(control).to_be_in_viewport(ratio=1)
        page.clock.pause_at(page.evaluate("Date.now() / 1000 + 1"))
        correct(rig.url, {"type": "confirm", "at": 7})  # Somebody else is quicker.
        expect(page.locator(".ask b")).to_have_text("Who won round 2?")
        page.locator(".ask").get_by_role("button", name="Ben").tap(force=True)
        assert [question["at"] for question in rig.state["questions"]] == [1, 4]
        page.clock.run_for(1000)
        press(page, "Nobody", within=".ask")
        expect(page.locator("#notice")).to_contain_text("Round 2: The card goes under the pile.")
        press(page, "Undo", within="#notice")
        expect(page.locator(".ask b")).to_have_text("Who won round 2?")
        assert rig.state["game"]["rounds"][1]["corrections"] == []


def test_a_game_that_is_ended_in_mid_round_is_the_same_everywhere(page):
    with running_app([*GAME[:2], Flip(4.0, BOTTLE), Grab(5.0, "Ben", Figure.BOOK)]) as app:
        start(app, page, 6)
        fetch(app.url, "/play/api/end", {})
        sees(page, "Ben leads", 0, 1, 0)
        page.get_by_role("link", name="Review the game").click()
        expect(page.locator("#list a")).to_have_count(1)
        for put_away in (False, True):
            put_away and app.post("play")
            [game] = app.get("games")["games"]
            assert (game["leaders"], game["rounds"], game["resumable"]) == (["Ben"], 1, put_away)
        fetch(app.url, "/play/api/continue", {"id": game["id"]})
        assert app.state["in_play"]["number"] == len(get(app.url, f"/games/{game['id']}/api/game")["rounds"]) == 2


def test_a_paused_file_waits_is_no_real_table_and_its_end_leads_on(page, tmp_path):
    film = Playback(write_clip(tmp_path / "game.mp4", 20, rate=10), 30)
    film.warnings.append("The video breaks off.")
    script = [replace(event, at=event.at / 2) for event in GAME[:2]]
    with rigged(tmp_path / "live.jsonl", script, camera=film, begin="setup") as rig:
        rig.session.states.after("")  # A file that nobody watches would end the command.
        page.goto(rig.url)
        rig.session.do(lambda: (rig.session.start_from(plan().form()), rig.session.pause()))
        expect(page.locator("#stage h2")).to_have_text("Paused")
        assert (rig.state["phase"], film.latest) == ("paused", None)
        press(page, "Play on")
        expect(page.locator("#problems")).to_contain_text(f'referee review "{tmp_path / "live.jsonl"}"')
        expect(page.get_by_role("link", name="Download CSV")).to_have_count(0)
    assert (remembered_table().players, read_record(tmp_path / "live.jsonl").warnings) == ({}, tuple(film.warnings))


def test_an_open_dialog_replaces_a_sheet_that_a_correction_has_outdated(page, url):
    page.goto(f"{url}#at={TIMES[10]}&dispute")
    link = page.get_by_role("link", name="Save the sheet")
    outdated = link.get_attribute("href")
    correct(url, {"type": "set_winner", "at": TIMES[10], "player": BOLD})
    expect(link).not_to_have_attribute("href", outdated)
    assert [fetch(url, f"/{href}")[0] for href in (outdated, link.get_attribute("href"))] == [400, 200]


def test_a_share_that_is_finished_after_a_rematch_is_offered(page, monkeypatch):
    go_on = threading.Event()
    monkeypatch.setattr(exports, "_make", lambda *given: go_on.wait(PATIENCE_S) and (given[3] / "a.mp4").touch())
    with running_app() as app:
        start(app, page, 9, deck_size=3)
        press(page, "Share")
        page.locator(".offer.replay button").click()
        expect(page.locator("dialog progress")).to_be_attached()
        page.keyboard.press("Escape")
        press(page, "Rematch")
        sees(page, "Ana flips first", 0, 0, 0)
        go_on.set()
        press(page, "Share", within="#notice")
        assert page.request.get(page.locator("dialog .saves a").evaluate("link => link.href")).ok


def test_a_game_is_left_out_and_dated_on_its_page(page):
    save_game("friday")
    with running_app() as app:
        page.goto(page_at(app.url, "games/friday/"))
        press(page, "Date and league")
        page.get_by_label("Played on").fill("2019-12-24T18:00")
        page.get_by_label("Count this game in the league").uncheck()
        press(page, "Save")
        expect(page.locator("p.entry")).to_contain_text("Not in the league. It was left out.")
        page.get_by_role("link", name="Home").click()
        expect(page.locator("#games li")).to_contain_text(["Dec 24, 2019"])
        expect(page.locator("#games .badge.void")).to_have_text("Not in the league")


def test_french_elides_keeps_its_spaces_and_calls_undo_annuler(browser, url):
    alike = Reason(Cause.VOICES_ALIKE, player="Élise", other_player="Ben")
    assert catalogue("fr").reason(alike).startswith("Les voix d\u2019Élise et de Ben")
    with visiting(browser, locale="fr") as page:
        page.goto(url)
        said = page.evaluate("""async () => {
          const { causeText, say } = await import("/static/common/i18n.js");
          const alike = { cause: "voices_alike", details: { player: "Élise", other_player: "Ben" } };
          return [say("seat_taken", { player: "Ana" }), say("who_won", { number: 2 }), say("undo"), causeText(alike)];
        }""")
    assert said[:3] == ["C\u2019est la place d\u2019Ana.", "Qui a gagné la manche 2\u00a0?", "Annuler"]
    assert said[3] == catalogue("fr").reason(alike)


def test_sound_is_first_played_within_the_tap_as_ios_demands(page, tmp_path):
    page.add_init_script("""
      addEventListener("click", () => { window.tapping = true }, true);
      addEventListener("click", () => { window.tapping = false });
      const { play } = HTMLMediaElement.prototype;
      HTMLMediaElement.prototype.play = function () { window.firstInTap ??= tapping; return play.call(this) };
    """)
    with serving(record := write_game(tmp_path, sound=3), record.with_suffix(".mp4")) as url:
        page.goto(url)
        press(page, "Play")
        assert wait_for(lambda: page.evaluate("window.firstInTap !== undefined")) and page.evaluate("firstInTap")
