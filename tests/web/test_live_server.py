import json
from contextlib import contextmanager

import cv2
import numpy as np
import pytest
import segno

from referee.media import Frame
from referee.web.phones.viewers import invite
from referee.web.routes.live import scoreboard_routes
from referee.web.server import Server
from tests.live.rig import GAME, rigged, wait_for
from tests.live.streams import phone
from tests.media.clips import number_of, numbered
from tests.web.games import cookie_of, fetch, get


@contextmanager
def guests(rig):
    with Server(0, invite("127.0.0.1")) as server, server.in_background():
        server.routes = scoreboard_routes(rig.session, {})
        yield server


@pytest.fixture
def rig(tmp_path):
    with rigged(tmp_path / "live.jsonl", GAME) as running:
        running.run_to(3)
        yield running


def test_without_the_token_nothing_is_shown_or_changed(rig):
    with guests(rig) as server:
        for method, path in server.routes:
            for query, cookie in [("", ""), ("?token=", "token="), ("?token=%C3%A9", cookie_of(server.url)[:-1])]:
                status, body, headers = fetch(server.url, path + query, {} if method == "POST" else None, Cookie=cookie)
                assert (status, b"scan the QR code" in body, headers["Set-Cookie"]) == (403, True, None)
    assert rig.state["phase"] == "play"


def test_with_the_token_a_phone_follows_and_pauses_but_gets_no_picture_of_the_room(rig):
    with guests(rig) as server:
        assert len(server.invitation.token) >= 22
        cookie = fetch(server.url, f"/?token={server.invitation.token}")[2]["Set-Cookie"].split(";")[0]
        assert json.loads(fetch(server.url, "/api/live", Cookie=cookie)[1])["game"]["scores"]["Ben"] == 1
        assert fetch(server.url, "/api/pause", {}, Cookie=cookie, Origin="http://example.invalid")[0] == 403
        assert fetch(server.url, "/api/live", Cookie=cookie, Host="example.invalid")[0] == 403
        assert fetch(server.url, "/api/pause", {}, Cookie=cookie)[0] == 200
        assert [fetch(server.url, path, Cookie=cookie)[0] for path in ("/api/picture", "/api/clip?at=1")] == [404, 404]
    assert rig.state["phase"] == "paused"


def test_the_qr_code_holds_the_link(tmp_path):
    link = "http://127.0.0.1:8642/?token=abc"
    with rigged(tmp_path / "live.jsonl", GAME, phones=link) as rig:
        assert get(rig.url, "/api/about")["phones"] == link
        path = segno.make_qr(link).svg_inline().split('d="')[1].split('"')[0]
        assert path.encode() in fetch(rig.url, "/api/phones.svg")[1]


def test_the_slow_motion_is_the_deciding_seconds_of_a_round_that_is_over(rig):
    rig.run_to(5.3)

    def times(at):
        return [time for time, _ in json.loads(fetch(rig.url, f"/api/clip?at={at}")[1].split(b"\n")[0])]

    wait_for(lambda: times(1.0)[-1:] == [2.7])
    assert times(1.0)[0] == pytest.approx(1.3, abs=0.11)
    assert times(4.0) == []


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("/api/start", [], "A game has begun"),
        ("/api/continue", {}, "no unfinished game"),
        ("/api/camera", {"camera": "game.mp4"}, "not a stream's address"),
        ("/api/corrections", {"correction": {}}, "revision"),
    ],
)
def test_a_request_out_of_place_is_explained(rig, path, body, message):
    status, answer, _ = fetch(rig.url, path, body)
    assert (status, message in json.loads(answer)["error"]) == (400, True)


def test_set_up_can_change_to_a_phones_stream(tmp_path):
    with phone(numbered(5)) as app, rigged(tmp_path / "live.jsonl", GAME, begin="setup") as rig:
        assert fetch(rig.url, "/api/camera", {"camera": f"{app.url}/nothing"})[0] == 400
        assert fetch(rig.url, "/api/camera", {"camera": f"{app.url}/video"})[0] == 200
        assert rig.state["setup"]["camera"] == f"{app.url}/video"
        jpeg = wait_for(lambda: fetch(rig.url, "/api/picture")[1])
    assert number_of(Frame.from_picture(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))) == 5
