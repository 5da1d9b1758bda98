"""Routes that transfer files: the upload of a video in parts, and a game's exports."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse

from referee.app.library.uploads import PART_BYTES, Uploads
from referee.app.sharing.exports import ExportKind, ExportRequest, Exports, exports_of
from referee.errors import InputError
from referee.live.session import Session
from referee.record import fields
from referee.web.routing import Routes, body_of, command, text_in

TYPES = {".png": "image/png", ".mp4": "video/mp4", ".vtt": "text/vtt; charset=utf-8"}


def live_export_routes(session: Session) -> Routes:
    """The exports of a live game that has ended. A request may name an earlier game's `match`."""

    def exports(query: Any) -> Exports:
        match = session.find(fields.mapping(query).get("match"))
        if match.phase != "end":
            raise InputError("A game is shared when it is over. End it first.", cause="playing")
        match.footage.wait()
        return exports_of(match.scorebook.path)

    return export_routes(exports)


def export_routes(exports: Callable[[Any], Exports], videos: Sequence[Path] = ()) -> Routes:
    """`exports` finds the game's exports from a request's query or body."""

    def start(body: Any) -> Any:
        kind = {"kind": lambda value: fields.choice(ExportKind, value)}
        request = ExportRequest(**fields.read_object(body, kind, {"language": fields.text, "at": fields.seconds}))
        exports(body).start(request, videos)
        return exports(body).state()

    def cancel(body: Any) -> Any:
        exports(body).cancel(text_in(body, "id"))
        return exports(body).state()

    def file(query: Mapping[str, str]) -> FileResponse:
        path = exports(query).file(query.get("id", ""), query.get("name", ""))
        return FileResponse(path, media_type=TYPES[path.suffix], filename=path.name, content_disposition_type="inline")

    return {
        ("GET", "/api/exports"): lambda query: exports(query).state(),
        ("POST", "/api/exports"): start,
        ("POST", "/api/exports/cancel"): cancel,
        ("GET", "/api/exports/file"): file,
    }


def upload_routes(uploads: Uploads) -> Routes:
    def begin(body: Any) -> Any:
        given = fields.read_object(body, {"name": fields.text, "size": _size}, {"filmed_at": fields.seconds})
        return {"ticket": uploads.begin(**given), "part_bytes": PART_BYTES}

    async def add(request: Request) -> None:
        ticket, offset = request.query_params.get("ticket", ""), _size(request.query_params.get("offset"))
        uploads.check(ticket)
        await run_in_threadpool(uploads.add, ticket, offset, await body_of(request, PART_BYTES))

    return {
        ("POST", "/api/upload/begin"): begin,
        ("POST", "/api/upload/part"): add,
        ("POST", "/api/upload/finish"): lambda body: {"video": uploads.finish(text_in(body, "ticket"))},
        ("POST", "/api/upload/cancel"): command(uploads.cancel, "ticket"),
    }


def _size(value: Any) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", str(value)):
        raise InputError(f"{fields.quote(value)} is not a number of bytes. Write it in digits.")
    return int(value)
