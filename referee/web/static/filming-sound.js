// The microphone's samples, stamped on the clock of the page, as the pictures are.

const REMEMBERED_BLOCKS = 100; // About two seconds.

export class Ear {
  #context = new AudioContext();
  #lateness = [];
  #source = null;
  #latency = 0;
  #worklet;

  /** Calls `heard(seconds, samples)` for each block. */
  constructor(heard) {
    this.#worklet = this.#context.audioWorklet.addModule("/static/filming-worklet.js").then(() => {
      const worklet = new AudioWorkletNode(this.#context, "blocks", { channelCount: 1, channelCountMode: "explicit" });
      worklet.port.onmessage = ({ data }) => heard(this.#stamp(data), data.samples);
      worklet.connect(this.#context.destination); // It is silent, but Safari runs only what leads there.
      return worklet;
    });
  }

  get rate() {
    return this.#context.sampleRate;
  }

  /** Whether the browser waits for a tap before it lets the page hear. */
  get asleep() {
    return Boolean(this.#source) && this.#context.state !== "running";
  }

  wake() {
    this.#context.resume().catch(() => {});
  }

  async listenTo(stream) {
    const [[track], worklet] = [stream.getAudioTracks(), await this.#worklet];
    this.#source?.disconnect();
    this.#source = track && this.#context.createMediaStreamSource(stream);
    this.#source?.connect(worklet);
    this.#latency = track?.getSettings().latency ?? 0;
    this.#lateness = [];
  }

  /** Blocks reach the page late by varying amounts, so the promptest one tells how the two clocks stand. */
  #stamp({ time, samples }) {
    const late = performance.now() / 1000 - time - samples.length / this.rate;
    this.#lateness = [...this.#lateness.slice(-REMEMBERED_BLOCKS), late];
    return time + Math.min(...this.#lateness) - this.#latency;
  }
}
