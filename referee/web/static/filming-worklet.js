// Runs on the sound's own thread, and hands the page the microphone's samples with the time of the first.

const BLOCK = 1024;

registerProcessor(
  "blocks",
  class extends AudioWorkletProcessor {
    #samples = new Int16Array(BLOCK);
    #filled = 0;
    #time = 0;

    process([[channel]]) {
      if (!this.#filled) this.#time = currentTime;
      for (const sample of channel ?? []) this.#samples[this.#filled++] = Math.max(-1, Math.min(sample, 1)) * 32767;
      if (this.#filled === BLOCK) {
        this.port.postMessage({ time: this.#time, samples: this.#samples });
        this.#filled = 0;
      }
      return true;
    }
  },
);
