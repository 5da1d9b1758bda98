"""Naming, sharing and the league, by touch on the smallest phone, in a real Chromium."""

from datetime import datetime, timedelta

from playwright.sync_api import expect

from referee.app.review.game import ReviewedGame
from referee.app.review.players import Change, rename
from referee.errors import Notice
from referee.record import write_record
from referee.storage import games_folder
from referee.web.routes.home import league_routes
from referee.web.routes.review import review_routes
from referee.web.server import Server
from tests.record.test_league import won_by
from tests.web.browsing import PHONE, visiting
from tests.web.games import BOLD, FORMULA, page_at

SMALLEST = PHONE | {"viewport": {"width": 320, "height": 568}}
FITS = "[document.documentElement, ...document.querySelectorAll('dialog')].every((e) => e.scrollWidth <= e.clientWidth)"


def test_players_are_named_and_a_sheet_is_saved(browser, url):
    with visiting(browser, **SMALLEST) as page:
        page.goto(url)
        page.get_by_role("button", name="Players").tap()
        for name in (BOLD, FORMULA):
            page.get_by_placeholder(name).fill("Ben")
        expect(page.get_by_text("The 2 called Ben become one player")).to_be_visible()
        assert page.evaluate(FITS)
        page.get_by_role("button", name="Save").tap()
        expect(page.locator("#scores li")).to_have_text(["Ana1", "Ben2"])

        page.get_by_role("button", name="Share", exact=True).tap()
        page.get_by_label("Round", exact=True).select_option(label="Round 3 · Ben")
        page.get_by_role("button", name="Français").tap()
        page.get_by_role("region", name="Photo finish").get_by_role("button").tap()
        with page.expect_download() as saving:
            page.get_by_role("link", name="Save the sheet").tap()
        assert (saving.value.suggested_filename, saving.value.path().read_bytes()[1:4]) == ("manche-3.png", b"PNG")
        assert page.evaluate(FITS)


def test_seats_and_warnings_are_said_in_the_language_of_the_page(browser, record):
    rename(record, [Change("Ana", "6 o'clock")])
    warnings = [Notice("a.mp4 breaks off.", cause="video_damaged", name="a.mp4"), "Something else."]
    with Server(0) as server, server.in_background(), visiting(browser, locale="de") as page:
        server.routes = review_routes(ReviewedGame(record), None, warnings)
        page.goto(server.url)
        expect(page.locator("#scores li").first).to_have_text("6 Uhr1")
        expect(page.locator("#warnings p")).to_contain_text(["a.mp4 ist beschädigt", "Something else."])


def test_the_league_ranks_plots_and_leads_home(browser):
    long, now = "Maximiliane-Alexandrina", datetime.now()
    games_folder().mkdir(parents=True)
    for days, players in enumerate([(BOLD, long), ("6 o'clock", long), *[(long, BOLD)] * 2]):
        write_record(games_folder() / f"{days}.jsonl", won_by(*players, date=now - timedelta(20 * days)))
    with Server(0) as server, server.in_background(), visiting(browser, **SMALLEST, locale="de") as page:
        server.routes = league_routes()
        page.goto(page_at(server.url, "league/"))
        wins = page.locator("table").first.locator("tbody tr")
        expect(wins).to_have_text([f"{long}242", f"{BOLD}131"])
        expect(page.get_by_text("Von der Form getäuscht4")).to_be_visible()
        assert (page.locator(".plot polyline").count(), page.evaluate(FITS)) == (4, True)
        wins.first.get_by_role("button").tap()
        assert page.locator(".plot polyline").count() == 2
        page.get_by_role("button", name="30 Tage").tap()
        expect(wins).to_have_text([f"{BOLD}111", f"{long}020"])
        links = [link.get_attribute("href") for link in page.get_by_role("link").all()]
        assert links == ["/", "/games/1/", "api/attempts.csv?span=month"]
        with page.expect_download() as saving:
            page.get_by_role("link").last.tap()
        assert saving.value.path().read_text(encoding="utf-8-sig").startswith("game,date,round,")
