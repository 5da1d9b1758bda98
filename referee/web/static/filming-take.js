// One run of the camera without a break, encoded by the best means that this browser has.

import { watchFrames } from "./filming-frames.js";
import { KEY_PICTURE, PICTURE, SOUND } from "./filming-post.js";

const [H264, VP8, JPEG] = [0, 1, 2];
const CONFIGS = new Map([
  [H264, { codec: "avc1.420028", avc: { format: "annexb" } }], // Baseline, which holds no frame back.
  [VP8, { codec: "vp8" }],
]);
const RATE = 30; // The judge's. A camera at 60 has sharper hands, and every other frame is sent.
const MEASURED_FRAMES = 30; // A camera slows down in dim light, whatever rate it states.
const MATRICES = { bt709: 1, bt470bg: 5, smpte170m: 6 }; // As ITU-T H.273 numbers them. 0 stands for unknown.
const KEY_EVERY_S = 2;
const MOST_PIXELS = 1920 * 1080;
const MOST_ENCODING = 15; // Beyond this many frames in the encoder, the phone is too slow, and skips some.
const LONGEST_SKIP_S = 0.2; // Some still go in, since an encoder may have dropped those that it seems to hold.
const MOST_UNANSWERED = 90; // An encoder that gives nothing while so many frames go by has failed without saying so.
const QUALITY = { full: { bitrate: 5e6, jpeg: 0.8 }, thrifty: { bitrate: 1.5e6, jpeg: 0.4 } };

const broken = new Set(); // Encoders that said they would work, and did not.
let takes = 0;

export const screenAngle = () => (screen.orientation?.angle ?? (window.orientation ?? 0) + 360) % 360;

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
  #post;
  #size;
  #encoder = null;
  #config = null;
  #jpegs = Promise.resolve();
  /** The times of the frames in the encoder, and how many have gone by since one came out. */
  #encoding = [];
  #unanswered = 0;
  #worked = false;
  #times = [];
  #sent = -Infinity;
  #keyed = -Infinity;
  #stopping = new AbortController();

  constructor(video, post, soundRate) {
    const [width, height] = (this.#size = [video.videoWidth, video.videoHeight]);
    const even = (side) => 2 * Math.floor((side * Math.min(Math.sqrt(MOST_PIXELS / (width * height)), 1)) / 2);
    Object.assign(this.#canvas, { width: even(width), height: even(height) });
    [this.#video, this.#post, this.soundRate] = [video, post, soundRate];
    this.#chooseEncoder()
      .then(() => watchFrames(video, this.#stopping.signal, (seconds, picture) => this.#film(seconds, picture)))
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
    broken.add(this.codec);
    this.failed = true;
  }

  hear(seconds, samples) {
    this.#send(SOUND, seconds - this.began, new Uint8Array(samples.buffer));
  }

  async #chooseEncoder() {
    const { width, height } = this.#canvas;
    for (const [codec, own] of window.VideoEncoder ? CONFIGS : []) {
      const config = { ...own, width, height, framerate: RATE, latencyMode: "realtime", bitrate: QUALITY.full.bitrate };
      const { supported } = await VideoEncoder.isConfigSupported(config).catch(() => ({}));
      if (!supported || broken.has(codec) || this.#stopping.signal.aborted) continue;
      this.#encoder = new VideoEncoder({
        output: (chunk, about) => {
          const { matrix, fullRange } = about?.decoderConfig?.colorSpace ?? {};
          if (matrix in MATRICES) this.colours = { matrix: MATRICES[matrix], fullRange };
          const data = new Uint8Array(chunk.byteLength);
          chunk.copyTo(data);
          this.#encoded(chunk.type === "key" ? KEY_PICTURE : PICTURE, chunk.timestamp / 1e6, data);
        },
        error: () => this.#fail(),
      });
      this.#encoder.configure(config);
      [this.codec, this.#config] = [codec, config];
      return;
    }
  }

  #film(seconds, picture) {
    const time = seconds - this.began;
    const busy = this.#encoding.length > MOST_ENCODING && time - this.#sent < LONGEST_SKIP_S;
    this.seen = performance.now() / 1000;
    if (!this.#wants(time) || this.failed || this.turned) return;
    if (++this.#unanswered > MOST_UNANSWERED) return this.#fail();
    if (busy) return;
    this.#encoding.push((this.#sent = time));
    const quality = QUALITY[this.#post.crowded ? "thrifty" : "full"];
    const { width, height } = this.#canvas;
    const upright = picture.rotation === 0 && !picture.flip && picture.displayWidth === width;
    if (this.#encoder && upright) return this.#encode(time, quality, picture);
    // A canvas has the picture as it is shown, where the camera's own frame may lie on its side.
    this.#canvas.getContext("2d", { alpha: false }).drawImage(picture, 0, 0, width, height);
    if (this.#encoder) this.#encode(time, quality, this.#canvas);
    else this.#compress(time, quality);
  }

  /** Every n-th frame, for the n that comes nearest the judge's rate. */
  #wants(time) {
    const times = (this.#times = [...this.#times.slice(-MEASURED_FRAMES), time]);
    const period = (time - times[0]) / (times.length - 1) || 1 / RATE;
    const stride = Math.round(1 / (period * RATE));
    return time >= 0 && time - this.#sent > (stride > 1 ? (stride - 0.5) * period : 0);
  }

  #encode(time, { bitrate }, picture) {
    if (bitrate !== this.#config.bitrate) this.#encoder.configure((this.#config = { ...this.#config, bitrate }));
    const frame = new VideoFrame(picture, { timestamp: Math.round(time * 1e6), alpha: "discard" });
    const keyFrame = time - this.#keyed >= KEY_EVERY_S;
    if (keyFrame) this.#keyed = time;
    this.#encoder.encode(frame, { keyFrame });
    frame.close();
  }

  #compress(time, { jpeg }) {
    const blob = new Promise((resolve) => this.#canvas.toBlob(resolve, "image/jpeg", jpeg));
    this.#jpegs = this.#jpegs
      .then(async () => this.#encoded(KEY_PICTURE, time, new Uint8Array(await (await blob).arrayBuffer())))
      .catch(() => {}); // That frame is missing.
  }

  #encoded(kind, time, data) {
    this.#encoding = this.#encoding.filter((other) => other > time);
    [this.#unanswered, this.#worked] = [0, true];
    this.#send(kind, time, data);
  }

  #fail() {
    if (this.#worked) this.failed = true;
    else this.giveUpCodec();
  }

  #send(kind, time, data) {
    if (!this.#stopping.signal.aborted && time >= 0 && data.length) this.#post.add({ take: this, kind, time, data });
  }
}
