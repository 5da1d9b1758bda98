"""Runs the phone's page in Firefox and in WebKit, which is Safari's engine, each with its own made-up camera.

    unshare --net sh -c 'ip link set lo up && python -m calibration.evaluation.browsers firefox webkit'

It needs Debian's firefox-esr, xvfb, python3-gi, gir1.2-webkit2-4.1 and GStreamer's good and bad plug-ins, and a
running PulseAudio, for which a null sink will do. Without a network, the browsers reach nothing but the referee.
"""

import argparse
import json
import os
import signal
import subprocess
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes

from referee.media import Block, Frame
from referee.storage.outputs import data_folder
from referee.web.phones.camera import InvitedPhone

FILMED_S, PATIENCE_S = 10, 90
FIREFOX = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "media.autoplay.default": 0,  # In place of a tap.
    "devtools.console.stdout.content": True,
}
WEBKIT = """
import sys, gi
gi.require_versions({"Gtk": "3.0", "WebKit2": "4.1"})
from gi.repository import Gio, Gtk, WebKit2
view = WebKit2.WebView(settings=WebKit2.Settings(
    enable_media_stream=True, enable_mock_capture_devices=True, enable_write_console_messages_to_stdout=True))
view.get_context().allow_tls_certificate_for_host(Gio.TlsCertificate.new_from_file(sys.argv[2]), "127.0.0.1")
view.connect("permission-request", lambda _, request: request.allow() or True)
Gtk.Window(child=view, default_width=160, default_height=120).show_all()
view.load_uri(sys.argv[1])
Gtk.main()
"""


def command(browser: str, link: str, folder: Path) -> list[str]:
    """With the certificate accepted, as a person does at the warning."""
    kept = data_folder() / "phone-camera.pem"
    if browser == "webkit":
        return ["xvfb-run", "--auto-servernum", "/usr/bin/python3", "-c", WEBKIT, link, str(kept)]
    fingerprint = x509.load_pem_x509_certificate(kept.read_bytes()).fingerprint(hashes.SHA256()).hex(":").upper()
    accepted = f"{urlsplit(link).netloc}:\tOID.2.16.840.1.101.3.4.2.1\t{fingerprint}\t\n"
    (folder / "cert_override.txt").write_text(accepted)
    (folder / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in FIREFOX.items()))
    return ["firefox-esr", "--headless", "--no-remote", "--profile", str(folder), link]


def trial(browser: str, folder: Path) -> str:
    with closing(InvitedPhone("127.0.0.1")) as phone:
        assert phone.sound
        sound, frames, takes = phone.sound.open(), list[Frame](), set[object]()
        deadline = time.monotonic() + PATIENCE_S
        with subprocess.Popen(command(browser, phone.url, folder), start_new_session=True) as running:
            try:
                while time.monotonic() < deadline and not (frames and frames[-1].time - frames[0].time > FILMED_S):
                    if frame := phone.next(0.1):
                        frames.append(frame)
                        takes.add(phone.take)
                blocks: list[Block] = [block for block in sound.read() if block.samples.any()]
            finally:
                os.killpg(running.pid, signal.SIGTERM)
        if not (frames and phone.take):
            return f"nothing: {phone.trouble}"
        heard = f"{blocks[0].time - frames[0].time:.1f} to {blocks[-1].end - frames[0].time:.1f} s" if blocks else "no"
        width, height = frames[0].size_wh
        return f"{phone.take.codec} | {width} x {height} | {len(frames) / FILMED_S:.0f} | {len(takes)} | {heard}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("browsers", nargs="+", choices=("firefox", "webkit"))
    print("| Browser | Codec | Size | Frames a second | Takes | Sound |\n|---|---|---|---|---|---|")
    for browser in parser.parse_args().browsers:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            os.environ["XDG_DATA_HOME"] = folder
            print(f"| {browser} | {trial(browser, Path(folder))} |", flush=True)


if __name__ == "__main__":
    main()
