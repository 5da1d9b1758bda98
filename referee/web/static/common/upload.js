// Uploads a video in parts. A part that gets lost is sent again.

import { json, request } from "./api.js";
import { html, sleep } from "./dom.js";

const RETRY_MS = 2000;
const TRIES = 30; // A minute, which is enough for a phone to find its network again.

/** File pickers match few formats with "video/*" alone. */
const VIDEO_TYPES = "video/*,.mkv,.mts,.m2ts,.ts,.avi,.wmv,.mov,.mp4";

export const videoInput = (attributes) => html("input", { type: "file", accept: VIDEO_TYPES, ...attributes });

async function withRetries(send, signal) {
  for (let left = TRIES; ; left--) {
    signal.throwIfAborted();
    try {
      return await send();
    } catch (error) {
      if (!error.unreachable || !left) throw error;
    }
    await sleep(RETRY_MS);
  }
}

/** Resolves to the video's id. `progress` gets the bytes sent. If `signal` aborts, nothing is kept. */
export async function upload(file, progress, signal) {
  const { name, size, lastModified } = file;
  const filmed_at = lastModified > 0 ? lastModified / 1000 : null;
  const { ticket, part_bytes } = await json("api/upload/begin", { name, size, filmed_at });
  const warnOnLeave = (event) => event.preventDefault();
  const cancel = () => request("api/upload/cancel", { ticket }, { keepalive: true }).catch(() => {});
  const wakeLock = await navigator.wakeLock?.request().catch(() => {});
  addEventListener("beforeunload", warnOnLeave);
  addEventListener("pagehide", cancel);
  try {
    for (let offset = 0; offset < size; offset += part_bytes) {
      const part = file.slice(offset, offset + part_bytes);
      await part.slice(0, 1).arrayBuffer(); // Fails here if the file is unreadable, not as a lost connection.
      await withRetries(() => request(`api/upload/part?ticket=${ticket}&offset=${offset}`, part, { signal }), signal);
      progress(offset + part.size);
    }
    return (await withRetries(() => json("api/upload/finish", { ticket }), signal)).video;
  } catch (error) {
    cancel();
    throw error;
  } finally {
    removeEventListener("beforeunload", warnOnLeave);
    removeEventListener("pagehide", cancel);
    wakeLock?.release();
  }
}
