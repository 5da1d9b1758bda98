"""What a page can ask of the server to share a game."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from starlette.responses import FileResponse

from referee.app.exports import Exports, Kind, Order
from referee.app.ledger import Ledger
from referee.errors import InputError
from referee.live.kept_video import KeptVideo
from referee.live.session import Session
from referee.media import Video
from referee.pipeline.videos import open_video
from referee.record import Record, fields, read_record
from referee.replay.story import LEAD_S

from .routes import Reply, Routes, text_in

TYPES = {".png": "image/png", ".mp4": "video/mp4", ".vtt": "text/vtt; charset=utf-8"}


def sharing_routes(ledger: Ledger, video: Video) -> Routes:
    """For a game under review."""

    def source() -> tuple[Video, Record]:
        return open_video(ledger.path, ledger.record, video.paths), ledger.record

    return _routes(Exports(source, lambda: ledger.game))


def live_sharing_routes(session: Session) -> Routes:
    """For a live game that has ended: from its video if it has one, and otherwise from the rounds in memory."""

    def source() -> tuple[Video, Record]:
        match, frame = session.playing(), session.source.latest
        if match.phase != "end" or not frame:
            raise InputError("A game is shared when it is over. End it first.", cause="playing")
        record = read_record(match.book.path)
        if open_round := match.book.in_play:  # Play may go on, so its answer stays hidden.
            record = _before(record, open_round.revealed_at)
        with suppress(InputError):
            return open_video(match.book.path, record), record
        return KeptVideo(match.footage, match.book.told.every_round, frame.size_wh), record

    return _routes(Exports(source, lambda: session.match and (session.match.book.path, session.match.book.told)))


def _before(record: Record, time: float) -> Record:
    video = record.video and replace(record.video, end=max(time - LEAD_S, 0))
    return replace(record, video=video, events=[event for event in record.events if event.at < time])


def _routes(exports: Exports) -> Routes:
    def start(body: Any) -> Reply:
        kind = {"kind": lambda value: fields.choice(Kind, value)}
        exports.start(Order(**fields.read_object(body, kind, {"language": fields.text, "at": fields.seconds})))
        return Reply.json(exports.state())

    def cancel(body: Any) -> Reply:
        exports.cancel(text_in(body, "id"))
        return Reply.json(exports.state())

    def file(query: Mapping[str, str]) -> FileResponse:
        path = exports.file(query.get("id", ""), query.get("name", ""))
        return FileResponse(path, media_type=TYPES[path.suffix], filename=path.name, content_disposition_type="inline")

    return {
        ("GET", "/api/exports"): lambda _: Reply.json(exports.state()),
        ("POST", "/api/exports"): start,
        ("POST", "/api/exports/cancel"): cancel,
        ("GET", "/api/exports/file"): file,
    }
