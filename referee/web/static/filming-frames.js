// The camera's frames, each with the moment at which it was taken, in seconds on the clock of the page.

const BUFFERED_FRAMES = 8;
const DELAY_FRAMES = 10; // These tell how long a frame takes to come from the camera.
const SAME_CLOCK_MS = 1000; // A browser's capture time that is further from now is on some other clock.
// Apple's browsers give the time of delivery as `captureTime`. This is a camera's typical delay, not a measured one.
const DELIVERY_MS = navigator.vendor.startsWith("Apple") ? 50 : 0;

/** Chromium hands over the camera's own frames. That is half the work of drawing them, and a busy page misses none. */
const direct = () => window.VideoEncoder && window.MediaStreamTrackProcessor && "rotation" in VideoFrame.prototype;

/** Calls `each(seconds, picture)` until `signal` aborts. The picture is a `VideoFrame`, or else the video itself. */
export async function watchFrames(video, signal, each) {
  const isDirect = direct();
  let [delay, origin, count] = [null, Infinity, 0];

  function shown(now, { captureTime, presentationTime }) {
    if (signal.aborted) return;
    if (!isDirect || ++count < DELAY_FRAMES) video.requestVideoFrameCallback(shown);
    const taken = [captureTime, presentationTime].find((time) => Math.abs(now - time) < SAME_CLOCK_MS) ?? now;
    delay = Math.min(delay ?? Infinity, Math.max(presentationTime - taken, 0));
    if (!isDirect) each((taken - DELIVERY_MS) / 1000, video);
  }
  video.requestVideoFrameCallback(shown);
  if (!isDirect) return;

  const [track] = video.srcObject.getVideoTracks();
  const reader = new MediaStreamTrackProcessor({ track, maxBufferSize: BUFFERED_FRAMES }).readable.getReader();
  for (let frame; (frame = (await reader.read()).value); frame.close()) {
    if (signal.aborted) return (frame.close(), reader.cancel());
    // These stamps have a clock of their own. The promptest frame, less the camera's delay, tells how it stands.
    origin = Math.min(origin, performance.now() - frame.timestamp / 1000);
    each((frame.timestamp / 1000 + origin - (delay ?? 0)) / 1000, frame);
  }
}
