// Captures frames and sound, each with its capture time in seconds on the page's clock.

const BUFFERED_FRAMES = 8;
const DELAY_FRAMES = 10; // The number of frames over which the camera's delay is measured.
const SAME_CLOCK_MS = 1000; // A capture time further than this from now is on a different clock.
// Apple's browsers give the time of delivery as `captureTime`. This is a camera's typical delay, not a measured one.
const DELIVERY_MS = navigator.vendor.startsWith("Apple") ? 50 : 0;

/** Chromium can deliver the camera's own frames. That halves the work, and none is missed while the page is busy. */
const hasTrackProcessor = () =>
  window.VideoEncoder && window.MediaStreamTrackProcessor && "rotation" in VideoFrame.prototype;

/** Calls `callback(seconds, picture)` until `signal` aborts. The picture is a `VideoFrame`, or else the <video>. */
export async function watchFrames(video, signal, callback) {
  const isDirect = hasTrackProcessor();
  let [delay, origin, count] = [null, Infinity, 0];

  function onFrame(now, { captureTime, presentationTime }) {
    if (signal.aborted) return;
    if (!isDirect || ++count < DELAY_FRAMES) video.requestVideoFrameCallback(onFrame);
    const taken = [captureTime, presentationTime].find((time) => Math.abs(now - time) < SAME_CLOCK_MS) ?? now;
    delay = Math.min(delay ?? Infinity, Math.max(presentationTime - taken, 0));
    if (!isDirect) callback((taken - DELIVERY_MS) / 1000, video);
  }
  video.requestVideoFrameCallback(onFrame);
  if (!isDirect) return;

  const [track] = video.srcObject.getVideoTracks();
  const reader = new MediaStreamTrackProcessor({ track, maxBufferSize: BUFFERED_FRAMES }).readable.getReader();
  for (let frame; (frame = (await reader.read()).value); frame.close()) {
    if (signal.aborted) return (frame.close(), reader.cancel());
    // These timestamps have their own clock. Its offset comes from the fastest frame, minus the camera's delay.
    origin = Math.min(origin, performance.now() - frame.timestamp / 1000);
    callback((frame.timestamp / 1000 + origin - (delay ?? 0)) / 1000, frame);
  }
}

const OFFSET_BLOCKS = 100; // The audio clock's offset is measured over this many blocks, about two seconds.

export class Microphone {
  #context = new AudioContext();
  #delays = [];
  #source = null;
  #latency = 0;
  #worklet;

  /** Calls `onBlock(seconds, samples)` for each block of samples. */
  constructor(onBlock) {
    this.#worklet = this.#context.audioWorklet.addModule("/static/phone-camera/audio-worklet.js").then(() => {
      const worklet = new AudioWorkletNode(this.#context, "blocks", { channelCount: 1, channelCountMode: "explicit" });
      worklet.port.onmessage = ({ data }) => onBlock(this.#stamp(data), data.samples);
      worklet.connect(this.#context.destination); // It outputs silence, but Safari runs only nodes that are connected.
      return worklet;
    });
  }

  get rate() {
    return this.#context.sampleRate;
  }

  /** Whether the browser needs a tap before it delivers sound. */
  get suspended() {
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
    this.#delays = [];
  }

  /** Blocks arrive with varying delay, so the fastest one gives the offset between the two clocks. */
  #stamp({ time, samples }) {
    const delay = performance.now() / 1000 - time - samples.length / this.rate;
    this.#delays = [...this.#delays.slice(-OFFSET_BLOCKS), delay];
    return time + Math.min(...this.#delays) - this.#latency;
  }
}

/** Android uses these labels in every language, and the lowest number is the main camera. */
const ANDROID_BACK = /^camera2? (\d+), facing back/i;

/**
 * The ids of Android's back cameras, the main one first. Asked for any back camera, Android may pick the ultra-wide.
 * The list is empty on other systems, which choose well, and until the camera is allowed.
 */
export async function backLenses() {
  const devices = await navigator.mediaDevices.enumerateDevices().catch(() => []);
  const number = ({ label }) => Number(label.match(ANDROID_BACK)?.[1]);
  const lenses = devices.filter((device) => device.kind === "videoinput" && number(device) >= 0);
  return lenses.sort((a, b) => number(a) - number(b)).map(({ deviceId }) => deviceId);
}
