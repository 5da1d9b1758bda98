// Shows a film on a canvas, one exact frame at a time.

const LONGEST_TICK_S = 0.1; // After a longer wait for pictures, play resumes where it was instead of leaping.

/** Fires "frame" when a frame is shown, with `detail.sought` if it was by `seek`, and "change" for its settings. */
export class Player extends EventTarget {
  frame;
  rate = 1;
  #run = null;
  #seeks = 0;
  #queue = Promise.resolve();
  #waiting = 0;

  constructor(film, canvas) {
    super();
    Object.assign(this, { film, canvas });
  }

  get playing() {
    return this.#run !== null;
  }

  get busy() {
    return this.#waiting > 0;
  }

  /** Drops every move that is still waiting, so that scrubbing never falls behind. */
  seek(time) {
    this.pause();
    this.#seeks++;
    return this.#move(() => this.film.from(time), true);
  }

  /** Steps are queued: five taps are five frames, however slowly they load. */
  step(direction) {
    this.pause();
    return this.#move(async () => {
      const frame = await this.film.beside(this.frame, direction);
      this.film.expect(frame, direction);
      return frame;
    });
  }

  skip(seconds) {
    this.pause();
    return this.#move(async () => {
      const frame = await this.film.at(this.frame.time + seconds);
      return frame.time === this.frame.time ? this.film.beside(frame, Math.sign(seconds)) : frame;
    });
  }

  setRate(rate) {
    this.rate = rate;
    this.#changed();
  }

  pause() {
    this.#run = null;
    this.#changed();
  }

  toggle() {
    if (this.playing) return this.pause();
    if (this.frame?.time >= this.film.lastTime) this.seek(0);
    return this.play();
  }

  async play(until = Infinity) {
    const run = (this.#run = Symbol());
    this.#changed();
    try {
      await this.#queue;
      let [time, before] = [this.frame.time, await nextPaint()];
      while (this.#run === run && time < Math.min(until, this.film.lastTime)) {
        const now = await nextPaint();
        time = Math.min(time + Math.min(now - before, LONGEST_TICK_S) * this.rate, until);
        before = now;
        await this.#show(await this.film.at(time), () => this.#run === run);
        this.film.expect(this.frame, 1);
      }
    } finally {
      if (this.#run === run) this.pause();
    }
  }

  #move(find, sought = false) {
    const seeks = this.#seeks;
    const wanted = () => seeks === this.#seeks;
    const move = this.#queue.then(async () => wanted() && this.#show(await find(), wanted, sought));
    this.#queue = move.catch(() => {});
    this.#wait(1);
    return move.finally(() => this.#wait(-1));
  }

  async #show(frame, wanted, sought = false) {
    if (frame === this.frame) return;
    const picture = await createImageBitmap(new Blob([frame.jpeg], { type: "image/jpeg" }));
    if (wanted()) {
      Object.assign(this.canvas, { width: picture.width, height: picture.height });
      this.canvas.getContext("2d").drawImage(picture, 0, 0);
      this.frame = frame;
      this.dispatchEvent(new CustomEvent("frame", { detail: { sought } }));
    }
    picture.close();
  }

  #wait(change) {
    this.#waiting += change;
    this.canvas.setAttribute("aria-busy", this.busy);
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}

const nextPaint = () => new Promise((resolve) => requestAnimationFrame((ms) => resolve(ms / 1000)));
