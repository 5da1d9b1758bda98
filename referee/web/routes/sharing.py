"""What a page can ask of the server to share a game."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from starlette.responses import FileResponse

from referee.app.sharing.exports import ExportKind, ExportRequest, Exports, exports_of
from referee.errors import InputError
from referee.live.session import Session
from referee.record import fields
from referee.web.routing import Reply, Routes, text_in

TYPES = {".png": "image/png", ".mp4": "video/mp4", ".vtt": "text/vtt; charset=utf-8"}


def sharing_routes(path: Path, videos: Sequence[Path]) -> Routes:
    """For a game under review."""
    return _routes(lambda _: exports_of(path), videos)


def live_sharing_routes(session: Session) -> Routes:
    """For the live games of an evening that have ended. A request may name an earlier one's `match`."""

    def exports(asked: Any) -> Exports:
        match = session.find(fields.mapping(asked).get("match"))
        if match.phase != "end":
            raise InputError("A game is shared when it is over. End it first.", cause="playing")
        match.footage.wait()
        return exports_of(match.book.path)

    return _routes(exports)


def _routes(exports: Callable[[Any], Exports], videos: Sequence[Path] = ()) -> Routes:
    def start(body: Any) -> Reply:
        kind = {"kind": lambda value: fields.choice(ExportKind, value)}
        order = ExportRequest(**fields.read_object(body, kind, {"language": fields.text, "at": fields.seconds}))
        exports(body).start(order, videos)
        return state(body)

    def state(asked: Any) -> Reply:
        return Reply.json(exports(asked).state())

    def cancel(body: Any) -> Reply:
        exports(body).cancel(text_in(body, "id"))
        return state(body)

    def file(query: Mapping[str, str]) -> FileResponse:
        path = exports(query).file(query.get("id", ""), query.get("name", ""))
        return FileResponse(path, media_type=TYPES[path.suffix], filename=path.name, content_disposition_type="inline")

    return {
        ("GET", "/api/exports"): state,
        ("POST", "/api/exports"): start,
        ("POST", "/api/exports/cancel"): cancel,
        ("GET", "/api/exports/file"): file,
    }
