"""The live page's routes. Phones get only `scoreboard_routes`, whose only pictures are the replays' close-ups."""

import time
from collections.abc import Mapping
from typing import Any

from referee.app.cameras import Cameras
from referee.app.library.league import best_times_and_waits
from referee.app.library.uploads import Uploads, saved_video
from referee.app.review.game import legal_cards
from referee.live.recording.footage import span_of
from referee.live.recording.instant_replay import instant_replay
from referee.live.session import Session
from referee.media.devices.cameras import list_cameras
from referee.media.frame import pack_jpegs, to_jpeg
from referee.record import fields
from referee.record.csv_export import game_csv
from referee.rules import MAX_PLAYERS
from referee.rules.game import round_flipped
from referee.rules.reasons import reasons_json
from referee.web.phones.camera import phone_camera_routes
from referee.web.phones.viewers import qr_code
from referee.web.playback import round_sound
from referee.web.routing import Reply, Routes, command, number_in, page

from .files import live_export_routes, upload_routes

#: Enough to aim a camera by.
PREVIEW_PX, PREVIEW_QUALITY = 960, 70


def scoreboard_routes(session: Session, about: Mapping[str, Any]) -> Routes:
    """Follow the game, correct it, and pause or end it. `about` holds the page's initial settings."""

    def correct(body: Any) -> Reply:
        required = {"correction": fields.mapping, "revision": fields.text}
        given = fields.read_object(body, required, {"match": fields.text})
        session.do(lambda: session.find(given.get("match")).correct(given["correction"], given["revision"]))
        return game(given)

    def game(query: Mapping[str, str]) -> Reply:
        match_id = query.get("match")
        return Reply.json(session.find(match_id).state()["game"] if match_id else session.states.state.get("game"))

    def follow(query: Mapping[str, str]) -> Any:
        """Long-poll the state. `now` is the game's clock, from which a page times the waits."""
        state, match = session.states.after(query.get("after", "")), session.match
        return state | {"now": match and match.now + session.lag}

    def replay(query: Mapping[str, str]) -> Reply:
        match = session.find(query.get("match"))
        played = round_flipped(match.scorebook.announced, number_in(query, "at"))
        return Reply(instant_replay(match, played) if played else pack_jpegs([]))

    def pace(query: Mapping[str, str]) -> Any:
        match, players = session.match, query.get("players", "").splitlines()[:MAX_PLAYERS]
        return best_times_and_waits(players, match.scorebook.path if match else None)

    def join(body: Any) -> None:
        given = fields.read_object(body, {"name": fields.text, "seat": fields.hour}, {"wait": fields.seconds})
        session.do(lambda: session.join(**given))

    def clock(_: Any) -> Any:
        match = session.playing()
        return {"judged": match.now, "lag": session.lag, "missed_at": match.missed_at}

    def speaking(body: Any) -> None:
        moment, given = time.monotonic(), fields.read_object(body, {"speech": fields.text, "over": fields.flag}, {})

        def report() -> None:
            if session.match and session.match.shout_source:
                session.match.shout_source.speaking(given["speech"], moment, given["over"])

        session.do(report)

    return {
        ("GET", "/"): page("live/live.html"),
        ("GET", "/api/about"): lambda _: about,
        ("GET", "/api/live"): follow,
        ("GET", "/api/replay"): replay,
        ("GET", "/api/pace"): pace,
        ("GET", "/api/game"): game,
        ("GET", "/api/game.csv"): lambda _: Reply(
            game_csv(session.playing().scorebook.announced), "text/csv; charset=utf-8"
        ),
        ("GET", "/api/cards"): lambda _: legal_cards(),
        ("GET", "/api/clock"): clock,
        ("POST", "/api/corrections"): correct,
        ("POST", "/api/join"): join,
        ("POST", "/api/speaking"): speaking,
        ("POST", "/api/pause"): lambda _: session.do(session.pause),
        ("POST", "/api/resume"): lambda _: session.do(lambda: session.playing().resume()),
        ("POST", "/api/end"): lambda _: session.do(lambda: session.playing().end()),
        ("POST", "/api/rematch"): lambda _: session.do(session.rematch),
    }


def live_routes(
    session: Session,
    about: Mapping[str, Any],
    phones_url: str | None = None,
    cameras: Cameras | None = None,
    uploads: Uploads | None = None,
    phones_at: str | None = None,
) -> Routes:
    """All routes of the live page, for the host only."""
    cameras = cameras or Cameras(session)

    def picture(_: Any) -> Reply:
        frame = session.source.latest
        return Reply(to_jpeg(frame, PREVIEW_PX, PREVIEW_QUALITY) if frame else None, "image/jpeg")

    def clip(query: Mapping[str, str]) -> Reply:
        match = session.find(query.get("match"))
        played = round_flipped(match.scorebook.announced, number_in(query, "at"))
        return Reply(pack_jpegs(match.footage.pictures.of(played, span_of(played)) if played else []))

    def shouts(query: Mapping[str, str]) -> Reply:
        match = session.find(query.get("match"))
        played = round_flipped(match.scorebook.announced, number_in(query, "at"))
        return round_sound(match.footage.sound.of(played) if played else [])

    return {
        **scoreboard_routes(session, {**about, "host": True, "phones": phones_url}),
        ("GET", "/api/picture"): picture,
        ("GET", "/api/clip"): clip,
        ("GET", "/api/shouts"): shouts,
        **_voice_routes(session),
        **_camera_routes(cameras),
        **phone_camera_routes(session, cameras, phones_at),
        **live_export_routes(session),
        **upload_routes(uploads or Uploads()),
        ("POST", "/api/start"): lambda form: session.do(lambda: session.start_from(form)),
        ("POST", "/api/suspend"): lambda _: session.do(session.suspend),
        ("POST", "/api/setup"): lambda _: session.do(session.set_up),
        **({("GET", "/api/phones.svg"): lambda _: Reply(qr_code(phones_url), "image/svg+xml")} if phones_url else {}),
    }


def _camera_routes(cameras: Cameras) -> Routes:
    """Choose the source of frames, and resume a game with it."""

    def resume(body: Any) -> None:
        given = fields.read_object(body, {}, {"id": fields.text, "seats": fields.seats, "sure": fields.flag})
        cameras.resume_game(given.pop("id", None), **given)

    return {
        ("GET", "/api/cameras"): lambda _: [camera.name for camera in list_cameras()],
        ("POST", "/api/camera"): command(cameras.use_camera, "camera"),
        ("POST", "/api/camera/wake"): lambda _: {"refusal": cameras.turn_on()},
        ("POST", "/api/camera/video"): command(lambda video: cameras.use_file(saved_video(video)), "video"),
        ("POST", "/api/continue"): resume,
    }


def _voice_routes(session: Session) -> Routes:
    """Record the players' voices during set-up. No sample is ever sent to the page."""

    def listen(body: Any) -> None:
        on = fields.read_object(body, {"on": fields.flag}, {})["on"]
        session.do(lambda: session.roll_call().open() if on else session.roll_call().close())

    def record(body: Any) -> None:
        player = fields.read_object(body, {}, {"player": fields.text}).get("player")
        session.do(lambda: session.roll_call().record(player))

    def forget(player: str) -> None:
        session.do(lambda: session.voices.change(player, None))

    def likeness(body: Any) -> Any:
        given = fields.read_object(body, {"players": fields.list_of(fields.text)}, {"causes": fields.flag})
        alike = session.voices.too_alike(given["players"][:MAX_PLAYERS])
        return reasons_json(alike) if given.get("causes") else alike

    return {
        ("POST", "/api/microphone"): listen,
        ("POST", "/api/voices/record"): record,
        ("POST", "/api/voices/forget"): command(forget, "player"),
        ("POST", "/api/voices/likeness"): likeness,
    }
