"""Switch the video source of a live session, and turn the camera off while nobody needs it."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from referee.errors import InputError
from referee.live.game.unfinished import Unfinished
from referee.live.inputs import NoCamera
from referee.live.session import Session
from referee.media.devices.cameras import find_camera, is_url
from referee.media.devices.capture import Capture, Playback, Source, open_source
from referee.record import find_video
from referee.vision.detect.locator import FRAME_RATE

from .library.games import find_record

DEFAULT_CAMERA = "0"
#: A game that has ended is closed once no page has shown it for this long.
CLOSE_ENDED_GAME_S = 300


class Cameras:
    """The source switcher of one session. Call it from any thread but the session's own, which it waits for."""

    def __init__(self, session: Session) -> None:
        self._session, self._lock = session, threading.RLock()
        #: The source that was opened here, and the camera to reopen after that source has been turned off.
        self._opened: tuple[Source, str] | None = None

    def turn_on(self) -> str | None:
        """Turn the camera on if it is off. Return the error message if that fails."""
        with self._lock:
            if isinstance(off := self._session.source, NoCamera):
                try:
                    self._switch(open_source(off.wanted, FRAME_RATE), off.wanted)
                except InputError as error:
                    return str(error)
        return None

    def turn_off_if_idle(self) -> None:
        """Turn the camera off if no game is being played and no page is open."""
        session = self._session
        with self._lock, suppress(InputError):  # A game may begin meanwhile.
            if session.states.state.get("phase") == "end" and session.states.unwatched_s > CLOSE_ENDED_GAME_S:
                session.do(session.set_up)
            if self._opened and self._opened[0] is session.source and not (session.match or session.states.watched):
                session.do(lambda: session.roll_call().close())
                self._switch(NoCamera(self._opened[1]), None)

    def use_camera(self, name: str) -> None:
        """Switch to a camera by its number or its stream's URL. A file's path is refused, since a page sends this."""
        name = name.strip()
        camera = find_camera(name) if name.isdecimal() or is_url(name) else None
        if camera is None:
            message = "That is not a stream's address. Copy it from the camera app, with its http:// or rtsp://."
            raise InputError(message, cause="not_a_stream")
        try:
            source = Capture(camera, FRAME_RATE)
        except InputError as error:
            raise InputError(str(error), cause="no_pictures", camera=camera.name) from None
        self._switch(source, name)

    def use_phone(self, phone: Source) -> None:
        """Switch to a phone. It is never turned off, since its link would expire."""
        self._switch(phone, None)

    def use_file(self, path: Path) -> None:
        with self._lock:
            source = self._session.source
            camera = source.wanted if isinstance(source, NoCamera) else self._opened and self._opened[1]
            self._switch(Playback(path, FRAME_RATE), camera or DEFAULT_CAMERA)

    def resume_game(self, id: str | None, seats: Mapping[str, float] | None = None, sure: bool = False) -> None:
        """Resume the game with this id, or else the last that was cut off. A game from a file reopens that file."""
        session = self._session
        if not (id or session.unfinished):
            raise InputError("There is no unfinished game to continue. Start a new one.")
        offered = (game.path for game in session.unfinished if id in (None, game.path.stem))
        game = Unfinished.read(next(offered, None) or find_record(id or ""))
        if game.record.video and game.record.video.fingerprint and not session.match:
            with suppress(InputError):  # If the file is gone, the game resumes with the camera.
                self.use_file(find_video(game.path, game.record))
        session.do(lambda: session.continue_with(game, seats, sure))

    def _switch(self, new: Source, camera_to_reopen: str | None) -> None:
        session = self._session
        with self._lock:
            old = session.source
            try:
                session.do(lambda: session.switch(new))
                self._opened = (new, camera_to_reopen) if camera_to_reopen else None
            finally:
                (old if session.source is new else new).close()
