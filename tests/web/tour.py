"""What a client is told on a tour of the HTTP routes. Each release wrote its own routes.jsonl from `tour`."""

import io
import json
import wave
from zipfile import ZipFile

from tests.live.rig import GAME, rigged, wait_for
from tests.live.streams import phone
from tests.media.clips import numbered
from tests.web.games import TIMES, fetch, get, serving, write_game

#: Of these only the type is kept. They differ from run to run, or are words for people, which may be improved.
CHANGING = {"revision", "version", "record", "lag", "error", "text"}


def steady(value):
    if isinstance(value, dict):
        return {key: type(part).__name__ if key in CHANGING else steady(part) for key, part in value.items()}
    return list(map(steady, value)) if isinstance(value, list) else value


def frame_times(packed):
    return [time for time, _ in json.loads(packed.split(b"\n")[0])]


READERS = {
    "application/json": lambda content: steady(json.loads(content)),
    "application/octet-stream": frame_times,
    "application/zip": lambda content: ZipFile(io.BytesIO(content)).namelist(),
    "audio/wav": lambda content: list(wave.Wave_read(io.BytesIO(content)).getparams()[:3]),
    "text/csv": bytes.decode,
}


def ask(url, path, body=None):
    status, content, headers = fetch(url, path, body)
    kind = headers.get_content_type()
    answer = READERS[kind](content) if content and kind in READERS else None
    return {"asked": f"{'GET' if body is None else 'POST'} {path}", "status": status, "type": kind, "answer": answer}


def read(url, *paths):
    return [ask(url, path) for path in paths]


def correct(url, revision=None, **line):
    return ask(url, "/api/corrections", {"correction": line, "revision": revision or get(url)["revision"]})


def review(folder):
    record, flip = write_game(folder, sound=3), TIMES[10]
    with serving(record, record.with_suffix(".mp4")) as url:
        yield from read(url, "/", "/api/about", "/api/game", "/api/game.csv", "/api/cards", "/api/overlays", "/none")
        yield from read(url, "/api/reel?number=1", "/api/reel", "/api/sound?number=0", f"/api/shouts?at={flip}")
        yield correct(url, type="void", at=flip)
        yield correct(url, type="undo", at=flip, revision="stale")
        yield from read(url, f"/api/report.zip?at={flip}", "/api/report.zip?at=99")


def evening():
    """It is cut off in its first game."""
    with rigged(None, GAME, begin="setup", phones="http://127.0.0.1/") as rig:
        url = rig.url
        yield from read(url, "/", "/api/about", "/api/phones.svg", "/api/cards", "/api/live", "/api/game")
        yield from read(url, "/api/picture", "/api/clock")
        yield ask(url, "/api/microphone", {"on": True})
        yield ask(url, "/api/voices/record", {"player": "Ana"})
        yield ask(url, "/api/live")
        yield ask(url, "/api/voices/record", {})
        yield ask(url, "/api/voices/forget", {"player": "Ana"})
        yield ask(url, "/api/voices/likeness", {"players": ["Ana", "Ben"]})
        yield ask(url, "/api/continue", {})
        yield ask(url, "/api/start", get(url, "/api/live")["setup"]["form"])
        rig.run_to(4.5)
        yield from read(url, "/api/live", "/api/clock", "/api/picture")
        rig.run_to(9.5)
        wait_for(lambda: frame_times(fetch(url, "/api/clip?at=1")[1])[-1:] == [2.7])
        yield from read(url, "/api/live", "/api/game", "/api/game.csv", "/api/clip?at=1", "/api/shouts?at=1")
        yield correct(url, type="set_winner", at=7.0, player="Ana")
        yield ask(url, "/api/speaking", {"speech": "1", "over": False})


def after_a_restart():
    with phone(numbered(5)) as stream, rigged(None, [], begin="setup") as rig:
        yield ask(rig.url, "/api/live")
        for order in ("continue", "rematch", "pause", "resume", "end", "rematch", "setup"):
            yield ask(rig.url, f"/api/{order}", {}) | {"then": rig.state["phase"]}
        yield ask(rig.url, "/api/camera", {"camera": f"{stream.url}/video"})
        cameras = ask(rig.url, "/api/cameras")
        yield cameras | {"answer": type(cameras["answer"]).__name__}  # Their names are this computer's.


def tour(folder):
    return [*review(folder), *evening(), *after_a_restart()]
