// Finds a video's frames, which the server sends in reels. A frame is { time, jpeg, reel, index }.

import { request } from "./api.js";

const KEPT_REELS = 40; // Twenty seconds, in about 60 MB.
const ROUNDING_S = 0.00075; // Records round times to the millisecond.

export class Film {
  #reels = new Map();

  constructor({ width, height, last_frame_at, reel_s }) {
    Object.assign(this, { width, height, lastTime: last_frame_at, reelSeconds: reel_s });
  }

  /** The frame on show at that time: the last one that has begun. */
  async at(time) {
    const limit = Math.min(Math.max(time, 0), this.lastTime) + ROUNDING_S;
    for (let number = Math.floor(limit / this.reelSeconds); number >= 0; number--) {
      const frame = (await this.#reel(number)).findLast((frame) => frame.time <= limit);
      if (frame) return frame;
    }
    return (await this.#reel(0))[0];
  }

  /** The first frame that shows what happened at that time, or the film's last. */
  async from(time) {
    const frame = await this.at(time);
    return frame.time < time - ROUNDING_S ? this.beside(frame, 1) : frame;
  }

  /** The next frame (1) or the previous one (-1), however far away in time. At either end, the same one. */
  async beside(frame, direction) {
    const near = (await this.#reel(frame.reel))[frame.index + direction];
    if (near) return near;
    for (let number = frame.reel + direction; this.#exists(number); number += direction) {
      const frames = await this.#reel(number);
      if (frames.length) return frames.at(direction > 0 ? 0 : -1);
    }
    return frame;
  }

  /** Fetches the reel that comes next in that direction before it is needed. */
  expect(frame, direction) {
    if (this.#exists(frame.reel + direction)) this.#reel(frame.reel + direction);
  }

  #exists(number) {
    return number >= 0 && number * this.reelSeconds <= this.lastTime + ROUNDING_S;
  }

  #reel(number) {
    let reel = this.#reels.get(number);
    if (!reel) {
      reel = fetchFrames(`api/reel?number=${number}`, number);
      reel.catch(() => this.#reels.delete(number));
    }
    this.#reels.delete(number); // A map keeps its order, so the reel used longest ago is first.
    this.#reels.set(number, reel);
    if (this.#reels.size > KEPT_REELS) this.#reels.delete(this.#reels.keys().next().value);
    return reel;
  }
}

/** A few seconds that were fetched whole. A player takes it in place of a film. */
export class Clip {
  constructor(frames) {
    Object.assign(this, { frames, lastTime: frames.at(-1).time });
  }

  at = (time) => this.frames.findLast((frame) => frame.time <= time) ?? this.frames[0];
  from = (time) => this.frames.find((frame) => frame.time >= time - ROUNDING_S) ?? this.frames.at(-1);
  beside = (frame, direction) => this.frames[frame.index + direction] ?? frame;
  expect() {}
}

export async function fetchFrames(path, reel = 0) {
  const bytes = new Uint8Array(await (await request(path)).arrayBuffer());
  let end = bytes.indexOf("\n".charCodeAt(0)) + 1;
  return JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))).map(([time, size], index) => {
    end += size;
    return { time, jpeg: bytes.subarray(end - size, end), reel, index };
  });
}
