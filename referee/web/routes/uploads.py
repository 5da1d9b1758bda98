"""How a page sends a video: it begins, sends the parts in order, and finishes."""

import re
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from referee.app.library.uploads import PART_BYTES, Uploads
from referee.errors import InputError
from referee.record import fields
from referee.web.routing import Reply, Routes, body_of, command, text_in


def upload_routes(uploads: Uploads) -> Routes:
    def begin(body: Any) -> Reply:
        given = fields.read_object(body, {"name": fields.text, "size": _size}, {"filmed_at": fields.seconds})
        return Reply.json({"ticket": uploads.begin(**given), "part_bytes": PART_BYTES})

    async def add(request: Request) -> Reply:
        ticket, offset = request.query_params.get("ticket", ""), _size(request.query_params.get("offset"))
        uploads.check(ticket)
        await run_in_threadpool(uploads.add, ticket, offset, await body_of(request, PART_BYTES))
        return Reply.json({})

    return {
        ("POST", "/api/upload/begin"): begin,
        ("POST", "/api/upload/part"): add,
        ("POST", "/api/upload/finish"): lambda body: Reply.json({"video": uploads.finish(text_in(body, "ticket"))}),
        ("POST", "/api/upload/cancel"): command(uploads.cancel, "ticket"),
    }


def _size(value: Any) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", str(value)):
        raise InputError(f"{fields.quote(value)} is not a number of bytes. Write it in digits.")
    return int(value)
