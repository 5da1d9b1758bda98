// Announces the verdicts, by speech and by short tones.

import { json } from "../common/api.js";
import { figureLabel, listed, lookUp, say } from "../common/i18n.js";
import { briefRulingText, leadersText, whyText } from "../game/rulings.js";
import { audio } from "../game/sound.js";
import { putBackText } from "./scoreboard.js";

const synthesis = window.speechSynthesis;
/** In Apple's browsers, which includes all on iOS, speech fails silently until the page has spoken during a tap. */
const TAP_FOR_SPEECH = navigator.vendor.startsWith("Apple");
const signature = ({ answer, winner, faults }) => JSON.stringify([answer, winner, faults]);

/** Joke and robot voices, which Apple lists first. Safari gives a voice's family, and Chromium only its name. */
const NOVELTY =
  /speech\.synthesis\.voice\.(?!Alex)|eloquence|^(Albert|Bad News|Bahh|Bells|Boing|Bubbles|Cellos|Eddy|Flo|Fred|Good News|Grandma|Grandpa|Jester|Junior|Kathy|Organ|Ralph|Reed|Rocko|Sandy|Shelley|Superstar|Trinoids|Whisper|Wobble|Zarvox)\b/;

/** Such as "Bottle, Ana. Ben pays." */
function shortVerdict({ answer, winner, payments, status, in_doubt }) {
  const mark = status === "review" && in_doubt !== "penalty" ? "?" : ".";
  const outcome = `${answer ? `${figureLabel(answer)}, ` : ""}${winner ?? say("nobody").toLowerCase()}${mark}`;
  if (status === "review") return `${outcome} ${say("please_check")}`;
  const payers = payments.map(({ from }) => from);
  return payers.length ? `${outcome} ${say("pays_short", { names: listed(payers), count: payers.length })}` : outcome;
}

function longVerdict(round, flipper) {
  return [
    round.answer && `${figureLabel(round.answer)}. ${whyText(round, { brief: true })}`,
    round.status === "review" ? `${round.winner ?? say("nobody")}? ${say("please_check")}` : briefRulingText(round),
    flipper && `${say("flips", { player: flipper })}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Speaks only with offline voices, since any other would send the players' names to its maker. */
export class Speech {
  language = "en";
  speech = "short";
  #refused = false;
  #unlocked = false;
  #hears = false;
  #reports = Promise.resolve();
  /** The sounds that are playing, each with the function that reports its end. */
  #playing = new Map();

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
    const matching = local.filter((voice) => voice.lang.toLowerCase().split(/[-_]/)[0] === this.language);
    const serious = (voice) => !NOVELTY.test(voice.voiceURI) && !NOVELTY.test(voice.name);
    const rank = (voice) => 4 * serious(voice) + 2 * Boolean(voice.default) + navigator.languages.includes(voice.lang);
    return matching.sort((a, b) => rank(b) - rank(a))[0];
  }

  /** Whether the browser needs a tap before it speaks. Some only show that by refusing a verdict. */
  get blocked() {
    const untouched = !this.#unlocked && (TAP_FOR_SPEECH || navigator.userActivation?.hasBeenActive === false);
    return this.speech !== "off" && Boolean(this.speaker) && (this.#refused || untouched);
  }

  wake() {
    [this.#refused, this.#unlocked] = [false, true];
    this.changed();
    this.#speak(say("voice"));
  }

  /** Any tap unlocks speech, if something is spoken during it. */
  #unlock() {
    const { speaker } = this;
    if (this.#unlocked || !speaker || this.speech === "off") return;
    this.#unlocked = true;
    if (TAP_FOR_SPEECH)
      synthesis.speak(Object.assign(new SpeechSynthesisUtterance(" "), { voice: speaker, volume: 0 }));
    this.changed();
  }

  /** Speaks what has changed between two states. It stays silent while a round is in play. */
  follow(before, now) {
    this.#hears = Boolean(now.hears);
    if (now.in_play && !before?.in_play) audio.pause();
    if (now.in_play || this.speech === "off") return this.#silence();
    if (!before?.game || !now.game || before.match !== now.match) return;
    const { rounds, over, next_flipper } = now.game;
    const round = rounds.at(-1);
    const known = before.game.rounds.find(({ revealed_at }) => revealed_at === round?.revealed_at);
    const lines = [];
    // Do not announce a corrected round, or one that is the latest again because a later one was voided.
    if (round && !round.corrections.length && (!known || signature(known) !== signature(round))) {
      const flipper = !over && next_flipper;
      lines.push(
        known && say("spoken_correction"),
        this.speech === "long" ? longVerdict(round, flipper) : shortVerdict(round),
      );
    }
    const final = (game) => game.over && !game.statistics.for_review;
    if (final(now.game) && !final(before.game)) lines.push(`${leadersText(now.game)}!`);
    if (lines.length) this.#silence();
    if (now.missing.some((shape) => !before.missing.includes(shape))) lines.push(putBackText(now.missing));
    if (now.problems.camera && !before.problems.camera) lines.push(lookUp("problems").camera);
    if (lines.length) this.#speak(lines.filter(Boolean).join(" "));
  }

  #silence() {
    synthesis?.cancel();
    for (const source of this.#playing.keys()) if (source !== audio) this.#end(source);
  }

  /** The microphone hears this page too, so every sound is reported to the server before it starts. */
  #begin(source) {
    this.#end(source);
    if (!this.#hears) return;
    const speech = `${Math.random()}`;
    const report = (over) =>
      (this.#reports = this.#reports.then(() => json("api/speaking", { speech, over })).catch(() => {}));
    this.#playing.set(source, () => report(true));
    report(false);
  }

  #end(source) {
    this.#playing.get(source)?.();
    this.#playing.delete(source);
  }

  #speak(words) {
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

/** Each tune is a waveform and its notes in hertz. */
const TUNES = {
  win: ["triangle", 659, 988],
  fault: ["sawtooth", 196, 147],
  question: ["sine", 523, 440, 698],
  go: ["sine", 1319],
};
const [NOTE_S, VOLUME] = [0.11, 0.2];

/** Short tones for the verdicts, which work without any voice installed. */
export class Chimes {
  on = false;
  #context = null;

  constructor(changed) {
    this.changed = changed;
    addEventListener("click", () => this.#wake());
  }

  /** Whether the browser needs a tap before it plays sound. */
  get blocked() {
    return this.on && !this.#context && navigator.userActivation?.hasBeenActive === false;
  }

  #wake() {
    if (!this.on) return;
    const first = !this.#context;
    (this.#context ??= new AudioContext()).resume();
    if (first) this.changed();
  }

  play(name, after = 0) {
    if (!this.on || this.blocked) return;
    this.#wake();
    const [context, [type, ...notes]] = [this.#context, TUNES[name]];
    notes.forEach((frequency, index) => {
      const start = context.currentTime + (after + index) * NOTE_S;
      const [tone, level] = [new OscillatorNode(context, { type, frequency }), new GainNode(context, { gain: 0 })];
      level.gain.setValueAtTime(0, start).linearRampToValueAtTime(VOLUME, start + 0.01);
      level.gain.exponentialRampToValueAtTime(0.001, start + 2 * NOTE_S);
      tone.connect(level).connect(context.destination);
      tone.start(start);
      tone.stop(start + 2 * NOTE_S);
    });
  }

  /** Plays a tone for what has changed between two states. While the microphone listens to a round, none plays. */
  follow(before, now) {
    if (!before?.game || !now.game || before.match !== now.match) return;
    const count = ({ timed }) => timed?.early?.length ?? 0;
    if (now.in_play) return void (!now.hears && count(now) > count(before) && this.play("fault"));
    const round = now.game.rounds.at(-1);
    const known = before.game.rounds.some(({ revealed_at }) => revealed_at === round?.revealed_at);
    if (now.questions.some(({ at }) => !before.questions.some((old) => old.at === at))) return this.play("question");
    if (!round || known || round.corrections.length) return;
    if (round.winner) this.play("win");
    if (round.faults.length || !round.winner) this.play("fault", round.winner ? 3 : 0);
  }
}
