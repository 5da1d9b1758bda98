"""A session whose frames come only when a test sends them, with a source who reports a script."""

import math
import queue
import threading
import time
from contextlib import ExitStack, contextmanager, nullcontext

from referee.live.session import Session
from referee.live.setup.plan import Plan
from referee.media import Frame
from referee.rules import Card, Cause, Figure, Flip, Grab, Item, Reason, Settings, View
from referee.web.routes.live import live_routes
from referee.web.server import Server
from tests.media.clips import numbered

PATIENCE_S = 15  # Only a failing test waits this long.
RATE = 10
BOLD = "<b>x</b>"
SEATS = {"Ana": 6, "Ben": 12, BOLD: 3}
BOTTLE = Card(Item("ghost", "blue"), Item("mouse", "red"))
MOUSE = Card(Item("mouse", "grey"), Item("book", "red"))
GHOST = Card(Item("ghost", "white"), Item("book", "red"))
GAME = [
    Flip(1.0, MOUSE),
    Grab(2.0, "Ben", Figure.MOUSE, evidence={"rivals": {"Ana": 2.13}}),
    Flip(4.0, BOTTLE),
    Grab(5.0, "Ana", Figure.BOTTLE),
    Grab(5.2, "Ben", Figure.BOOK),
    Flip(7.0, GHOST),
    Grab(8.0, BOLD, Figure.GHOST, doubt=Reason(Cause.WHO_TOOK, figure=Figure.GHOST, players=[BOLD, "Ana"])),
]


def plan(**rules):
    return Plan(Settings(tuple(SEATS), **rules), SEATS)


def view(at, without=(), hands=(), card=True):
    figures = {figure: [0, 0] for figure in Figure if figure not in without}
    corners = [[470, 260], [530, 260], [530, 340], [470, 340]] if card else None
    return View(at, {"px_per_mm": 1.0, "figures": figures, "hands": list(hands), "card": corners})


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


class Script:
    """Reports each event at its time. One given as (event, when) is pending until then."""

    def __init__(self, events):
        self.left = [event if isinstance(event, tuple) else (event, event.at) for event in events]
        self.pending_since, self.behind_s, self.learnt = math.inf, 0, []

    def feed(self, frame):
        due = [event for event, when in self.left if when <= frame.time]
        self.left = [(event, when) for event, when in self.left if when > frame.time]
        self.pending_since = min((event.at for event, _ in self.left if event.at <= frame.time), default=math.inf)
        return due

    def set_lag(self, behind_s):
        self.behind_s = behind_s

    def learn(self, *answer):
        self.learnt.append(answer)

    def finish(self):
        return []


class Crank:
    """A camera that a test turns."""

    name, path, warnings, frame_rate, ended, now = "Test camera", None, (), 30, False, 0.0
    latest = lost = sound = None
    skew = 0.0

    def __init__(self):
        self.frames = queue.Queue()

    def time_of(self, moment):
        return moment

    def next(self, patience):
        try:
            self.latest = self.frames.get(timeout=0.005)
        except queue.Empty:
            return None
        return self.latest

    def rewind(self, fast_forward_to=0.0):
        pass

    def close(self):
        pass


class Rig:
    def __init__(self, session, url):
        self.session, self.camera, self.url, self._number = session, session.source, url, 0

    @property
    def state(self):
        self.session.do(lambda: None)
        return self.session.states.state

    def send(self, frame):
        self.camera.frames.put(frame)
        wait_for(self.camera.frames.empty)
        return self.state

    def run_to(self, seconds):
        """Frames, which show their numbers, up to that time of the camera's."""
        while self._number / RATE <= seconds:
            self.camera.frames.put(Frame.from_picture(numbered(self._number), self._number / RATE))
            self._number += 1
        wait_for(self.camera.frames.empty)
        return self.state

    def skip_to(self, seconds):
        self._number = round(seconds * RATE)

    def correct(self, **line):
        revision = self.state["game"]["revision"]
        self.session.do(lambda: self.session.playing().scorebook.correct(line, revision))
        return self.state


@contextmanager
def rigged(record, *scripts, table=None, begin="start", phones=None, camera=None, **options):
    """`begin` is "start", "resume" or "setup". Each script is one source's; with none, the real engine watches."""
    table, event_sources = table or plan(), [Script(events) for events in scripts]
    if scripts:
        options["event_sources"] = lambda *_: [nullcontext(source) for source in event_sources]
    session = Session(camera or Crank(), table, record, **options)
    if begin == "start":
        session.start(table)
    elif begin == "resume":
        session.resume(record, table)
    with ExitStack() as stack:
        server = stack.enter_context(Server(0))
        server.routes = live_routes(session, {}, phones)
        stack.enter_context(server.in_background())
        thread = threading.Thread(target=session.run)
        thread.start()
        stack.callback(thread.join)
        stack.callback(session.stop)
        yield Rig(session, server.url)
