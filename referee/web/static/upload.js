// Sends a video to the computer, part by part. A part that the Wi-Fi loses is sent again.

import { json, pause, request } from "./api.js";
import { html } from "./dom.js";

const RETRY_MS = 2000;
const TRIES = 30; // A minute, in which a phone finds its network again.

/** Pickers know few kinds of video by themselves. */
const KINDS = "video/*,.mkv,.mts,.m2ts,.ts,.avi,.wmv,.mov,.mp4";

export const videoInput = (attributes) => html("input", { type: "file", accept: KINDS, ...attributes });

async function persist(send, signal) {
  for (let left = TRIES; ; left--) {
    signal.throwIfAborted();
    try {
      return await send();
    } catch (error) {
      if (!error.unreachable || !left) throw error;
    }
    await pause(RETRY_MS);
  }
}

/** Resolves to the video's id. `progress` gets the bytes sent. If `signal` aborts, nothing is kept. */
export async function upload(file, progress, signal) {
  const { name, size, lastModified } = file;
  const filmed_at = lastModified > 0 ? lastModified / 1000 : null;
  const { ticket, part_bytes } = await json("api/upload/begin", { name, size, filmed_at });
  const stay = (event) => event.preventDefault();
  const cancel = () => request("api/upload/cancel", { ticket }, { keepalive: true }).catch(() => {});
  const awake = await navigator.wakeLock?.request().catch(() => {});
  addEventListener("beforeunload", stay);
  addEventListener("pagehide", cancel);
  try {
    for (let offset = 0; offset < size; offset += part_bytes) {
      const part = file.slice(offset, offset + part_bytes);
      await part.slice(0, 1).arrayBuffer(); // Or a file that cannot be read would be taken for a lost connection.
      await persist(() => request(`api/upload/part?ticket=${ticket}&offset=${offset}`, part, { signal }), signal);
      progress(offset + part.size);
    }
    return (await persist(() => json("api/upload/finish", { ticket }), signal)).video;
  } catch (error) {
    cancel();
    throw error;
  } finally {
    removeEventListener("beforeunload", stay);
    removeEventListener("pagehide", cancel);
    awake?.release();
  }
}
