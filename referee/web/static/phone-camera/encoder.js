// Encodes a take (one unbroken run of the camera) as H.264, VP8 or JPEG, whichever works first in this browser.

import { watchFrames } from "./capture.js";
import { DELTA_FRAME, KEY_FRAME, SOUND } from "./sender.js";

const [H264, VP8, JPEG] = [0, 1, 2];
const CONFIGS = new Map([
  [H264, { codec: "avc1.420028", avc: { format: "annexb" } }], // The baseline profile, which never delays a frame.
  [VP8, { codec: "vp8" }],
]);
const RATE = 30; // The judge's frame rate. The camera runs at 60 for less blur, and every other frame is sent.
const MEASURED_FRAMES = 30; // The rate is measured over these, since a camera slows down in dim light.
const MATRICES = { bt709: 1, bt470bg: 5, smpte170m: 6 }; // As ITU-T H.273 numbers them. 0 stands for unknown.
const KEY_EVERY_S = 2;
const MAX_PIXELS = 1920 * 1080;
const MAX_QUEUED = 15; // With more frames in the encoder, the phone is too slow and frames are skipped.
const MAX_SKIP_S = 0.2; // Never skip for longer, since an encoder may have silently dropped its queue.
const MAX_WITHOUT_OUTPUT = 90; // An encoder with no output for this many frames has failed silently.
const QUALITY = { full: { bitrate: 5e6, jpeg: 0.8 }, low: { bitrate: 1.5e6, jpeg: 0.4 } };

const brokenCodecs = new Set(); // Codecs that claimed support, and then failed.
let takes = 0;

const screenAngle = () => (screen.orientation?.angle ?? (window.orientation ?? 0) + 360) % 360;

export class Take {
  number = ++takes;
  began = performance.now() / 1000;
  angle = screenAngle();
  codec = JPEG;
  colours = { matrix: 0, fullRange: false };
  /** When the camera last gave a frame. */
  seen = this.began;
  failed = false;
  #canvas = document.createElement("canvas");
  #video;
  #sender;
  #size;
  #encoder = null;
  #config = null;
  #jpegs = Promise.resolve();
  /** The times of the frames in the encoder, and how many have gone by since one came out. */
  #encoding = [];
  #withoutOutput = 0;
  #worked = false;
  #times = [];
  #lastTime = -Infinity;
  #lastKeyTime = -Infinity;
  #stopping = new AbortController();

  constructor(video, sender, soundRate) {
    const [width, height] = (this.#size = [video.videoWidth, video.videoHeight]);
    const even = (side) => 2 * Math.floor((side * Math.min(Math.sqrt(MAX_PIXELS / (width * height)), 1)) / 2);
    Object.assign(this.#canvas, { width: even(width), height: even(height) });
    [this.#video, this.#sender, this.soundRate] = [video, sender, soundRate];
    this.#chooseEncoder()
      .then(() => watchFrames(video, this.#stopping.signal, (seconds, picture) => this.#addFrame(seconds, picture)))
      .catch(() => (this.failed = true));
  }

  /** Whether the picture has turned since the take began. */
  get turned() {
    return (
      this.#video.videoWidth !== this.#size[0] ||
      this.#video.videoHeight !== this.#size[1] ||
      this.angle !== screenAngle()
    );
  }

  stop() {
    this.#stopping.abort();
    if (this.#encoder?.state === "configured") this.#encoder.close();
  }

  /** The next take uses another codec. */
  giveUpCodec() {
    brokenCodecs.add(this.codec);
    this.failed = true;
  }

  addSound(seconds, samples) {
    this.#send(SOUND, seconds - this.began, new Uint8Array(samples.buffer));
  }

  async #chooseEncoder() {
    const { width, height } = this.#canvas;
    for (const [codec, own] of window.VideoEncoder ? CONFIGS : []) {
      const config = { ...own, width, height, framerate: RATE, latencyMode: "realtime", bitrate: QUALITY.full.bitrate };
      const { supported } = await VideoEncoder.isConfigSupported(config).catch(() => ({}));
      if (!supported || brokenCodecs.has(codec) || this.#stopping.signal.aborted) continue;
      this.#encoder = new VideoEncoder({
        output: (chunk, about) => {
          const { matrix, fullRange } = about?.decoderConfig?.colorSpace ?? {};
          if (matrix in MATRICES) this.colours = { matrix: MATRICES[matrix], fullRange };
          const data = new Uint8Array(chunk.byteLength);
          chunk.copyTo(data);
          this.#encoded(chunk.type === "key" ? KEY_FRAME : DELTA_FRAME, chunk.timestamp / 1e6, data);
        },
        error: () => this.#fail(),
      });
      this.#encoder.configure(config);
      [this.codec, this.#config] = [codec, config];
      return;
    }
  }

  #addFrame(seconds, picture) {
    const time = seconds - this.began;
    const busy = this.#encoding.length > MAX_QUEUED && time - this.#lastTime < MAX_SKIP_S;
    this.seen = performance.now() / 1000;
    if (!this.#wants(time) || this.failed || this.turned) return;
    if (++this.#withoutOutput > MAX_WITHOUT_OUTPUT) return this.#fail();
    if (busy) return;
    this.#encoding.push((this.#lastTime = time));
    const quality = QUALITY[this.#sender.congested ? "low" : "full"];
    const { width, height } = this.#canvas;
    const upright = picture.rotation === 0 && !picture.flip && picture.displayWidth === width;
    if (this.#encoder && upright) return this.#encode(time, quality, picture);
    // Drawing to a canvas makes the picture upright. The camera's own frame may be rotated.
    this.#canvas.getContext("2d", { alpha: false }).drawImage(picture, 0, 0, width, height);
    if (this.#encoder) this.#encode(time, quality, this.#canvas);
    else this.#encodeJpeg(time, quality);
  }

  /** Takes every n-th frame, with the n that comes nearest to the judge's rate. */
  #wants(time) {
    const times = (this.#times = [...this.#times.slice(-MEASURED_FRAMES), time]);
    const period = (time - times[0]) / (times.length - 1) || 1 / RATE;
    const stride = Math.round(1 / (period * RATE));
    return time >= 0 && time - this.#lastTime > (stride > 1 ? (stride - 0.5) * period : 0);
  }

  #encode(time, { bitrate }, picture) {
    if (bitrate !== this.#config.bitrate) this.#encoder.configure((this.#config = { ...this.#config, bitrate }));
    const frame = new VideoFrame(picture, { timestamp: Math.round(time * 1e6), alpha: "discard" });
    const keyFrame = time - this.#lastKeyTime >= KEY_EVERY_S;
    if (keyFrame) this.#lastKeyTime = time;
    this.#encoder.encode(frame, { keyFrame });
    frame.close();
  }

  #encodeJpeg(time, { jpeg }) {
    const blob = new Promise((resolve) => this.#canvas.toBlob(resolve, "image/jpeg", jpeg));
    this.#jpegs = this.#jpegs
      .then(async () => this.#encoded(KEY_FRAME, time, new Uint8Array(await (await blob).arrayBuffer())))
      .catch(() => {}); // That frame is missing.
  }

  #encoded(kind, time, data) {
    this.#encoding = this.#encoding.filter((other) => other > time);
    [this.#withoutOutput, this.#worked] = [0, true];
    this.#send(kind, time, data);
  }

  #fail() {
    if (this.#worked) this.failed = true;
    else this.giveUpCodec();
  }

  #send(kind, time, data) {
    if (!this.#stopping.signal.aborted && time >= 0 && data.length) this.#sender.add({ take: this, kind, time, data });
  }
}
