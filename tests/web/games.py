"""A typed game on a variable-rate clip whose pictures say which frame they are, and a server for it."""

import json
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from itertools import accumulate, cycle, islice
from urllib.parse import urlsplit

from referee.app.review.game import ReviewedGame
from referee.media import Video
from referee.web.playback import ChunkedVideo
from referee.web.routes.review import review_routes
from referee.web.server import Server
from tests.media.clips import write_clip

BOLD, FORMULA = "<b>x</b>", "=1+1"
# Uneven gaps, and one of 1.3 s that leaves whole reels empty.
GAPS_MS = [33, 17, 90, 8, 50, 120, 33, 41]
TIMES = [ms / 1000 for ms in accumulate([0, *islice(cycle(GAPS_MS), 119), 1300, *islice(cycle(GAPS_MS), 39)])]


def card(*items):
    return [dict(zip(("colour", "shape"), item.split(), strict=True)) for item in items]


HEADER = {"type": "game", "players": ["Ana", BOLD, FORMULA], "video": "game.mp4"}
EVENTS = [
    {"type": "card", "at": TIMES[10], "card": card("grey mouse", "red book")},
    {"type": "grab", "at": TIMES[30], "player": "Ana", "figure": "mouse", "evidence": {"place": [30, 30]}},
    {
        "type": "view",
        "at": TIMES[30],
        "evidence": {"px_per_mm": 0.2, "figures": {"ghost": [60, 20]}, "hands": [[BOLD, 50, 40]], "card": None},
    },
    {"type": "card", "at": TIMES[50], "card": card("blue ghost", "red mouse")},
    {"type": "grab", "at": TIMES[70], "player": BOLD, "figure": "bottle", "doubt": f"{BOLD} may have missed it"},
    {"type": "card", "at": TIMES[100], "card": card("white ghost", "red book")},
    {"type": "grab", "at": TIMES[110], "player": FORMULA, "figure": "ghost"},
]


def write_game(folder, events=EVENTS, **clip):
    write_clip(folder / "game.mp4", len(TIMES), times=TIMES, **clip)
    path = folder / "game.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in [HEADER, *events]))
    return path


@contextmanager
def serving(record, video=None):
    with ExitStack() as stack:
        server = stack.enter_context(Server(0))
        film = video and stack.enter_context(closing(ChunkedVideo(Video(video))))
        server.routes = review_routes(stack.enter_context(closing(ReviewedGame(record))), film)
        stack.enter_context(server.in_background())
        yield server.url


def cookie_of(url):
    address = urlsplit(url)
    return address.query.replace("token", f"token-{address.port}", 1)


def page_at(url, path):
    """The link to another page of that server."""
    return url.replace("/?", f"/{path}?")


def fetch(url, path, body=None, **headers):
    """The status, the body and the headers of the answer. A `body` is posted, as JSON unless it is bytes.

    The token in `url` is shown as its cookie, unless a `Cookie` is given.
    """
    headers = {"Cookie": cookie_of(url)} | headers
    if body is not None:
        headers = {"Content_Type": "application/json"} | headers
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read(), response.headers


def get(url, path="/api/game"):
    return json.loads(fetch(url, path)[1])


def correct(url, correction, revision=None, **headers):
    body = {"correction": correction, "revision": revision or get(url)["revision"]}
    status, answer, _ = fetch(url, "/api/corrections", body, **headers)
    return status, json.loads(answer)
