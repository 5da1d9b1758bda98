"""Who gets in, what each link may do, and what stalled clients can cost."""

import json
import socket
from contextlib import ExitStack, suppress
from http.cookiejar import CookieJar
from urllib.parse import urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from referee.web import access
from referee.web import routing as routes
from referee.web.phones.camera import tls_context
from referee.web.phones.viewers import invite
from referee.web.server import Server
from tests.app.harness import running_app, save_game
from tests.live.rig import PATIENCE_S, plan, wait_for
from tests.web.browsing import PHONE, visiting
from tests.web.games import cookie_of, fetch, get, page_at, serving


@pytest.fixture
def app():
    save_game("friday")
    with running_app() as running:
        running.plug_in()
        fetch(running.url, "/play/api/start", plan().form())
        running.run_to(9)
        yield running


def test_the_laptops_pages_need_the_token_too(app):
    for path in ("/", "/static/common/api.js", "/play/api/picture", "/play/api/about", "/api/games", "/games/friday/"):
        assert fetch(app.url, path, Cookie="")[0] == 403
    assert fetch(app.url, "/api/games/remove", {"id": "friday"}, Cookie="")[0] == 403
    assert fetch(app.url, "/api/games", Cookie=cookie_of(app.url)[:-1])[0] == 403
    assert app.get("games")["total"] == 1


def test_a_client_that_keeps_its_cookies_may_call_two_servers_of_one_computer(record):
    client = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
    with serving(record) as first, serving(record) as second:
        for link in (first, second):
            client.open(link).close()
        for link in (first, second):
            assert json.load(client.open(f"{link.partition('?')[0]}api/game"))["rounds"]


def test_the_first_code_only_watches_the_second_corrects_and_only_the_laptop_removes(app):
    watcher = app.post("phones")["url"]
    assert (app.guests.editor_url, get(app.url, "/play/api/about")["phones"]) == (None, watcher)
    editor = app.post("phones", edit=True)["url"]
    void = {"correction": {"type": "void", "at": 1}, "revision": get(watcher, "/games/friday/api/game")["revision"]}
    changes = {
        "/games/friday/api/corrections": void,
        "/api/upload/begin": {"name": "a.mp4", "size": 1},
        "/play/api/end": {},
    }
    assert [fetch(watcher, path, body)[0] for path, body in changes.items()] == [403] * 3
    assert app.state["phase"] == "play"
    assert [fetch(editor, path, body)[0] for path, body in changes.items()] == [200] * 3
    for link in (watcher, editor):
        assert [fetch(link, f"/api/{kind}/remove", {"id": "friday"})[0] for kind in ("games", "videos")] == [404] * 2


def test_a_phone_is_offered_only_what_its_code_allows(browser, app):
    with visiting(browser) as laptop, visiting(browser, **PHONE) as phone:
        laptop.goto(app.url)
        laptop.get_by_role("button", name="Use a phone").click()
        phone.goto(page_at(laptop.locator(".qr img").get_attribute("alt"), "play/"))
        expect(phone.locator("#standings b")).to_have_text(["2", "0", "1"])
        expect(phone.locator("button")).to_have_text(["Challenge", "Menu"])
        phone.get_by_role("link", name="Home").tap()
        phone.locator("#games a").tap()
        expect(phone.locator("#round .ruling")).to_be_visible()
        expect(phone.locator(".winners, .actions button")).to_have_count(0)

        laptop.get_by_role("button", name="Correct too").click()
        expect(laptop.locator(".qr")).to_contain_text("Only this computer can remove")
        phone.goto(laptop.locator(".qr img").get_attribute("alt"))
        expect(phone.get_by_role("button", name="Open a video")).to_be_visible()
        expect(phone.get_by_role("button", name="Remove this game")).to_have_count(0)


def stall(stack, url, sent):
    client = stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(url).port), PATIENCE_S))
    client.sendall(sent.encode())
    return client


def is_open(client):
    client.setblocking(False)
    with suppress(ConnectionError):
        try:
            return bool(client.recv(1))
        except BlockingIOError:
            return True
    return False


@pytest.mark.parametrize("tls", [False, True])
def test_half_sent_requests_are_limited_and_time_out(tls, monkeypatch, caplog):
    server = Server(0, invite("127.0.0.1"), tls_context("127.0.0.1") if tls else None)
    with server, server.in_background(), ExitStack() as stack:
        clients = [stall(stack, server.url, "" if tls else "GET / HTTP/1.1\r\n") for _ in range(200)]
        wait_for(lambda: sum(map(is_open, clients)) <= access.MAX_ANONYMOUS)
        assert tls or get(server.url, "/api/access") == {"edit": True}
        monkeypatch.setattr(access, "ANONYMOUS_S", 0)
        wait_for(lambda: not any(map(is_open, clients)))
    assert "Traceback" not in caplog.text


def test_a_part_is_refused_unread_without_a_ticket_and_times_out_with_one(app, monkeypatch):
    def status(ticket):
        head = (
            f"POST /api/upload/part?ticket={ticket}&offset=0 HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            f"Cookie: {cookie_of(app.url)}\r\nContent-Type: application/octet-stream\r\nContent-Length: 999\r\n\r\nx"
        )
        with ExitStack() as stack:
            return stall(stack, app.url, head).recv(12)[-3:]

    assert status("none") == b"400"
    ticket = app.post("upload/begin", name="a.mp4", size=999)["ticket"]
    monkeypatch.setattr(routes, "STALLED_S", 0.05)
    assert status(ticket) == b"408"


def test_the_server_does_not_use_the_default_event_loop_of_windows(record, monkeypatch):
    monkeypatch.setattr("uvicorn.loops.asyncio.asyncio_loop_factory", lambda **_: pytest.fail)
    with serving(record) as url:
        assert get(url)["rounds"]
