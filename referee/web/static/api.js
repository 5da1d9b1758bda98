// Talks to the server, and holds the game as the server last ruled it.

import { spendTap } from "./dom.js";
import { explain, text } from "./strings.js";

const FOLLOW_MS = 1000;
const TIMED_OUT = 408;

export const ROUNDING_S = 0.001; // Records round times to the millisecond.
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Fetches, or throws an error whose message is fit to show, and which is `unreachable` if no answer came.
 * With a `body`, it is a POST: of a Blob as it is, and of anything else as JSON.
 */
export async function request(path, body, more) {
  if (body) spendTap();
  const bytes = body instanceof Blob;
  const options = body && {
    method: "POST",
    headers: { "Content-Type": bytes ? "application/octet-stream" : "application/json" },
    body: bytes ? body : JSON.stringify(body),
  };
  const response = await fetch(path, { ...options, ...more }).catch(lost);
  dispatchEvent(new Event("answered"));
  if (response.ok) return response;
  if (response.status === TIMED_OUT) lost();
  const refusal = await response.json().catch(lost);
  throw Object.assign(new Error(explain(refusal)), { refusal });
}

export const json = async (...asked) => (await request(...asked)).json().catch(lost);

/** The request may or may not have arrived. */
function lost() {
  throw Object.assign(new Error(text.offline), { unreachable: true });
}

/** Fires "change" whenever `state`, the game's report, or `saving` is new. */
export class Game extends EventTarget {
  state;
  saving = false;

  /** `match` names an earlier game of a live evening. */
  constructor(match) {
    super();
    this.match = match;
  }

  /** This live game as it stands, which goes on being meant after a rematch. */
  pinned(match) {
    return Object.assign(new Game(match), { state: this.state });
  }

  /** The address of something of this game. */
  address(name, query = {}) {
    const asked = `${new URLSearchParams({ ...query, ...(this.match && { match: this.match }) })}`;
    return `api/${name}${asked && `?${asked}`}`;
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

  /** Keeps up with what others write to the record, for as long as the page is open. */
  async follow() {
    for (;;) {
      await pause(FOLLOW_MS);
      const before = this.state;
      const state = !document.hidden && (await json(this.address("game")).catch(() => null));
      // An answer that a correction has overtaken is out of date.
      if (state && !this.saving && this.state === before) this.update(state);
    }
  }

  update(state) {
    if (JSON.stringify(state) !== JSON.stringify(this.state)) this.#set(state, this.saving);
  }

  /** `correction` is a line of the game record, and is meant for that `revision`. Resolves to whether it was sent. */
  async correct(correction, revision = this.state.revision) {
    if (this.saving) return false;
    let state = this.state;
    this.#set(state, true);
    try {
      state = await json("api/corrections", { correction, revision, match: this.match });
    } catch (error) {
      state = (await json(this.address("game")).catch(() => null)) ?? state;
      // Only the answer was lost, if the game has changed.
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
