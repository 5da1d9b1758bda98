"""A real Chromium as the phone, over HTTPS and under a name that it does not trust, and the server without it."""

import gc
import json
import ssl
import time
from asyncio.sslproto import SSLProtocol
from contextlib import closing, contextmanager
from datetime import timedelta
from http.client import HTTPSConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from referee.media.devices.phone import PhoneProblem
from referee.media.devices.phone_protocol import MAX_CHUNK_BYTES
from referee.storage import data_folder
from referee.web.phones.camera import InvitedPhone, tls_context
from tests.live.rig import rigged, wait_for
from tests.media.clips import PATCHES, chart, patches_of, write_clip
from tests.media.devices.filming import JPEG, chunks, encoded
from tests.web.browsing import LAPTOP, PATIENCE_MS, PHONE, chromium, visiting

NAME = "laptop.test"
HIDE = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
CALL = """(muted) => Object.defineProperty(
  document.querySelector("video").srcObject.getVideoTracks()[0], "muted", { value: muted, configurable: true })"""
SPY = """
const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = (wanted) => ask((window.wanted = wanted));
window.locks = [];
navigator.wakeLock.request = async () => locks[locks.push({ released: false }) - 1];
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    clip = write_clip(tmp_path_factory.mktemp("camera") / "chart.y4m", [chart((320, 180))], "wrapped_avframe")
    camera = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    with chromium(
        *camera, f"--use-file-for-fake-video-capture={clip}", f"--host-resolver-rules=MAP {NAME} 127.0.0.1"
    ) as running:
        yield running


@pytest.fixture
def phone(monkeypatch):
    monkeypatch.setattr("referee.web.server.HTTPS_PORT", 0)
    with closing(InvitedPhone("127.0.0.1")) as invited:
        yield invited


@contextmanager
def scanning(browser, url, script=""):
    with browser.new_context(**PHONE, ignore_https_errors=True, locale="en") as context:
        context.set_default_timeout(PATIENCE_MS)
        page, hosts, errors = context.new_page(), set(), []
        page.on("request", lambda asked: hosts.add(urlsplit(asked.url).hostname))
        page.on("pageerror", lambda error: errors.append(error.message))
        page.add_init_script(script)
        page.goto(url.replace("127.0.0.1", NAME))
        yield page
        assert (hosts, errors) == ({NAME}, [])


def new_take(phone):
    """Its first frame."""
    before = phone.take
    return wait_for(lambda: (frame := phone.next(0.05)) and phone.take is not before and frame)


@pytest.mark.parametrize(
    ("without", "codec"),
    [
        ("", "h264"),
        (
            "delete window.MediaStreamTrackProcessor; const can = VideoEncoder.isConfigSupported;"
            "VideoEncoder.isConfigSupported = async (config) => (config.codec === 'vp8' ? can(config) : {})",
            "vp8",
        ),
        ("delete window.VideoEncoder; delete window.VideoFrame", "mjpeg"),
    ],
    ids=["direct", "drawn", "jpeg"],
)
def test_each_kind_of_browser_sends_true_colours_and_its_sound_on_one_clock(browser, phone, without, codec):
    sound, blocks = phone.sound.open(), []
    with scanning(browser, phone.url, SPY + without) as page:
        first = new_take(phone)
        wait_for(lambda: blocks.extend(sound.read()) or any(block.samples.any() for block in blocks))
        wanted = page.evaluate("wanted")
    assert (phone.take.codec, first.size_wh) == (codec, (320, 180))
    assert abs(patches_of(first.picture()) - PATCHES).max() <= 8
    assert first.time - 5 < blocks[0].time < phone.time_of(time.monotonic())
    assert (wanted["video"]["facingMode"], wanted["video"]["frameRate"]) == ("environment", 60)
    assert not any(wanted["audio"].values())


def test_an_encoder_that_gives_nonsense_or_nothing_is_given_up(browser, phone):
    """WebKit on Linux does both, and reports no error."""
    faults = """
    const { configure, encode } = VideoEncoder.prototype;
    VideoEncoder.prototype.configure = function (config) {
      this.mute = config.codec === "vp8";
      configure.call(this, { ...config, avc: { format: "avc" } });
    };
    VideoEncoder.prototype.encode = function (...given) { this.mute || encode.apply(this, given) };
    """
    with scanning(browser, phone.url, faults):
        wait_for(lambda: phone.next(0.05) or phone.reply["unreadable"])
        new_take(phone)
    assert phone.take.codec == "mjpeg"


def test_it_films_again_after_a_lock_a_call_a_turn_a_stall_and_a_reload(browser, phone):
    with scanning(browser, phone.url, SPY) as page:
        new_take(phone)
        for event, problem in [(HIDE, PhoneProblem.HIDDEN), (CALL, PhoneProblem.INTERRUPTED)]:
            page.evaluate(event, True)
            wait_for(lambda problem=problem: phone.problem is problem)
            page.evaluate("locks[0].released = true")
            page.evaluate(event, False)
            new_take(phone)
        assert page.evaluate("locks.length") == 2

        pose = phone.take.pose
        page.evaluate("Object.defineProperty(screen.orientation, 'angle', { value: 270 })")
        new_take(phone)
        assert phone.take.pose != pose

        take, frames = phone.take, [phone.latest]
        page.context.set_offline(True)
        expect(page.get_by_role("alert")).to_contain_text("not getting through")
        back = phone.time_of(time.monotonic())
        page.context.set_offline(False)
        while frames[-1].time < back:
            frames.append(wait_for(lambda: phone.next(0.05)))
        assert phone.take is take
        assert any(back - 1.8 < frame.time < back - 0.2 for frame in frames)

        page.reload()
        new_take(phone)
        assert phone.take.pose == pose
        page.goto(page.url.partition("?")[0] + "static/logo.svg")
        wait_for(lambda: phone.problem in (PhoneProblem.CLOSED, PhoneProblem.HIDDEN))


def test_a_second_phone_must_ask_and_a_refused_camera_is_explained(browser, phone, monkeypatch):
    monkeypatch.setattr("referee.media.devices.phone.LOST_AFTER_S", 60)
    refuse = "navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', 'NotAllowedError'))"
    with scanning(browser, phone.url) as first:
        new_take(phone)
        with scanning(browser, phone.url, refuse) as second:
            expect(second.get_by_role("alert")).to_have_text("Another phone is filming.")
            assert phone.problem is None
            second.get_by_role("button", name="Film with this phone instead").tap()
            expect(second.get_by_role("alert")).to_contain_text("may not use the camera")
            wait_for(lambda: phone.problem is PhoneProblem.REFUSED)
        expect(first.get_by_role("alert")).to_have_text("Another phone is filming.")
        assert first.evaluate("document.querySelector('video').srcObject") is None


def test_the_set_up_page_explains_the_warning_and_puts_the_code_away(browser, tmp_path, monkeypatch):
    for module in ("viewers", "camera"):
        monkeypatch.setattr(f"referee.web.phones.{module}.home_addresses", lambda: ["127.0.0.1"])
    with rigged(tmp_path / "game.jsonl", [], begin="setup") as rig, visiting(browser, **LAPTOP, locale="en") as laptop:
        laptop.goto(rig.url)
        laptop.get_by_role("button", name="Change camera").click()
        laptop.get_by_role("button", name="Film with a phone").click()
        expect(laptop.get_by_role("dialog")).to_contain_text("will warn that the connection is not private")
        link = laptop.locator(".invitation img").get_attribute("alt")
        assert link.partition("=")[2] not in json.dumps(rig.state)  # Scoreboards get that state too.
        with scanning(browser, link) as page:
            expect(laptop.get_by_role("dialog")).to_have_count(0)
            expect(page.locator("#advice")).to_contain_text("Stand the figures in a circle")


def test_a_phone_is_told_that_it_is_no_longer_the_camera(browser, phone):
    with scanning(browser, phone.url) as page:
        wait_for(lambda: phone.problem is None)
        phone.close()
        expect(page.get_by_role("alert")).to_contain_text("no longer the camera")
        assert page.evaluate("document.querySelector('video').srcObject") is None


def test_android_films_with_its_main_lens_and_offers_the_others(browser, phone):
    android = """
    const labels = ["camera2 1, facing front", "camera2 2, facing back", "camera2 0, facing back"];
    navigator.mediaDevices.enumerateDevices = async () =>
      labels.map((label) => ({ kind: "videoinput", label, deviceId: label[8] }));
    const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = ({ video: { deviceId, ...video }, audio }) =>
      ((window.lens = deviceId?.exact), ask({ video, audio }));
    """
    with scanning(browser, phone.url, android) as page:
        new_take(phone)
        assert page.evaluate("lens") == "0"
        page.get_by_role("button", name="Change lens (1 of 2)").tap()
        new_take(phone)
        assert page.evaluate("lens") == "2"


def test_apples_stamps_are_moved_back_from_delivery_to_capture(browser, phone):
    safari = 'Object.defineProperty(navigator, "vendor", { value: "Apple Computer, Inc." }); delete window.VideoEncoder'
    with scanning(browser, phone.url, safari) as page:
        stamp = page.evaluate("""async () => {
          const { watchFrames } = await import("/static/phone-camera/capture.js");
          const shown = (call) => setTimeout(() => call(2010, { captureTime: 2000, presentationTime: 2005 }));
          const stop = new AbortController();
          const video = { requestVideoFrameCallback: shown };
          return new Promise((resolve) => watchFrames(video, stop.signal, (at) => (stop.abort(), resolve(at))));
        }""")
    assert stamp == pytest.approx(1.95)


def ask(phone, path, body=None, token=None, **headers):
    """The status and the body, from a client that trusts only the kept certificate."""
    address, trusting = urlsplit(phone.url), ssl.create_default_context(cafile=data_folder() / "phone-camera.pem")
    kind = "application/octet-stream" if isinstance(body, bytes) else "application/json"
    cookie = f"__Host-{address.query}" if token is None else f"__Host-token={token}"
    with closing(HTTPSConnection(address.hostname, address.port, context=trusting)) as connection:
        sent = json.dumps(body) if isinstance(body, dict) else body
        connection.request(
            "GET" if body is None else "POST", path, sent, {"Cookie": cookie, "Content-Type": kind, **headers}
        )
        answer = connection.getresponse()
        return answer.status, answer.read()


def test_nothing_is_shown_or_accepted_without_the_token_and_bad_posts_do_no_harm(phone):
    path = f"/api/chunks?page={json.loads(ask(phone, '/api/join', {'phone': 'mine'})[1])['page']}"
    first, second = chunks(encoded(6, JPEG))
    for where, body in [
        ("/", None),
        ("/static/phone-camera/phone-camera.js", None),
        ("/api/join", {"phone": "x"}),
        (path, first),
    ]:
        assert [ask(phone, where, body, token)[0] for token in ("", "wrong")] == [403, 403]
    status, words = ask(phone, "/", token="yesterday's", Accept="text/html,*/*")
    assert (status, b"<h3>This link has expired" in words) == (403, True)
    assert ask(phone, path, first, Origin="https://elsewhere.test")[0] == 403
    assert [ask(phone, where)[0] for where in ("/", "/api/picture", "/api/live")] == [200, 404, 404]
    assert ask(phone, "/api/chunks?page=other", first)[0] == 409
    assert ask(phone, path, b"x", **{"Content-Length": str(MAX_CHUNK_BYTES + 1)})[0] == 400
    assert phone.next(0) is None
    assert [ask(phone, path, body)[0] for body in (first[:-1], second, first, first)] == [400, 200, 200, 200]
    assert len(list(iter(lambda: phone.next(0), None))) == 6


def test_closed_connections_do_not_pile_up(phone, monkeypatch):
    monkeypatch.setattr("referee.web.server.CONNECTIONS_PER_GC", 20)
    gc.disable()
    try:
        assert {ask(phone, "/", token="wrong")[0] for _ in range(45)} == {403}
        assert sum(type(thing) is SSLProtocol for thing in gc.get_objects()) < 30
    finally:
        gc.enable()


def test_the_certificate_is_kept_until_it_is_damaged_or_runs_out(monkeypatch):
    def kept():
        tls_context("192.168.1.4")
        return (data_folder() / "phone-camera.pem").read_bytes()

    first = kept()
    assert (kept(), (data_folder() / "phone-camera.pem").stat().st_mode & 0o077) == (first, 0)
    (data_folder() / "phone-camera.pem").write_bytes(first[:-99])
    second = kept()
    monkeypatch.setattr("referee.web.phones.camera.CLOCK_SLACK", timedelta(days=799))
    assert len({first, first[:-99], second, kept()}) == 4
