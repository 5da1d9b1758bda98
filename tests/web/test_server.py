import errno
import json

import pytest

from referee.errors import InputError
from referee.record import read_record
from referee.web import server
from referee.web.playback import overlays
from referee.web.routing import MOUNT, Reply
from referee.web.server import Server
from tests.cli.running import raising
from tests.web.games import BOLD, EVENTS, FORMULA, TIMES, card, correct, fetch, get, serving, write_game

VOID = {"type": "void", "at": TIMES[10]}


def test_it_listens_on_loopback_and_names_a_port_in_use():
    with Server(0) as first:
        assert first.socket.getsockname()[0] == "127.0.0.1"
        with pytest.raises(InputError, match=r"is in use.*--port"):
            Server(first.port)


def test_it_takes_another_port_if_its_usual_one_is_busy(monkeypatch):
    with Server(0) as first:
        monkeypatch.setattr(server, "HTTP_PORT", first.port)
        with Server() as second:
            assert second.url != first.url


@pytest.mark.parametrize(
    "path", ["/game.jsonl", "/game.mp4", "/static/", "/static/../server.py", "/static/%2e%2e/server.py"]
)
def test_no_address_leads_to_a_file(url, path):
    assert fetch(url, path)[0] == 404


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
    ],
)
def test_strangers_neither_read_nor_change(url, record, headers):
    before = record.read_bytes()
    assert fetch(url, "/api/game", **headers)[0] == 403
    assert correct(url, VOID, **headers)[0] == 403
    assert record.read_bytes() == before


def test_a_form_cannot_change_the_game(url):
    assert correct(url, VOID, Content_Type="text/plain")[0] == 403


def test_a_link_from_elsewhere_opens_a_page_that_is_kept_to_itself(url):
    status, _, headers = fetch(url, "/", Sec_Fetch_Site="cross-site", Host="localhost:9000")
    assert status == 200
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert fetch(url, "/", Host="other.example")[0] == 403


def test_a_correction_is_appended_and_the_camera_call_stays(url, record):
    before = record.read_text()
    line = {"type": "set_winner", "at": TIMES[10], "player": BOLD}
    status, game = correct(url, line, Origin=url.partition("/?")[0])
    assert (status, game["scores"]) == (200, {"Ana": 0, BOLD: 2, FORMULA: 1})
    assert game["rounds"][0]["camera_call"]["winner"] == "Ana"
    assert record.read_text() == before + json.dumps(line) + "\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"type": "set_winner", "at": TIMES[10], "player": "Zoe"}, "not a player"),
        ({"type": "set_card", "at": TIMES[10], "card": card("red ghost", "red book")}, "No card shows"),
        ({"type": "void", "at": 99}, "no card was flipped"),
        ({"type": "undo", "at": TIMES[10]}, "no correction to undo"),
        ({"type": "add_round", "at": TIMES[10] + 0.05}, "already"),
        ({"type": "add_round", "at": -1}, "not a time"),
        ({"type": "add_round", "at": "1:99"}, "not a time"),
        ({"type": "add_round", "at": "1:23"}, "earlier time"),
        ({"type": "removal", "at": 1}, "Only corrections"),
    ],
)
def test_a_bad_correction_is_explained_and_not_written(url, record, line, message):
    before = record.read_bytes()
    status, answer = correct(url, line)
    assert status == 400
    assert message in answer["error"]
    assert record.read_bytes() == before


@pytest.mark.parametrize(
    "line",
    [
        {"type": "set_winner", "player": "Ana"},
        {"type": "set_faults", "players": []},
        {"type": "set_card", "card": EVENTS[0]["card"]},
    ],
)
def test_a_correction_that_changes_nothing_is_not_written(url, record, line):
    before = record.read_bytes()
    assert correct(url, line | {"at": TIMES[10]}) == (200, get(url))
    assert record.read_bytes() == before


def test_a_missed_rounds_time_is_read_as_the_commands_read_it(record):
    with serving(record) as url:
        assert correct(url, {"type": "add_round", "at": "1:23"})[1]["rounds"][-1]["revealed_at"] == 83


def test_malformed_requests_get_an_answer(url):
    for body in (b"", b"{", b"[]", b"\xff", b"[" * 5000, b"{}"):
        assert fetch(url, "/api/corrections", body)[0] == 400
    assert fetch(url, "/api/corrections", b"", Content_Length="99999999")[0] == 400
    for query in (
        "frames",
        "frames?number=x",
        "frames?number=-1",
        "frames?number=nan",
        "frames?number=inf",
        "report.zip?at=99",
    ):
        assert fetch(url, f"/api/{query}")[0] == 400


def test_a_page_that_is_out_of_date_changes_nothing(url):
    revision = get(url)["revision"]
    assert correct(url, VOID, revision)[0] == 200
    assert "changed elsewhere" in correct(url, {"type": "undo", "at": TIMES[10]}, revision)[1]["error"]


def test_a_page_of_the_game_that_was_overwritten_changes_nothing(url, record):
    revision = get(url)["revision"]
    record.write_text(record.read_text().replace("Ana", "Chloe"))
    assert "changed elsewhere" in correct(url, VOID, revision)[1]["error"]


def test_two_reviews_of_one_record_see_each_other(url, record):
    with serving(record) as other:
        correct(url, VOID)
        correct(other, {"type": "void", "at": TIMES[50]})
        assert len(correct(url, {"type": "void", "at": TIMES[100]})[1]["voided"]) == 3


def test_a_torn_record_takes_corrections(record):
    record.write_text(record.read_text() + '{"type": "gra')
    with serving(record) as url:
        assert correct(url, VOID)[0] == 200
    assert read_record(record).warnings == ()


def test_evidence_of_another_form_is_not_drawn(tmp_path):
    odd = [{}, {"px_per_mm": "2"}, {"px_per_mm": 2, "figures": []}, {"px_per_mm": 2, "hands": [["Ana", 1]]}]
    record = read_record(write_game(tmp_path, [{"type": "view", "at": 1, "evidence": evidence} for evidence in odd]))
    assert overlays(record.events) == {"views": [], "cards": [], "grabs": []}


def test_routes_below_a_path_streamed_bodies_and_faults(caplog):
    async def count(request):
        return Reply.json(sum([len(chunk) async for chunk in request.stream()]))

    with Server(0) as running, running.in_background():
        running.routes = {
            (MOUNT, "/games/{name}"): lambda found: {("GET", "/api/name"): lambda _: Reply.json(found["name"])},
            ("POST", "/api/bytes"): count,
            ("GET", "/api/fault"): lambda _: 1 / 0,
        }
        assert get(running.url, "/games/a%20b/api/name") == "a b"
        assert fetch(running.url, "/games/a/api/name", Sec_Fetch_Site="cross-site")[0] == 403
        assert fetch(running.url, "/api/bytes", bytes(99_999), Content_Type="application/octet-stream")[1] == b"99999"
        assert fetch(running.url, "/api/bytes", b"x", Content_Type="text/plain")[0] == 403
        assert "terminal" in get(running.url, "/api/fault")["error"]
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize(
    ("error", "told"), [(MemoryError(), "ran out of memory"), (OSError(errno.EMFILE, "No more"), "Too many files")]
)
def test_the_systems_refusal_is_told_and_is_no_fault(caplog, error, told):
    with Server(0) as running, running.in_background():
        running.routes = {("GET", "/api/game"): raising(error)}
        assert told in get(running.url)["error"]
    assert "Traceback" not in caplog.text
