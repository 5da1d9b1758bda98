// Talks to the server, and holds the game as the server last ruled it.

import { spendTap } from "./dom.js";
import { explain, text } from "./strings.js";

const FOLLOW_MS = 1000;

/** Fetches, or throws an error whose message is fit to show. With a `body`, it is a POST. */
export async function request(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(path, options).catch(() => Promise.reject(new Error(text.offline)));
  if (!response.ok) throw new Error(explain(await response.json()));
  return response;
}

export const json = async (path, body) => (await request(path, body)).json();

/** Fires "change" whenever `state`, the game's report, or `saving` is new. */
export class Game extends EventTarget {
  state;
  saving = false;

  /** Every round, void ones too, in time order. */
  get rounds() {
    return [...this.state.rounds, ...this.state.voided].sort((a, b) => a.revealed_at - b.revealed_at);
  }

  async load() {
    this.update(await json("api/game"));
  }

  /** Keeps up with what others write to the record, for as long as the page is open. */
  async follow() {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, FOLLOW_MS));
      const before = this.state;
      const state = !document.hidden && (await json("api/game").catch(() => null));
      // An answer that a correction has overtaken is out of date.
      if (state && !this.saving && this.state === before) this.update(state);
    }
  }

  update(state) {
    if (JSON.stringify(state) !== JSON.stringify(this.state)) this.#set(state, this.saving);
  }

  /** `correction` is a line of the game record. */
  async correct(correction) {
    if (this.saving) return;
    spendTap();
    let state = this.state;
    this.#set(state, true);
    try {
      state = await json("api/corrections", { correction, revision: state.revision });
    } catch (error) {
      state = await json("api/game").catch(() => state);
      throw error;
    } finally {
      this.#set(state, false);
    }
  }

  #set(state, saving) {
    Object.assign(this, { state, saving });
    this.dispatchEvent(new Event("change"));
  }
}
