// Short tones for the calls, so that a table with no voice still hears them.

/** Each is a wave's shape and its notes, in hertz. */
const TUNES = { win: ["triangle", 659, 988], fault: ["sawtooth", 196, 147], question: ["sine", 523, 440, 698], go: ["sine", 1319] };
const [NOTE_S, LOUDNESS] = [0.11, 0.2];

export class Chimes {
  on = false;
  #context = null;

  constructor(changed) {
    this.changed = changed;
    addEventListener("click", () => this.#wake());
  }

  /** Whether the browser wants a tap before it makes a sound. */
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
      level.gain.setValueAtTime(0, start).linearRampToValueAtTime(LOUDNESS, start + 0.01);
      level.gain.exponentialRampToValueAtTime(0.001, start + 2 * NOTE_S);
      tone.connect(level).connect(context.destination);
      tone.start(start);
      tone.stop(start + 2 * NOTE_S);
    });
  }

  /** Sounds what is new in the state. While a round is open, a microphone must hear only the players. */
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
