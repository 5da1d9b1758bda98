// The players' voice samples, and the roll call. The server records them, by the microphone that will hear the game.

import { json } from "./api.js";
import { button, figure, html, icon, openDialog, playerName, refresh, spendTap } from "./dom.js";
import { text } from "./strings.js";

const METER_STEPS = 8;

const plain = (name) => name.trim().normalize().toLowerCase();
const isIn = (names, name) => names.some((other) => plain(other) === plain(name));
const record = (player) => json("api/voices/record", { player });

export class Samples {
  element = html("div", { class: "voices" });
  #dialog = null;
  #compared = "";
  #alike = [];
  #latest;
  /** During a roll call: the `player` whose turn it is, and `end`, which takes how that turn ended. */
  #turn = null;

  /** `players` are the names so far, or null in a variant without shouts. */
  show(players, seen) {
    this.#latest = [players, seen];
    this.#follow(seen);
    this.#prompt(seen.recording);
    if (!players) return refresh(this.element);
    const has = (name) => isIn(seen.voices, name);
    const absent = seen.voices.filter((known) => !isIn(players, known));
    if (!seen.recording) this.#compare(players.filter(has));

    const forget = (player) =>
      button(
        {
          class: "quiet",
          "aria-label": text.deleteVoice(player),
          title: text.deleteVoice(player),
          onclick: () => json("api/voices/forget", { player }),
        },
        icon("bin"),
      );
    const row = (name) =>
      html(
        "li",
        { class: has(name) && "known" },
        playerName(players, name),
        has(name) && icon("check"),
        players.includes(name) &&
          button(
            { "aria-label": text.recordVoice(name), onclick: () => record(name) },
            icon("microphone"),
            has(name) ? text.recordAgain : text.record,
          ),
        has(name) && forget(name),
      );
    refresh(this.element, [
      seen.microphone &&
        html("p", { class: "doubt" }, text.troubles.microphone, html("small", { lang: "en" }, seen.microphone)),
      html("ul", { "aria-label": text.voices }, [...players, ...absent].map(row)),
      this.#alike.map((warning) => html("p", { class: "doubt" }, text.reason(warning))),
      !players.every(has) && html("p", { class: "hint" }, text.voicesNote),
    ]);
  }

  /** Records in turn each player whose voice is not known. Resolves to whether the game should start. */
  async rollCall() {
    const [players, { voices, microphone, is_file }] = this.#latest;
    if (this.#turn) return false;
    if (!players || microphone || is_file) return true;
    let ending = "next";
    try {
      for (const player of players.filter((name) => !isIn(voices, name))) {
        ending = await new Promise((end, fail) => {
          this.#turn = { player, end, begun: false };
          record(player).catch(fail);
        });
        if (ending !== "next") break;
      }
    } finally {
      if (this.#turn) {
        this.#turn = null;
        this.#prompt(null);
        await record();
      }
    }
    return ending !== "cancel";
  }

  /** A turn ends when the voice is known. If the recording stops sooner, as with another camera, so does the roll call. */
  #follow({ voices, recording }) {
    const turn = this.#turn;
    if (!turn) return;
    if (isIn(voices, turn.player)) turn.end("next");
    else if (recording?.player === turn.player) turn.begun = true;
    else if (turn.begun) turn.end("cancel");
  }

  async #compare(players) {
    const key = JSON.stringify(players);
    if (key === this.#compared) return;
    this.#compared = key;
    const alike = await json("api/voices/likeness", { players, causes: true });
    if (key !== this.#compared) return;
    this.#alike = alike;
    this.show(...this.#latest);
  }

  /** Asks for one word after the other, for as long as the server is recording. */
  #prompt(recording) {
    if (!recording && this.#turn) return;
    if (!recording) {
      const dialog = this.#dialog;
      this.#dialog = null;
      return dialog?.close();
    }
    this.#compared = "";
    if (!this.#dialog) {
      const cancel = button({ onclick: () => dialog.close() }, text.cancel);
      const skip = (ending, label) => button({ onclick: () => (spendTap(), this.#turn?.end(ending)) }, label);
      const skips = [skip("next", text.skipPlayer), skip("start", text.skipRollCall)];
      const parts = [html("div", { role: "status" }), html("div", { class: "meter" }), this.#turn && skips, cancel];
      const dialog = openDialog({ "aria-label": text.voices }, html("div", { class: "sheet studio" }, parts));
      dialog.addEventListener("close", () => this.#dialog === dialog && (this.#turn ? this.#turn.end("cancel") : record()));
      this.#dialog = dialog;
    }
    const { player, said, level, fault } = recording;
    const shapes = Object.keys(text.figures);
    const step = (shape, index) => html("li", { class: index < said ? "said" : index === said && "now" }, figure(shape));
    this.#dialog.querySelector(".meter").style.setProperty("--level", level / METER_STEPS);
    refresh(this.#dialog.querySelector("[role=status]"), [
      this.#turn && html("p", { class: "hint" }, text.rollCall),
      html("ol", {}, shapes.map(step)),
      html("p", {}, text.sayWord(player)),
      html("h2", {}, text.figure(shapes[said])),
      fault
        ? html("p", { class: "doubt" }, text.sayAgain, html("small", { lang: "en" }, fault))
        : html("p", { class: "hint" }, text.anyWord),
    ]);
  }
}
