"""Open a server's page in the user's browser."""

import threading
import webbrowser

from referee.errors import InputError
from referee.web.routing import Reply
from referee.web.server import Server


def open_page(server: Server) -> None:
    """Start the browser with a link that works only once, and redirects to the server's real link.

    Other users of the computer can read the browser's command line, so the real token must not be on it. A private
    file with a redirect would not do, since browsers in a sandbox (snap, Flatpak) cannot read it.
    """
    unused = threading.Lock()

    def redirect(_: object) -> Reply:
        if not unused.acquire(blocking=False):
            raise InputError("This link works only once. Open the link that referee printed.")
        return Reply.redirect(server.url)

    # On a thread, since a text browser returns only when it is closed, and needs the server until then.
    threading.Thread(target=webbrowser.open, args=(server.grant({("GET", "/"): redirect}),), daemon=True).start()
