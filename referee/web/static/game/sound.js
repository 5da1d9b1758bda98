// Sound for reviewing shouts: the Listen button of a round, and a video's sound track.

import { request } from "../common/api.js";
import { button, icon, unlockAudio } from "../common/dom.js";
import { say } from "../common/i18n.js";
import { notify } from "../common/page.js";

export const audio = new Audio();

async function listen(game, round) {
  unlockAudio(audio);
  const wav = await (await request(game.address("shouts", { at: round.revealed_at }))).blob();
  if (!wav.size) return notify(say("no_round_sound"));
  audio.pause();
  URL.revokeObjectURL(audio.src);
  audio.src = URL.createObjectURL(wav);
  await audio.play().catch(() => {}); // Another tap or a flip may pause it before it starts.
}

export const listenButton = (game, round, kind) =>
  button({ class: kind, "data-key": "listen", onclick: () => listen(game, round) }, icon("sound"), say("listen"));

const MAX_DRIFT_S = 0.2; // Correcting less than this would stutter.
const MIN_RATE = 0.5; // Speech that is slower than this is only noise.

/** Plays a video's sound in sync with a `Player`. */
export class SoundTrack {
  #audio = new Audio();
  #on = true;
  #wanted;
  #loaded;

  constructor(player, chunkSeconds) {
    Object.assign(this, { player, chunkSeconds });
    for (const type of ["frame", "change"]) player.addEventListener(type, () => this.#sync());
  }

  enable(on) {
    this.#on = on;
    this.#sync();
  }

  #sync() {
    const { playing, busy, rate, frame } = this.player;
    if (playing) unlockAudio(this.#audio);
    if (!this.#on || !playing || busy || !frame || rate < MIN_RATE) return this.#audio.pause();
    const number = Math.floor(frame.time / this.chunkSeconds);
    if (number !== this.#wanted) this.#load(number);
    if (number !== this.#loaded) return this.#audio.pause();
    const time = frame.time - number * this.chunkSeconds;
    this.#audio.playbackRate = rate;
    if (this.#audio.paused || Math.abs(this.#audio.currentTime - time) > MAX_DRIFT_S) this.#audio.currentTime = time;
    this.#audio.play().catch(() => {}); // A pause may come first, or the browser may forbid sound.
  }

  async #load(number) {
    this.#wanted = number;
    const wav = await (await request(`api/sound?number=${number}`)).blob();
    if (number !== this.#wanted) return;
    URL.revokeObjectURL(this.#audio.src);
    this.#audio.src = URL.createObjectURL(wav);
    this.#loaded = number;
  }
}
