"""The command that puts an icon on the desktop."""

import re
import shlex
import sys
from pathlib import Path

import platformdirs

from referee.errors import InputError

from .options import Overwrite

#: -P keeps files in the launcher's working folder from being imported.
ARGUMENTS = "-P -m referee app"


def shortcut(overwrite: Overwrite = False) -> None:
    """Put an icon on the desktop that opens the home page."""
    from referee.web.routing import STATIC

    name, script = launcher(sys.platform, sys.executable, STATIC / "logo.svg")
    path = platformdirs.user_desktop_path() / name
    if not path.parent.is_dir():
        raise InputError(f"There is no desktop folder at {path.parent}. Make it, or start with: referee app")
    if path.exists() and path.read_bytes() != script.encode() and not overwrite:
        raise InputError(f"{path} already exists. Add --overwrite to replace it.")
    path.write_bytes(script.encode())
    path.chmod(0o755)
    print(f"Double-click {path} to start referee. Close the window that it opens to stop.")


def launcher(system: str, python: str, icon: Path) -> tuple[str, str]:
    """The name and text of a file that starts the app in a terminal window, on that `sys.platform`."""
    if system == "win32":  # Code page 65001 is UTF-8. `pause` keeps an error on the screen.
        return "Referee.cmd", f'@chcp 65001 >nul\r\n@"{python}" {ARGUMENTS} || pause\r\n'.replace("%", "%%")
    if system == "darwin":
        return "Referee.command", f"#!/bin/sh\nexec {shlex.quote(python)} {ARGUMENTS}\n"
    # A desktop entry is unescaped twice: as a string, and then as a quoted argument.
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", python).replace("\\", "\\\\").replace("%", "%%")
    entry = f'Type=Application\nName=Referee\nExec="{quoted}" {ARGUMENTS}\nIcon={icon}\nTerminal=true\n'
    return "Referee.desktop", f"[Desktop Entry]\n{entry}"
