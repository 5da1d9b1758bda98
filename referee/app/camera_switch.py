"""Changes what a session looks at, and keeps the camera off while nobody needs it."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from referee.errors import InputError
from referee.live.no_camera import NoCamera
from referee.live.session import Session
from referee.live.unfinished import Unfinished
from referee.media.devices.cameras import find_camera, is_url
from referee.media.devices.capture import Capture, Playback, Source, open_source
from referee.record import find_video
from referee.vision.detect.detector import FRAME_RATE

from .library import record_of
from .playing import FIRST_CAMERA

#: A game that has ended is put away once no page has shown it for this long.
LEFT_S = 300


class Cameras:
    """Any thread but the session's may use it."""

    def __init__(self, session: Session) -> None:
        self._session, self._lock = session, threading.RLock()
        #: The source that was opened here, and the camera to go back to once it has been turned off.
        self._opened: tuple[Source, str] | None = None

    def wake(self) -> str | None:
        """Turn on the camera that is off, or return why it cannot be had."""
        with self._lock:
            if isinstance(off := self._session.source, NoCamera):
                try:
                    self._use(open_source(off.wanted, FRAME_RATE), off.wanted)
                except InputError as error:
                    return str(error)
        return None

    def use_camera(self, wanted: str) -> None:
        """By its number or its stream's address. A page may name no file."""
        wanted = wanted.strip()
        camera = find_camera(wanted) if wanted.isdecimal() or is_url(wanted) else None
        if camera is None:
            raise InputError(
                "That is not a stream's address. Copy it from the camera app, with its http:// or rtsp://.",
                cause="not_a_stream",
            )
        try:
            source = Capture(camera, FRAME_RATE)
        except InputError as error:
            raise InputError(str(error), cause="no_pictures", camera=camera.name) from None
        self._use(source, wanted)

    def use_phone(self, phone: Source) -> None:
        """It is never turned off, since its link would expire."""
        self._use(phone, None)

    def use_file(self, path: Path) -> None:
        with self._lock:
            off = self._session.source
            camera = off.wanted if isinstance(off, NoCamera) else self._opened and self._opened[1]
            self._use(Playback(path, FRAME_RATE), camera or FIRST_CAMERA)

    def carry_on(self, id: str | None, seats: Mapping[str, float] | None = None, sure: bool = False) -> None:
        """Play on in that game, or else in the last one that was cut off. One that was a file's gets its file back."""
        session = self._session
        if not (id or session.unfinished):
            raise InputError("There is no unfinished game to continue. Start a new one.")
        offered = (game.path for game in session.unfinished if id in (None, game.path.stem))
        game = Unfinished.read(next(offered, None) or record_of(id or ""))
        if game.record.video and game.record.video.fingerprint and not session.match:
            with suppress(InputError):  # Then it goes on at the table.
                self.use_file(find_video(game.path, game.record))
        session.do(lambda: session.continue_with(game, seats, sure))

    def rest(self) -> None:
        """Turn the camera off if no game is being played and no page is open."""
        session = self._session
        with self._lock, suppress(InputError):  # A game may begin meanwhile.
            if session.board.state.get("phase") == "end" and session.board.unwatched_s > LEFT_S:
                session.do(session.set_up)
            if self._opened and self._opened[0] is session.source and not (session.match or session.board.watched):
                session.do(lambda: session.studio().close())
                self._use(NoCamera(self._opened[1]), None)

    def _use(self, new: Source, wanted: str | None) -> None:
        session = self._session
        with self._lock:
            old = session.source
            try:
                session.do(lambda: session.switch(new))
                self._opened = (new, wanted) if wanted else None
            finally:
                (old if session.source is new else new).close()
