// Sends frames and sound to the laptop in numbered chunks, one at a time, retrying each until it arrives.
// referee/media/devices/phone/protocol.py describes their layout.

import { sleep } from "../common/dom.js";

export const [KEY_FRAME, DELTA_FRAME, SOUND] = [0, 1, 2];
const [DIGEST_BYTES, HEAD_BYTES, ITEM_BYTES] = [32, 25, 13];
const [MAX_BYTES, MAX_ITEMS] = [1024 * 1024, 500];
const [INTERVAL_MS, RETRY_MS, TIMEOUT_MS] = [100, 300, 8000];
const MAX_AGE_S = 15; // Older frames are too late to judge.
const STALLED_S = 2;
const SLOW_PACKETS = 8; // After this many delayed chunks in a row, the quality is lowered.
const LOW_QUALITY_S = 60;
const MAX_REJECTIONS = 3;

const now = () => performance.now() / 1000;
const age = (item) => (item ? now() - item.take.began - item.time : 0);

/** The laptop's answer with its HTTP `status`, which is 0 if none came. */
async function send(path, body, options = {}) {
  const binary = body instanceof Uint8Array;
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(path, {
      method: "POST",
      headers: { "Content-Type": binary ? "application/octet-stream" : "application/json" },
      body: binary ? body : JSON.stringify(body),
      signal: timeout.signal,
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

export class Sender {
  /** The laptop's last answer: what to show, whether it listens, and which take it cannot read. */
  status = {};
  #page = null;
  #queue = [];
  #sending = null;
  #slowChunks = 0;
  #congestedUntil = 0;

  get stalled() {
    return age(this.#sending ?? this.#queue[0]) > STALLED_S;
  }

  get congested() {
    return now() < this.#congestedUntil;
  }

  /** Drops the queue if it is too old. Later frames cannot be decoded without it, so their take fails. */
  add(item) {
    this.#queue.push(item);
    if (age(this.#queue[0]) > MAX_AGE_S) this.#drop();
  }

  /** Asks to be the camera. Resolves to null, or to "occupied", "uninvited", "dismissed" or "unanswered". */
  async join(phone, takeOver) {
    const answer = await send("api/join", { phone, insist: takeOver });
    this.#drop();
    [this.#page, this.status] = [answer.page, answer];
    return answer.status === 200 ? null : this.#rejection(answer) || "unanswered";
  }

  /** Reports why the camera has stopped. The browser sends this even if the page is closing. */
  leave(take, why) {
    if (this.#page) send("api/leave", { page: this.#page, take, why }, { keepalive: true });
  }

  /** Sends until the laptop rejects a chunk. Resolves to the reason, as `join` does, or to null to join again. */
  async run() {
    for (let number = 0; ;) {
      const interval = sleep(INTERVAL_MS);
      if (this.#queue.length) {
        const items = this.#next();
        const answer = await this.#deliver(await pack(number++, items));
        this.#slowChunks = age(items.at(-1)) > STALLED_S / 2 ? this.#slowChunks + 1 : 0;
        this.#sending = null;
        if (answer.status !== 200) return this.#rejection(answer);
        this.status = answer;
        if (this.#slowChunks >= SLOW_PACKETS) this.#congestedUntil = now() + LOW_QUALITY_S;
      }
      if (age(this.#queue[0]) < INTERVAL_MS / 1000) await interval;
    }
  }

  #next() {
    let bytes = 0;
    const [first] = this.#queue;
    const fits = ({ take, data }, index) =>
      take === first.take && index < MAX_ITEMS && (bytes += data.length) < MAX_BYTES;
    const count = this.#queue.findIndex((item, index) => !fits(item, index));
    this.#sending = first;
    return this.#queue.splice(0, count < 0 ? Infinity : Math.max(count, 1));
  }

  async #deliver(chunk) {
    for (let rejections = 0; ; await sleep(RETRY_MS)) {
      const answer = await send(`api/chunks?page=${this.#page}`, chunk);
      const temporary = [0, 408, 429].includes(answer.status) || answer.status >= 500;
      if (!temporary && (answer.status !== 400 || ++rejections === MAX_REJECTIONS)) return answer;
    }
  }

  #rejection({ status }) {
    return { 403: "uninvited", 409: "occupied", 423: "dismissed" }[status] ?? null;
  }

  #drop() {
    for (const { take } of this.#queue.splice(0)) take.failed = true;
  }
}
