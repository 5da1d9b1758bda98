"""A phone's camera app, on loopback."""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2

PERIOD_S = 1 / 30


class Phone(ThreadingHTTPServer):
    """Streams `picture` as MJPEG at /video while it is `on`, and serves `files` by their paths."""

    daemon_threads = True

    def __init__(self, picture, files):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.picture, self.files, self.on = picture, files, True
        self.url = f"http://127.0.0.1:{self.server_address[1]}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        phone = self.server
        with suppress(ConnectionError):
            if self.path == "/video" and phone.on:
                self._begin("multipart/x-mixed-replace; boundary=frame")
                while phone.on:
                    jpeg = cv2.imencode(".jpg", phone.picture)[1].tobytes()
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                    self.wfile.write(head.encode() + jpeg + b"\r\n")
                    time.sleep(PERIOD_S)
            elif self.path in phone.files:
                self._begin("application/octet-stream")
                self.wfile.write(phone.files[self.path])
            else:
                self.send_error({"/locked": 401, "/video": 503}.get(self.path, 404))

    def _begin(self, kind):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def phone(picture=None, **files):
    with Phone(picture, {f"/{name}": content for name, content in files.items()}) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.on = False
            server.shutdown()
