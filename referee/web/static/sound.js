// Plays the video's sound along with a player, which keeps the time.

import { request } from "./api.js";
import { unlock } from "./dom.js";

const DRIFT_S = 0.2; // Correcting less than this would stutter.
const SLOWEST_RATE = 0.5; // Speech that is slower than this is only noise.

export class Sound {
  #audio = new Audio();
  #on = true;
  #wanted;
  #loaded;

  constructor(player, stretchSeconds) {
    Object.assign(this, { player, stretchSeconds });
    for (const type of ["frame", "change"]) player.addEventListener(type, () => this.#follow());
  }

  turn(on) {
    this.#on = on;
    this.#follow();
  }

  #follow() {
    const { playing, busy, rate, frame } = this.player;
    if (playing) unlock(this.#audio);
    if (!this.#on || !playing || busy || !frame || rate < SLOWEST_RATE) return this.#audio.pause();
    const number = Math.floor(frame.time / this.stretchSeconds);
    if (number !== this.#wanted) this.#load(number);
    if (number !== this.#loaded) return this.#audio.pause();
    const time = frame.time - number * this.stretchSeconds;
    this.#audio.playbackRate = rate;
    if (this.#audio.paused || Math.abs(this.#audio.currentTime - time) > DRIFT_S) this.#audio.currentTime = time;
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
