// Frame-exact playback. The server sends a video as chunks of JPEG frames, and a player draws them on a canvas.
// A frame is { time, jpeg, chunk, index }.

import { request } from "../common/api.js";

const CACHED_CHUNKS = 40; // Twenty seconds, in about 60 MB.
const TOLERANCE_S = 0.00075; // Records round times to the millisecond.

/** A whole video, fetched chunk by chunk. */
export class VideoFrames {
  #chunks = new Map();

  constructor({ width, height, last_frame_at, chunk_s }) {
    Object.assign(this, { width, height, lastTime: last_frame_at, chunkSeconds: chunk_s });
  }

  /** The last frame that starts at or before that time. */
  async at(time) {
    const limit = Math.min(Math.max(time, 0), this.lastTime) + TOLERANCE_S;
    for (let number = Math.floor(limit / this.chunkSeconds); number >= 0; number--) {
      const frame = (await this.#chunk(number)).findLast((frame) => frame.time <= limit);
      if (frame) return frame;
    }
    return (await this.#chunk(0))[0];
  }

  /** The first frame at or after that time, or else the video's last. */
  async from(time) {
    const frame = await this.at(time);
    return frame.time < time - TOLERANCE_S ? this.neighbour(frame, 1) : frame;
  }

  /** The next frame (1) or the previous one (-1), however far away in time. At either end, the same one. */
  async neighbour(frame, direction) {
    const near = (await this.#chunk(frame.chunk))[frame.index + direction];
    if (near) return near;
    for (let number = frame.chunk + direction; this.#exists(number); number += direction) {
      const frames = await this.#chunk(number);
      if (frames.length) return frames.at(direction > 0 ? 0 : -1);
    }
    return frame;
  }

  /** Fetches the next chunk in that direction before it is needed. */
  prefetch(frame, direction) {
    if (this.#exists(frame.chunk + direction)) this.#chunk(frame.chunk + direction);
  }

  #exists(number) {
    return number >= 0 && number * this.chunkSeconds <= this.lastTime + TOLERANCE_S;
  }

  #chunk(number) {
    let chunk = this.#chunks.get(number);
    if (!chunk) {
      chunk = fetchFrames(`api/frames?number=${number}`, number);
      chunk.catch(() => this.#chunks.delete(number));
    }
    this.#chunks.delete(number); // A Map keeps insertion order, so the least recently used chunk is first.
    this.#chunks.set(number, chunk);
    if (this.#chunks.size > CACHED_CHUNKS) this.#chunks.delete(this.#chunks.keys().next().value);
    return chunk;
  }
}

/** A few seconds of frames that were fetched at once, with the same methods as `VideoFrames`. */
export class Clip {
  constructor(frames) {
    Object.assign(this, { frames, lastTime: frames.at(-1).time });
  }

  at = (time) => this.frames.findLast((frame) => frame.time <= time) ?? this.frames[0];
  from = (time) => this.frames.find((frame) => frame.time >= time - TOLERANCE_S) ?? this.frames.at(-1);
  neighbour = (frame, direction) => this.frames[frame.index + direction] ?? frame;
  prefetch() {}
}

export async function fetchFrames(path, chunk = 0) {
  const bytes = new Uint8Array(await (await request(path)).arrayBuffer());
  let end = bytes.indexOf("\n".charCodeAt(0)) + 1;
  return JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))).map(([time, size], index) => {
    end += size;
    return { time, jpeg: bytes.subarray(end - size, end), chunk, index };
  });
}

const MAX_TICK_S = 0.1; // After a longer wait for frames, playback resumes where it was instead of jumping.

/** Fires "frame" for each frame shown, with `detail.bySeek` after a `seek`, and "change" on play, pause or new rate. */
export class Player extends EventTarget {
  frame;
  rate = 1;
  #run = null;
  #seeks = 0;
  #queue = Promise.resolve();
  #waiting = 0;

  constructor(video, canvas) {
    super();
    Object.assign(this, { video, canvas });
  }

  get playing() {
    return this.#run !== null;
  }

  get busy() {
    return this.#waiting > 0;
  }

  /** Drops every move that is still waiting, so that scrubbing never falls behind. */
  seek(time) {
    this.pause();
    this.#seeks++;
    return this.#move(() => this.video.from(time), true);
  }

  /** Steps are queued: five taps are five frames, however slowly they load. */
  step(direction) {
    this.pause();
    return this.#move(async () => {
      const frame = await this.video.neighbour(this.frame, direction);
      this.video.prefetch(frame, direction);
      return frame;
    });
  }

  skip(seconds) {
    this.pause();
    return this.#move(async () => {
      const frame = await this.video.at(this.frame.time + seconds);
      return frame.time === this.frame.time ? this.video.neighbour(frame, Math.sign(seconds)) : frame;
    });
  }

  setRate(rate) {
    this.rate = rate;
    this.#changed();
  }

  pause() {
    this.#run = null;
    this.#changed();
  }

  toggle() {
    if (this.playing) return this.pause();
    if (this.frame?.time >= this.video.lastTime) this.seek(0);
    return this.play();
  }

  async play(until = Infinity) {
    const run = (this.#run = Symbol());
    this.#changed();
    try {
      await this.#queue;
      let [time, before] = [this.frame.time, await nextPaint()];
      while (this.#run === run && time < Math.min(until, this.video.lastTime)) {
        const now = await nextPaint();
        time = Math.min(time + Math.min(now - before, MAX_TICK_S) * this.rate, until);
        before = now;
        await this.#show(await this.video.at(time), () => this.#run === run);
        this.video.prefetch(this.frame, 1);
      }
    } finally {
      if (this.#run === run) this.pause();
    }
  }

  #move(find, bySeek = false) {
    const seeks = this.#seeks;
    const isCurrent = () => seeks === this.#seeks;
    const move = this.#queue.then(async () => isCurrent() && this.#show(await find(), isCurrent, bySeek));
    this.#queue = move.catch(() => {});
    this.#wait(1);
    return move.finally(() => this.#wait(-1));
  }

  async #show(frame, isCurrent, bySeek = false) {
    if (frame === this.frame) return;
    const picture = await createImageBitmap(new Blob([frame.jpeg], { type: "image/jpeg" }));
    if (isCurrent()) {
      Object.assign(this.canvas, { width: picture.width, height: picture.height });
      this.canvas.getContext("2d").drawImage(picture, 0, 0);
      this.frame = frame;
      this.dispatchEvent(new CustomEvent("frame", { detail: { bySeek } }));
    }
    picture.close();
  }

  #wait(change) {
    this.#waiting += change;
    this.canvas.setAttribute("aria-busy", this.busy);
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}

const nextPaint = () => new Promise((resolve) => requestAnimationFrame((ms) => resolve(ms / 1000)));
