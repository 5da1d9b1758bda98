// Speaks the verdicts, with a voice that is on this device. Any other would send the players' names to its maker.

import { json } from "./api.js";
import { audio } from "./listen.js";
import { text } from "./strings.js";

const synthesis = window.speechSynthesis;
/** In Apple's browsers, as all on iOS are, a page stays mute, with no error, until it has spoken during a tap. */
const TAP_FOR_SPEECH = navigator.vendor.startsWith("Apple");
const call = ({ answer, winner, faults }) => JSON.stringify([answer, winner, faults]);

/** Apple's systems list their joke and robot voices first. Safari gives a voice's family, and Chromium only its name. */
const NOVELTY =
  /speech\.synthesis\.voice\.(?!Alex)|eloquence|^(Albert|Bad News|Bahh|Bells|Boing|Bubbles|Cellos|Eddy|Flo|Fred|Good News|Grandma|Grandpa|Jester|Junior|Kathy|Organ|Ralph|Reed|Rocko|Sandy|Shelley|Superstar|Trinoids|Whisper|Wobble|Zarvox)\b/;

export class Voice {
  language = "en";
  speech = "short";
  #refused = false;
  #unlocked = false;
  #hears = false;
  #told = Promise.resolve();
  /** What is being said, each with the function that reports its end. */
  #sounding = new Map();

  constructor(changed) {
    this.changed = changed;
    synthesis?.addEventListener("voiceschanged", changed);
    addEventListener("click", () => this.#unlock());
    audio.addEventListener("play", () => this.#begin(audio));
    for (const type of ["pause", "emptied"]) audio.addEventListener(type, () => this.#end(audio));
  }

  /** The offline voice for the language, or undefined. */
  get speaker() {
    const local = (synthesis?.getVoices() ?? []).filter((voice) => voice.localService);
    const fitting = local.filter((voice) => voice.lang.toLowerCase().split(/[-_]/)[0] === this.language);
    const serious = (voice) => !NOVELTY.test(voice.voiceURI) && !NOVELTY.test(voice.name);
    const merit = (voice) => 4 * serious(voice) + 2 * Boolean(voice.default) + navigator.languages.includes(voice.lang);
    return fitting.sort((a, b) => merit(b) - merit(a))[0];
  }

  /** Whether the browser wants a tap before it speaks. Not all say so, and none until a verdict has been lost. */
  get blocked() {
    const untouched = !this.#unlocked && (TAP_FOR_SPEECH || navigator.userActivation?.hasBeenActive === false);
    return this.speech !== "off" && Boolean(this.speaker) && (this.#refused || untouched);
  }

  wake() {
    [this.#refused, this.#unlocked] = [false, true];
    this.changed();
    this.#say(text.voice);
  }

  /** Any tap will do, if something is said within it. */
  #unlock() {
    const { speaker } = this;
    if (this.#unlocked || !speaker || this.speech === "off") return;
    this.#unlocked = true;
    if (TAP_FOR_SPEECH) synthesis.speak(Object.assign(new SpeechSynthesisUtterance(" "), { voice: speaker, volume: 0 }));
    this.changed();
  }

  /** Says what is new in the state. It is silent from a flip until that round is over. */
  follow(before, now) {
    this.#hears = Boolean(now.hears);
    if (now.in_play && !before?.in_play) audio.pause();
    if (now.in_play || this.speech === "off") return this.#hush();
    if (!before?.game || !now.game || before.match !== now.match) return;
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
    if (lines.length) this.#hush();
    if (now.missing.some((shape) => !before.missing.includes(shape))) lines.push(text.putBack(now.missing));
    if (now.troubles.camera && !before.troubles.camera) lines.push(text.troubles.camera);
    if (lines.length) this.#say(lines.filter(Boolean).join(" "));
  }

  #hush() {
    synthesis?.cancel();
    for (const source of this.#sounding.keys()) if (source !== audio) this.#end(source);
  }

  /** The microphone hears this page too, so the server is told of every sound from before it begins. */
  #begin(source) {
    this.#end(source);
    if (!this.#hears) return;
    const speech = `${Math.random()}`;
    const tell = (over) => (this.#told = this.#told.then(() => json("api/speaking", { speech, over })).catch(() => {}));
    this.#sounding.set(source, () => tell(true));
    tell(false);
  }

  #end(source) {
    this.#sounding.get(source)?.();
    this.#sounding.delete(source);
  }

  #say(words) {
    const { speaker } = this;
    if (!speaker) return;
    // Some synthesizers read markup, and a name must stay text.
    const utterance = new SpeechSynthesisUtterance(words.replace(/[<>[\]]/g, " "));
    Object.assign(utterance, { voice: speaker, lang: speaker.lang });
    utterance.onend = () => this.#end(utterance);
    utterance.onerror = ({ error }) => {
      this.#end(utterance);
      this.#refused ||= error === "not-allowed";
      this.changed();
    };
    this.#begin(utterance);
    synthesis.speak(utterance);
  }
}
