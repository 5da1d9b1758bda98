// The players' voice samples and the roll call. The server records them with the microphone that will hear the game.

import { json } from "../common/api.js";
import { button, figure, guardDoubleTap, html, icon, openDialog, playerName, redrawIfChanged } from "../common/dom.js";
import { causeText, figureLabel, FIGURES, lookUp, say } from "../common/i18n.js";

const METER_STEPS = 8;

const normalised = (name) => name.trim().normalize().toLowerCase();
const isIn = (names, name) => names.some((other) => normalised(other) === normalised(name));
const record = (player) => json("api/voices/record", { player });

export class VoiceSamples {
  element = html("div", { class: "voices" });
  #dialog = null;
  #compared = "";
  #alike = [];
  #latest;
  /** During a roll call: the `player` whose turn it is, and `end`, to be called with "next", "start" or "cancel". */
  #turn = null;

  /** `players` are the names so far, or null in a variant without shouts. */
  show(players, view) {
    this.#latest = [players, view];
    this.#follow(view);
    this.#prompt(view.recording);
    if (!players) return redrawIfChanged(this.element);
    const has = (name) => isIn(view.voices, name);
    const absent = view.voices.filter((known) => !isIn(players, known));
    if (!view.recording) this.#compare(players.filter(has));

    const forget = (player) =>
      button(
        {
          class: "quiet",
          "aria-label": say("delete_voice", { player }),
          title: say("delete_voice", { player }),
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
            { "aria-label": say("record_voice", { player: name }), onclick: () => record(name) },
            icon("microphone"),
            has(name) ? say("record_again") : say("record"),
          ),
        has(name) && forget(name),
      );
    redrawIfChanged(this.element, [
      view.microphone &&
        html("p", { class: "doubt" }, lookUp("problems").microphone, html("small", { lang: "en" }, view.microphone)),
      html("ul", { "aria-label": say("voices") }, [...players, ...absent].map(row)),
      this.#alike.map((warning) => html("p", { class: "doubt" }, causeText(warning))),
      !players.every(has) && html("p", { class: "hint" }, say("voices_note")),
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

  /** A turn ends when the voice is known. If the recording stops earlier, the roll call is cancelled. */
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

  /** Prompts for each figure's name in turn, for as long as the server is recording. */
  #prompt(recording) {
    if (!recording && this.#turn) return;
    if (!recording) {
      const dialog = this.#dialog;
      this.#dialog = null;
      return dialog?.close();
    }
    this.#compared = "";
    if (!this.#dialog) {
      const cancel = button({ onclick: () => dialog.close() }, say("cancel"));
      const skip = (ending, label) => button({ onclick: () => (guardDoubleTap(), this.#turn?.end(ending)) }, label);
      const skips = [skip("next", say("skip_player")), skip("start", say("skip_roll_call"))];
      const parts = [html("div", { role: "status" }), html("div", { class: "meter" }), this.#turn && skips, cancel];
      const dialog = openDialog(
        { "aria-label": say("voices") },
        html("div", { class: "dialog-body voice-recorder" }, parts),
      );
      dialog.addEventListener(
        "close",
        () => this.#dialog === dialog && (this.#turn ? this.#turn.end("cancel") : record()),
      );
      this.#dialog = dialog;
    }
    const { player, said, level, fault } = recording;
    const step = (shape, index) =>
      html("li", { class: index < said ? "said" : index === said && "now" }, figure(shape));
    this.#dialog.querySelector(".meter").style.setProperty("--level", level / METER_STEPS);
    redrawIfChanged(this.#dialog.querySelector("[role=status]"), [
      this.#turn && html("p", { class: "hint" }, say("roll_call")),
      html("ol", {}, FIGURES.map(step)),
      html("p", {}, say("say_word", { player })),
      html("h2", {}, figureLabel(FIGURES[said])),
      fault
        ? html("p", { class: "doubt" }, say("say_again"), html("small", { lang: "en" }, fault))
        : html("p", { class: "hint" }, say("any_word")),
    ]);
  }
}
