"""What the live page can ask of the server. Phones get a part, whose only pictures are the close-ups of replays."""

import time
from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any

from referee.app.cameras import Cameras
from referee.app.library.league import best_times_and_waits
from referee.app.library.uploads import Uploads, saved_video
from referee.app.review.game import legal_cards
from referee.live.recording.footage import span_of
from referee.live.recording.instant_replay import instant_replay
from referee.live.session import Session
from referee.media.devices.cameras import list_cameras
from referee.media.jpeg import pack, to_jpeg
from referee.record import fields
from referee.record.csv_export import game_csv
from referee.rules import MAX_PLAYERS
from referee.rules.game import round_flipped
from referee.rules.reasons import reasons_json
from referee.web.phones.camera import inviting_routes
from referee.web.phones.viewers import qr_code
from referee.web.playback import audio as wav
from referee.web.routing import Reply, Routes, command, number_in, page, text_in

from .sharing import live_sharing_routes
from .uploads import upload_routes

#: Enough to aim a camera by.
PREVIEW_PX, PREVIEW_QUALITY = 960, 70


def scoreboard_routes(session: Session, about: Mapping[str, Any]) -> Routes:
    """Follow the game, correct it, and pause or end it. `about` tells the page how to begin."""

    def correct(body: Any) -> Reply:
        given = fields.read_object(
            body, {"correction": fields.mapping, "revision": fields.text}, {"match": fields.text}
        )
        session.do(lambda: session.find(given.get("match")).correct(given["correction"], given["revision"]))
        return game(given)

    def game(query: Mapping[str, str]) -> Reply:
        asked = query.get("match")
        return Reply.json(session.find(asked).state()["game"] if asked else session.board.state.get("game"))

    def follow(query: Mapping[str, str]) -> Reply:
        """`now` is the game's clock, from which a page times the waits."""
        state, match = session.board.after(query.get("after", "")), session.match
        return Reply.json(state | {"now": match and match.now + session.lag})

    def replay(query: Mapping[str, str]) -> Reply:
        match = session.find(query.get("match"))
        played = round_flipped(match.book.told, number_in(query, "at"))
        return Reply(instant_replay(match, played) if played else pack([]))

    def pace(query: Mapping[str, str]) -> Reply:
        match = session.match
        return Reply.json(
            best_times_and_waits(
                query.get("players", "").splitlines()[:MAX_PLAYERS], match.book.path if match else None
            )
        )

    def join(body: Any) -> Reply:
        given = fields.read_object(body, {"name": fields.text, "seat": fields.hour}, {"wait": fields.seconds})
        return _obeyed(session, lambda: session.join(**given))

    def clock(_: Any) -> Reply:
        match = session.playing()
        return Reply.json({"judged": match.now, "lag": session.lag, "missed_at": match.missed_at})

    def speaking(body: Any) -> Reply:
        moment, given = time.monotonic(), fields.read_object(body, {"speech": fields.text, "over": fields.flag}, {})

        def tell() -> None:
            if session.match and session.match.ears:
                session.match.ears.speaking(given["speech"], moment, given["over"])

        return _obeyed(session, tell)

    return {
        ("GET", "/"): page("live.html"),
        ("GET", "/api/about"): lambda _: Reply.json(about),
        ("GET", "/api/live"): follow,
        ("GET", "/api/replay"): replay,
        ("GET", "/api/pace"): pace,
        ("GET", "/api/game"): game,
        ("GET", "/api/game.csv"): lambda _: Reply(game_csv(session.playing().book.told), "text/csv; charset=utf-8"),
        ("GET", "/api/cards"): lambda _: Reply.json(legal_cards()),
        ("GET", "/api/clock"): clock,
        ("POST", "/api/corrections"): correct,
        ("POST", "/api/join"): join,
        ("POST", "/api/speaking"): speaking,
        ("POST", "/api/pause"): lambda _: _obeyed(session, session.pause),
        ("POST", "/api/resume"): lambda _: _obeyed(session, lambda: session.playing().resume()),
        ("POST", "/api/end"): lambda _: _obeyed(session, lambda: session.playing().end()),
        ("POST", "/api/rematch"): lambda _: _obeyed(session, session.rematch),
    }


def live_routes(
    session: Session,
    about: Mapping[str, Any],
    phones_url: str | None = None,
    cameras: Cameras | None = None,
    uploads: Uploads | None = None,
    phones_at: str | None = None,
) -> Routes:
    """The whole page, for this computer alone."""
    cameras = cameras or Cameras(session)

    def picture(_: Any) -> Reply:
        frame = session.source.latest
        if frame is None:
            return Reply(b"", status=HTTPStatus.NO_CONTENT)
        return Reply(to_jpeg(frame, PREVIEW_PX, PREVIEW_QUALITY), "image/jpeg")

    def clip(query: Mapping[str, str]) -> Reply:
        match = session.find(query.get("match"))
        played = round_flipped(match.book.told, number_in(query, "at"))
        return Reply(pack(match.footage.pictures.of(played, span_of(played)) if played else []))

    def shouts(query: Mapping[str, str]) -> Reply:
        match = session.find(query.get("match"))
        played = round_flipped(match.book.told, number_in(query, "at"))
        return wav.excerpt(match.footage.sound.of(played) if played else [])

    return {
        **scoreboard_routes(session, {**about, "host": True, "phones": phones_url}),
        ("GET", "/api/picture"): picture,
        ("GET", "/api/clip"): clip,
        ("GET", "/api/shouts"): shouts,
        **_voice_routes(session),
        **_camera_routes(cameras),
        **inviting_routes(session, cameras, phones_at),
        **live_sharing_routes(session),
        **upload_routes(uploads or Uploads()),
        ("POST", "/api/start"): lambda form: _obeyed(session, lambda: session.start_from(form)),
        ("POST", "/api/suspend"): lambda _: _obeyed(session, session.suspend),
        ("POST", "/api/setup"): lambda _: _obeyed(session, session.set_up),
        **({("GET", "/api/phones.svg"): lambda _: Reply(qr_code(phones_url), "image/svg+xml")} if phones_url else {}),
    }


def _camera_routes(cameras: Cameras) -> Routes:
    """Choose what the referee looks at."""

    def carry_on(body: Any) -> Reply:
        given = fields.read_object(body, {}, {"id": fields.text, "seats": fields.seats, "sure": fields.flag})
        cameras.resume_game(given.pop("id", None), **given)
        return Reply.json({})

    return {
        ("GET", "/api/cameras"): lambda _: Reply.json([camera.name for camera in list_cameras()]),
        ("POST", "/api/camera"): command(cameras.use_camera, "camera"),
        ("POST", "/api/camera/wake"): lambda _: Reply.json({"refusal": cameras.turn_on()}),
        ("POST", "/api/camera/video"): command(lambda video: cameras.use_file(saved_video(video)), "video"),
        ("POST", "/api/continue"): carry_on,
    }


def _voice_routes(session: Session) -> Routes:
    """Record the players' voices during set-up. No sample is ever sent to the page."""

    def listen(body: Any) -> Reply:
        on = fields.read_object(body, {"on": fields.flag}, {})["on"]
        return _obeyed(session, lambda: session.studio().open() if on else session.studio().close())

    def record(body: Any) -> Reply:
        player = fields.read_object(body, {}, {"player": fields.text}).get("player")
        return _obeyed(session, lambda: session.studio().record(player))

    def forget(body: Any) -> Reply:
        player = text_in(body, "player")
        return _obeyed(session, lambda: session.voices.change(player, None))

    def likeness(body: Any) -> Reply:
        given = fields.read_object(body, {"players": fields.list_of(fields.text)}, {"causes": fields.flag})
        alike = session.voices.too_alike(given["players"][:MAX_PLAYERS])
        return Reply.json(reasons_json(alike) if given.get("causes") else alike)

    return {
        ("POST", "/api/microphone"): listen,
        ("POST", "/api/voices/record"): record,
        ("POST", "/api/voices/forget"): forget,
        ("POST", "/api/voices/likeness"): likeness,
    }


def _obeyed(session: Session, order: Callable[[], None]) -> Reply:
    session.do(order)
    return Reply.json({})
