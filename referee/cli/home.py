"""The command that opens the home page, from which everything else is done."""

from contextlib import ExitStack, closing
from typing import Annotated

import typer

from .options import Microphone, NoBrowser, Phones, PhonesAt, Port
from .output import console, open_page
from .stopping import stop_on_signals


def app(
    camera: Annotated[
        str, typer.Option(metavar="INDEX|URL|FILE|phone", help="What Play looks at first. The page can choose another.")
    ] = "0",
    microphone: Microphone = None,
    port: Port = None,
    no_browser: NoBrowser = False,
    phones: Phones = False,
    phones_at: PhonesAt = None,
) -> None:
    """Open the home page: play, judge a video, and look back on past games."""
    from referee.app.evening import Evening
    from referee.media.devices.cameras import is_phone
    from referee.storage.outputs import data_folder
    from referee.web.guests import Guests
    from referee.web.home_routes import app_routes
    from referee.web.phone_camera import InvitedPhone
    from referee.web.server import Server

    with ExitStack() as stack:
        server, guests = stack.enter_context(Server(port)), stack.enter_context(closing(Guests(phones_at)))
        evening = Evening(camera, microphone)
        if phone := InvitedPhone(phones_at) if is_phone(camera) else None:
            evening.session.switch(stack.enter_context(closing(phone)))
        server.routes = app_routes(evening, guests)
        if phones or phones_at:
            guests.open()
        stack.enter_context(server.in_background())
        stop_on_signals(evening.session.stop)
        console().print(f"referee is at {server.url} and Ctrl+C stops it.", style="bold", soft_wrap=True)
        if phone:
            console().print(phone.announcement, soft_wrap=True)
        if guests.url:
            console().print(f"Phones watch by the QR code on that page, or at {guests.url}", soft_wrap=True)
        console().print(f"Games are kept in {data_folder()}", soft_wrap=True)
        if not no_browser:
            open_page(server.url)
        evening.run()
