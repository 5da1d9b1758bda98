// Sends what is captured to the laptop, in numbered parcels, one at a time, each until it has arrived.
// Their layout is in referee/media/devices/parcels.py.

import { pause } from "./api.js";

export const [KEY_PICTURE, PICTURE, SOUND] = [0, 1, 2];
const [DIGEST_BYTES, HEAD_BYTES, ITEM_BYTES] = [32, 25, 13];
const [MOST_BYTES, MOST_ITEMS] = [1024 * 1024, 500];
const [EVERY_MS, RETRY_MS, PATIENCE_MS] = [100, 300, 8000];
const SAVED_UP_S = 15; // Then it is too late to judge them.
const HELD_UP_S = 2;
const [CROWDED_PARCELS, THRIFTY_S] = [8, 60]; // If so many in a row are held up, the Wi-Fi is too slow for a while.
const MOST_REFUSALS = 3;

const now = () => performance.now() / 1000;
const age = (item) => (item ? now() - item.take.began - item.time : 0);

/** The laptop's `status` and answer. The status is 0 if there was none. */
async function send(path, body, options = {}) {
  const binary = body instanceof Uint8Array;
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), PATIENCE_MS);
  try {
    const response = await fetch(path, {
      method: "POST",
      headers: { "Content-Type": binary ? "application/octet-stream" : "application/json" },
      body: binary ? body : JSON.stringify(body),
      signal: giveUp.signal,
      ...options,
    });
    return { ...(await response.json()), status: response.status };
  } catch {
    return { status: 0 };
  } finally {
    clearTimeout(timer);
  }
}

async function pack(number, items) {
  const [{ take }] = items;
  const bytes = new Uint8Array(
    items.reduce((sum, { data }) => sum + ITEM_BYTES + data.length, DIGEST_BYTES + HEAD_BYTES),
  );
  const view = new DataView(bytes.buffer);
  let at = DIGEST_BYTES;
  const put = (kind, size, value) => (view[`set${kind}`](at, value, true), (at += size));
  put("Uint32", 4, number);
  put("Uint32", 4, take.number);
  put("Float64", 8, now() - take.began);
  put("Uint32", 4, take.soundRate);
  put("Uint16", 2, take.angle);
  put("Uint8", 1, take.codec);
  put("Uint8", 1, take.colours.matrix);
  put("Uint8", 1, take.colours.fullRange);
  for (const { kind, time, data } of items) {
    put("Uint8", 1, kind);
    put("Float64", 8, time);
    put("Uint32", 4, data.length);
    bytes.set(data, at);
    at += data.length;
  }
  bytes.set(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes.subarray(DIGEST_BYTES))));
  return bytes;
}

export class Post {
  /** The laptop's last answer: what to show, whether it listens, and which take it cannot read. */
  told = {};
  #page = null;
  #waiting = [];
  #sending = null;
  #heldUp = 0;
  #thriftyUntil = 0;

  get stalled() {
    return age(this.#sending ?? this.#waiting[0]) > HELD_UP_S;
  }

  get crowded() {
    return now() < this.#thriftyUntil;
  }

  /** What is too old is dropped. What follows cannot be decoded without it, so its take has failed. */
  add(item) {
    this.#waiting.push(item);
    if (age(this.#waiting[0]) > SAVED_UP_S) this.#drop();
  }

  /** Asks to be the camera, and resolves to why not, if so: "occupied", "uninvited", "dismissed" or "unanswered". */
  async join(phone, insist) {
    const answer = await send("api/join", { phone, insist });
    this.#drop();
    [this.#page, this.told] = [answer.page, answer];
    return answer.status === 200 ? null : this.#refusal(answer) || "unanswered";
  }

  /** Says why the camera has stopped. The browser sends this even if the page is gone. */
  leave(take, why) {
    if (this.#page) send("api/leave", { page: this.#page, take, why }, { keepalive: true });
  }

  /** Sends until the laptop takes no more, and resolves to why: as for `join`, or null if it should join again. */
  async run() {
    for (let number = 0; ;) {
      const interval = pause(EVERY_MS);
      if (this.#waiting.length) {
        const items = this.#next();
        const answer = await this.#deliver(await pack(number++, items));
        this.#heldUp = age(items.at(-1)) > HELD_UP_S / 2 ? this.#heldUp + 1 : 0;
        this.#sending = null;
        if (answer.status !== 200) return this.#refusal(answer);
        this.told = answer;
        if (this.#heldUp >= CROWDED_PARCELS) this.#thriftyUntil = now() + THRIFTY_S;
      }
      if (age(this.#waiting[0]) < EVERY_MS / 1000) await interval;
    }
  }

  #next() {
    let bytes = 0;
    const [first] = this.#waiting;
    const fits = ({ take, data }, index) =>
      take === first.take && index < MOST_ITEMS && (bytes += data.length) < MOST_BYTES;
    const count = this.#waiting.findIndex((item, index) => !fits(item, index));
    this.#sending = first;
    return this.#waiting.splice(0, count < 0 ? Infinity : Math.max(count, 1));
  }

  async #deliver(parcel) {
    for (let refusals = 0; ; await pause(RETRY_MS)) {
      const answer = await send(`api/parcels?page=${this.#page}`, parcel);
      const passing = [0, 408, 429].includes(answer.status) || answer.status >= 500;
      if (!passing && (answer.status !== 400 || ++refusals === MOST_REFUSALS)) return answer;
    }
  }

  #refusal({ status }) {
    return { 403: "uninvited", 409: "occupied", 423: "dismissed" }[status] ?? null;
  }

  #drop() {
    for (const { take } of this.#waiting.splice(0)) take.failed = true;
  }
}
