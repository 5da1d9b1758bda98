// The players' voice samples, on the set-up page. The server records them, by the microphone that will hear the game.

import { json } from "./api.js";
import { button, figure, html, icon, openDialog, playerName, refresh } from "./dom.js";
import { text } from "./strings.js";

const METER_STEPS = 8;

const plain = (name) => name.trim().normalize().toLowerCase();
const record = (player) => json("api/voices/record", { player });

export class Samples {
  element = html("div", { class: "voices" });
  #dialog = null;
  #compared = "";
  #alike = [];
  #latest;

  /** `players` are the names so far, or null in a variant without shouts. */
  show(players, seen) {
    this.#prompt(seen.recording);
    this.#latest = [players, seen];
    if (!players) return refresh(this.element);
    const has = (name) => seen.voices.some((known) => plain(known) === plain(name));
    const absent = seen.voices.filter((known) => !players.some((name) => plain(known) === plain(name)));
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
    if (!recording) {
      const dialog = this.#dialog;
      this.#dialog = null;
      return dialog?.close();
    }
    this.#compared = "";
    if (!this.#dialog) {
      const cancel = button({ onclick: () => dialog.close() }, text.cancel);
      const parts = [html("div", { role: "status" }), html("div", { class: "meter" }), cancel];
      const dialog = openDialog({ "aria-label": text.voices }, html("div", { class: "sheet studio" }, parts));
      dialog.addEventListener("close", () => this.#dialog === dialog && record());
      this.#dialog = dialog;
    }
    const { player, said, level, fault } = recording;
    const shapes = Object.keys(text.figures);
    const step = (shape, index) => html("li", { class: index < said ? "said" : index === said && "now" }, figure(shape));
    this.#dialog.querySelector(".meter").style.setProperty("--level", level / METER_STEPS);
    refresh(this.#dialog.querySelector("[role=status]"), [
      html("ol", {}, shapes.map(step)),
      html("p", {}, text.sayWord(player)),
      html("h2", {}, text.figure(shapes[said])),
      fault
        ? html("p", { class: "doubt" }, text.sayAgain, html("small", { lang: "en" }, fault))
        : html("p", { class: "hint" }, text.anyWord),
    ]);
  }
}
