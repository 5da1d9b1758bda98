"""Time each job through the command, the page and Python, against decoding the same video. Linux and macOS.

    python -m calibration.evaluation.benchmark VIDEO [--players P] [--job judge]... [--interface page]... [--runs 3]

Each run is a new process with its own data folder, so nothing is cached and every row includes its interface's
`start-up`. The page is timed through its HTTP routes, without a browser. Memory is that of the largest process.

This module imports nothing from `referee`, because a child's peak memory starts at its parent's.
"""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import typer

#: The interval at which background work is polled, which bounds the error of the page's wall times.
POLL_S = 0.05
#: The picture for `card` is taken this long after the flip, when the flipping hand has left.
CARD_DELAY_S = 0.5
#: Decodes every frame to BGR and prints the seconds that took, without the start-up.
DECODE = """
import sys, time, av
start = time.perf_counter()
with av.open(sys.argv[1]) as container:
    container.streams.video[0].thread_type = "AUTO"
    for frame in container.decode(video=0):
        frame.to_ndarray(format="bgr24")
print(time.perf_counter() - start)
"""
SAVE_FRAME = """
import sys, cv2
from referee.media import Video
with Video(sys.argv[1]) as video:
    cv2.imwrite(sys.argv[3], next(video.frames(float(sys.argv[2]))).picture())
"""


class Job(StrEnum):
    START_UP = "start-up"
    JUDGE = auto()
    CARD = auto()
    CALIBRATE = auto()
    SCORE = auto()
    STATS = auto()
    DISPUTE = auto()
    DISPUTE_WITHOUT_RECORD = "dispute-without-record"
    REPLAY = auto()


class Interface(StrEnum):
    COMMAND = auto()
    PAGE = auto()
    PYTHON = auto()


class Usage(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


@dataclass
class Inputs:
    """What the jobs work on. `at` is the flip time of the round to dispute, and `picture` shows its card."""

    video: str
    players: str | None
    record: str
    picture: str
    at: float = 0.0


class PageClient:
    """Sends the app the requests that its pages do. Each job returns once its result has been downloaded."""

    def __init__(self, link: str, inputs: Inputs) -> None:
        self._opener, self._inputs = build_opener(ProxyHandler({}), HTTPCookieProcessor()), inputs
        self._origin = f"http://{urlsplit(link).netloc}"
        self._opener.open(link).close()

    def _request(self, path: str, body: dict[str, Any] | bytes | None = None, **query: object) -> Any:
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        headers = {"Content-Type": "application/json" if isinstance(body, dict) else "application/octet-stream"}
        try:
            reply = self._opener.open(Request(f"{self._origin}{path}?{urlencode(query)}", data, headers))
        except HTTPError as error:
            raise SystemExit(f"{path} answered {error.code}: {error.read().decode()}") from error
        with reply:
            if reply.headers.get_content_type() == "application/json":
                return json.load(reply)
            while reply.read(2**20):
                pass
            return None

    @staticmethod
    def _wait(poll: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        while (state := poll())["stage"] != "done":
            if state["stage"] == "failed":
                raise SystemExit(f"The page's job failed: {state['error']}")
            time.sleep(POLL_S)
        return state

    def home(self) -> None:
        self._request("/api/games")

    def judge(self) -> None:
        video, players = Path(self._inputs.video), self._inputs.players
        upload = self._request("/api/upload/begin", {"name": video.name, "size": video.stat().st_size})
        with video.open("rb") as file:
            while part := file.read(upload["part_bytes"]):
                self._request("/api/upload/part", part, ticket=upload["ticket"], offset=file.tell() - len(part))
        stored = self._request("/api/upload/finish", {"ticket": upload["ticket"]})["video"]
        self._request("/api/jobs", {"videos": [stored], **({"players": players} if players else {})})
        job = self._wait(lambda: self._request("/api/home")["jobs"][0])
        self._request(f"/games/{job['game']}/api/game")

    def score(self) -> None:
        self._request("/games/game/api/game")

    def stats(self) -> None:
        while self._request("/league/api/league", more=1)["unread"]:
            pass

    def dispute(self) -> None:
        self._export({"kind": "round", "at": self._inputs.at})

    def replay(self) -> None:
        self._export({"kind": "replay"})

    def _export(self, request: dict[str, Any]) -> None:
        route = "/games/game/api/exports"
        self._request(route, request)
        export = self._wait(lambda: self._request(route)[0])
        for file in export["files"]:
            self._request(f"{route}/file", id=export["id"], name=file["name"])


PAGE_JOBS = {
    Job.START_UP: PageClient.home,
    Job.JUDGE: PageClient.judge,
    Job.SCORE: PageClient.score,
    Job.STATS: PageClient.stats,
    Job.DISPUTE: PageClient.dispute,
    Job.REPLAY: PageClient.replay,
}


def command_jobs(inputs: Inputs) -> dict[Job, list[str]]:
    video, record, at = inputs.video, inputs.record, f"--at={inputs.at}"
    players = [f"--players={inputs.players}"] if inputs.players else []
    return {
        Job.START_UP: ["--version"],
        Job.JUDGE: ["judge", video, *players, "--record", record, "--overwrite", "--json"],
        Job.CARD: ["card", inputs.picture, "--json"],
        Job.CALIBRATE: ["calibrate", video, "--json"],
        Job.SCORE: ["score", record, "--json"],
        Job.STATS: ["stats", record, "--json"],
        Job.DISPUTE: ["dispute", video, at, "--record", record, "-o", "dispute"],
        Job.DISPUTE_WITHOUT_RECORD: ["dispute", video, at, *players, "-o", "dispute"],
        Job.REPLAY: ["replay", video, "--record", record, "-o", "replay.mp4"],
    }


#: Each is run with the fields of `Inputs` as variables.
PYTHON_JOBS = {
    Job.START_UP: "from referee import judge",
    Job.JUDGE: "from referee import judge; judge(video, players)",
    Job.CARD: "from referee import read_card; read_card(picture)",
    Job.SCORE: "from referee.record import read_record, report; from referee.rules import play; "
    "game = read_record(record); report(play(game.settings, game.events))",
    Job.STATS: "from referee import statistics; statistics(record)",
    Job.DISPUTE: "from referee import dispute; dispute(video, 'dispute', at=at, record=record)",
    Job.DISPUTE_WITHOUT_RECORD: "from referee import dispute; dispute(video, 'dispute', at=at, players=players)",
}
OFFERED = {Interface.COMMAND: set(Job), Interface.PAGE: set(PAGE_JOBS), Interface.PYTHON: set(PYTHON_JOBS)}


def measure(job: Job, interface: Interface, inputs: Inputs) -> Usage:
    """Run a job once, in a temporary folder that is also its data folder."""
    arguments = {
        Interface.COMMAND: ["-m", "referee", *command_jobs(inputs)[job]],
        Interface.PAGE: ["-m", "referee", "app", "--no-browser", "--port=0"],
        Interface.PYTHON: ["-c", f"globals().update({vars(inputs)!r}); {PYTHON_JOBS.get(job)}"],
    }[interface]
    with TemporaryDirectory() as folder:
        if interface is Interface.PAGE and job is not Job.JUDGE:
            _add_to_library(inputs, Path(folder, "referee", "games"))
        environment = os.environ | {"XDG_DATA_HOME": folder, "PYTHONPATH": str(Path(__file__).parents[2])}
        start = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
        ) as process:
            assert process.stdout
            if interface is Interface.PAGE:
                try:
                    link = re.findall(r"http://\S+", process.stdout.readline())[0]
                    PAGE_JOBS[job](PageClient(link, inputs))
                    wall_s = time.perf_counter() - start
                finally:
                    process.terminate()
            process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            if interface is not Interface.PAGE:
                wall_s = time.perf_counter() - start
    if status:
        raise SystemExit(f"{job} ({interface}) ended with status {os.waitstatus_to_exitcode(status)}.")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Usage(wall_s, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def _add_to_library(inputs: Inputs, games: Path) -> None:
    """Copy the record in as `game`, and make it count in the league even if it is a short clip or the sample."""
    first, *events = Path(inputs.record).read_text(encoding="utf-8").splitlines()
    header = json.loads(first) | {"league": True}
    header["video"]["path"] = inputs.video  # It was relative to the record.
    games.mkdir(parents=True)
    (games / "game.jsonl").write_text("\n".join([json.dumps(header), *events, ""]), encoding="utf-8")


def _python(*arguments: object) -> bytes:
    return subprocess.check_output([sys.executable, *map(str, arguments)])


def _choose_round(inputs: Inputs) -> None:
    """Choose the last round with an attempt, which is the worst case for seeking, and save a picture of its card."""
    rounds = json.loads(_python("-m", "referee", "score", inputs.record, "--json"))["rounds"]
    if not (answered := [played for played in rounds if played["attempts"]]):
        raise typer.BadParameter(f"No round of {inputs.video} has an attempt. Give a video with a whole round.")
    inputs.at = answered[-1]["revealed_at"]
    card_at = min(inputs.at + CARD_DELAY_S, answered[-1]["attempts"][0]["at"])
    _python("-c", SAVE_FRAME, inputs.video, card_at, inputs.picture)


def main(
    video: Annotated[Path, typer.Argument(exists=True, dir_okay=False, resolve_path=True)],
    players: Annotated[str | None, typer.Option(help="The seats, as for `referee judge`.")] = None,
    jobs: Annotated[list[Job] | None, typer.Option("--job", help="Default: all.")] = None,
    interfaces: Annotated[list[Interface] | None, typer.Option("--interface", help="Default: all.")] = None,
    runs: Annotated[int, typer.Option(min=1, help="Report the fastest of this many runs.")] = 1,
) -> None:
    """Print a Markdown table with a row for each job and each interface that offers it."""
    with TemporaryDirectory() as folder:
        inputs = Inputs(str(video), players, f"{folder}/game.jsonl", f"{folder}/card.jpg")
        # The other jobs need this run's record.
        first_runs = {(Job.JUDGE, Interface.COMMAND): [measure(Job.JUDGE, Interface.COMMAND, inputs)]}
        _choose_round(inputs)
        decode_s = min(float(_python("-c", DECODE, video)) for _ in range(runs))
        print(f"Decoding {video.name} takes {decode_s:.2f} s. The disputed round is at {inputs.at:.1f} s.\n")
        print("| Job | Interface | Wall, s | CPU, s | Peak memory, MB | Wall / decoding |\n|---|---|---|---|---|---|")
        for job in jobs or Job:
            for interface in (one for one in interfaces or Interface if job in OFFERED[one]):
                usages = first_runs.get((job, interface), [])
                usages += [measure(job, interface, inputs) for _ in range(runs - len(usages))]
                wall_s, cpu_s, peak_mb = min(usages)
                cells = f"{wall_s:.2f} | {cpu_s:.2f} | {peak_mb:.0f} | {wall_s / decode_s:.2f}"
                print(f"| {job} | {interface} | {cells} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
