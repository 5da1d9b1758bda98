// Speaks the verdicts, with a voice that is on this device. Any other would send the players' names to its maker.

import { text } from "./strings.js";

const synthesis = window.speechSynthesis;
const call = ({ answer, winner, faults }) => JSON.stringify([answer, winner, faults]);

export class Voice {
  language = "en";
  speech = "short";
  /** Whether the browser wants a tap before it speaks. */
  blocked = false;

  constructor(changed) {
    this.changed = changed;
    synthesis?.addEventListener("voiceschanged", changed);
  }

  /** The offline voice for the language, or undefined. */
  get speaker() {
    const local = (synthesis?.getVoices() ?? []).filter((voice) => voice.localService);
    const fitting = local.filter((voice) => voice.lang.toLowerCase().split(/[-_]/)[0] === this.language);
    const exact = fitting.find((voice) => navigator.languages.includes(voice.lang));
    return fitting.find((voice) => voice.default) ?? exact ?? fitting[0];
  }

  wake() {
    this.blocked = false;
    this.changed();
    this.#say(text.voice);
  }

  /** Says what is new in the state. It is silent from a flip until that round is over. */
  follow(before, now) {
    if (now.in_play || this.speech === "off") return synthesis?.cancel();
    if (!before?.game || !now.game || before.record !== now.record) return;
    const { rounds, over, leaders, next_flipper } = now.game;
    const round = rounds.at(-1);
    const known = before.game.rounds.find(({ revealed_at }) => revealed_at === round?.revealed_at);
    const lines = [];
    // A round that comes back into view because a later one was voided, or that a person changed, is not news.
    if (round && !round.corrections.length && (!known || call(known) !== call(round))) {
      const flipper = !over && next_flipper;
      lines.push(
        known && text.sayRevised,
        this.speech === "long" ? text.sayLong(round, flipper) : text.sayShort(round),
      );
    }
    const final = (game) => game.over && !game.statistics.for_review;
    if (final(now.game) && !final(before.game)) lines.push(`${text.wins(leaders)}!`);
    if (lines.length) synthesis?.cancel();
    if (now.missing.some((shape) => !before.missing.includes(shape))) lines.push(text.putBack(now.missing));
    if (now.troubles.camera && !before.troubles.camera) lines.push(text.troubles.camera);
    if (lines.length) this.#say(lines.filter(Boolean).join(" "));
  }

  #say(words) {
    const { speaker } = this;
    if (!speaker) return;
    // Some synthesizers read markup, and a name must stay text.
    const utterance = new SpeechSynthesisUtterance(words.replace(/[<>[\]]/g, " "));
    Object.assign(utterance, { voice: speaker, lang: speaker.lang });
    utterance.onerror = ({ error }) => {
      this.blocked ||= error === "not-allowed";
      this.changed();
    };
    synthesis.speak(utterance);
  }
}
