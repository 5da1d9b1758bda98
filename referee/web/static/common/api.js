// Requests to the server, and the game's report as the server last sent it.

import { guardDoubleTap, sleep } from "./dom.js";
import { errorText, say } from "./i18n.js";

const POLL_MS = 1000;
const TIMED_OUT = 408;

export const ROUNDING_S = 0.001; // Records round times to the millisecond.

/**
 * Fetches, or throws an error with a translated message. The error has the server's `answer`, or is `unreachable`.
 * A `body` makes it a POST. A Blob is sent as it is, and anything else as JSON.
 */
export async function request(path, body, more) {
  if (body) guardDoubleTap();
  const bytes = body instanceof Blob;
  const options = body && {
    method: "POST",
    headers: { "Content-Type": bytes ? "application/octet-stream" : "application/json" },
    body: bytes ? body : JSON.stringify(body),
  };
  const response = await fetch(path, { ...options, ...more }).catch(throwUnreachable);
  dispatchEvent(new Event("answered"));
  if (response.ok) return response;
  if (response.status === TIMED_OUT) throwUnreachable();
  const answer = await response.json().catch(throwUnreachable);
  throw Object.assign(new Error(errorText(answer)), { answer });
}

export const json = async (...args) => (await request(...args)).json().catch(throwUnreachable);

/** The request may or may not have arrived. */
function throwUnreachable() {
  throw Object.assign(new Error(say("no_answer")), { unreachable: true });
}

/** Fires "change" when `state` (the game's report) or `saving` changes. */
export class Game extends EventTarget {
  state;
  saving = false;

  /** `match` is the id of one of a live session's games. Without it, this is the current game. */
  constructor(match) {
    super();
    this.match = match;
  }

  /** A copy that keeps referring to this live game after a rematch. */
  pinned(match) {
    return Object.assign(new Game(match), { state: this.state });
  }

  /** The URL of one of this game's API routes. */
  address(name, query = {}) {
    const search = `${new URLSearchParams({ ...query, ...(this.match && { match: this.match }) })}`;
    return `api/${name}${search && `?${search}`}`;
  }

  /** Every round, void ones too, in time order. */
  get rounds() {
    return [...this.state.rounds, ...this.state.voided].sort((a, b) => a.revealed_at - b.revealed_at);
  }

  /** The round with the closest race, if there was one. */
  get closest() {
    return this.state.rounds.find((round) => round.revealed_at === this.state.closest);
  }

  /** The round, void or not, whose card was the last to be flipped by that time. */
  roundAt(time) {
    return this.rounds.findLast((round) => round.revealed_at <= time + ROUNDING_S);
  }

  async load() {
    this.update(await json(this.address("game")));
  }

  /** Polls for other programs' changes to the record, for as long as the page is open. */
  async follow() {
    for (;;) {
      await sleep(POLL_MS);
      const before = this.state;
      const state = !document.hidden && (await json(this.address("game")).catch(() => null));
      // Drop the answer if a correction was made while it was on its way.
      if (state && !this.saving && this.state === before) this.update(state);
    }
  }

  update(state) {
    if (JSON.stringify(state) !== JSON.stringify(this.state)) this.#set(state, this.saving);
  }

  /** `correction` is a line of the game record, valid for that `revision`. Resolves to whether it was sent. */
  async correct(correction, revision = this.state.revision) {
    if (this.saving) return false;
    let state = this.state;
    this.#set(state, true);
    try {
      state = await json("api/corrections", { correction, revision, match: this.match });
    } catch (error) {
      state = (await json(this.address("game")).catch(() => null)) ?? state;
      // If the game has changed, the correction arrived and only the response was lost.
      if (!error.unreachable || state.revision === revision) throw error;
    } finally {
      this.#set(state, false);
    }
    return true;
  }

  #set(state, saving) {
    Object.assign(this, { state, saving });
    this.dispatchEvent(new Event("change"));
  }
}

/** Whether this page's link may change anything. The scoreboard's QR code is read-only. */
export const { edit: canEdit } = await json("/api/access");
