// An AudioWorklet that posts the microphone's samples in blocks, each with the time of its first sample.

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
