// The page on a phone that films the table. It keeps the camera running, and shows which figures are found.

import { button, byId, figureChecklist, html, redrawIfChanged, sleep } from "../common/dom.js";
import { causeText, lookUp, say } from "../common/i18n.js";
import { backLenses, Microphone } from "./capture.js";
import { Take } from "./encoder.js";
import { Sender } from "./sender.js";

const [CHECK_MS, RETRY_MS] = [200, 1000];
const FROZEN_S = 4; // A camera that gives no frame for this long is opened again.
const FINAL = ["uninvited", "dismissed"]; // Rejections that only a new link can fix.
const VIDEO_CONSTRAINTS = { facingMode: "environment", width: 1280, height: 720, frameRate: 60 };
// These filters are made for calls, and would flatten or remove a shout.
const AUDIO_CONSTRAINTS = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };

const video = document.querySelector("video");
const supported = Boolean(navigator.mediaDevices && video.requestVideoFrameCallback && window.AudioWorkletNode);
const sender = new Sender();
const microphone =
  supported && new Microphone((seconds, samples) => sender.status.listen && take?.addSound(seconds, samples));
/** Why the laptop rejects this page, and why the camera gives no frames. Each is null if all is well. */
let [rejection, cameraProblem] = [supported ? null : "old", null];
let [joined, opening, take, lastTake, wakeLock, takeOver] = [false, false, null, 0, null, null];
/** The ids of the back cameras, if there is a choice, and which of them films. */
let [lenses, lens] = [[], 0];

/** An id that distinguishes a reload from a second phone. Without storage, each load counts as a new phone. */
function phoneId() {
  try {
    return (localStorage.phone ??= crypto.randomUUID());
  } catch {
    return crypto.randomUUID();
  }
}

function stop(why) {
  take?.stop();
  take = null;
  cameraProblem = why;
  if (why && joined) sender.leave(lastTake, why);
}

function release() {
  video.srcObject?.getTracks().forEach((track) => track.stop());
  video.srcObject = null;
}

function askForCamera() {
  const picture = { ...VIDEO_CONSTRAINTS, ...(lenses.length > 1 && { deviceId: { exact: lenses[lens] } }) };
  const ask = (audio) => navigator.mediaDevices.getUserMedia({ video: picture, audio });
  return ask(AUDIO_CONSTRAINTS).catch(() => ask(false)); // Grabs need no microphone.
}

function nextLens() {
  if (opening) return;
  lens = (lens + 1) % lenses.length;
  stop(null);
  openCamera();
}

async function openCamera() {
  opening = true;
  release();
  try {
    const known = lenses.length > 0;
    video.srcObject = await askForCamera();
    if (!known && (lenses = await backLenses()).length > 1) {
      release();
      video.srcObject = await askForCamera();
    }
    await microphone.listenTo(video.srcObject);
    wake();
  } catch ({ name }) {
    release();
    lens = 0; // Some lenses that are listed cannot be opened.
    stop(name === "NotAllowedError" || name === "NotFoundError" ? "refused" : "interrupted");
    await sleep(RETRY_MS);
  }
  opening = false;
}

/** Starts, stops or restarts the take, according to the camera's current state. */
function check() {
  const [track] = video.srcObject?.getVideoTracks() ?? [];
  if (!joined || opening || document.hidden || cameraProblem === "refused") return;
  if (take && sender.status.unreadable === take.number) take.giveUpCodec();
  const ended = !track || video.srcObject.getTracks().some(({ readyState }) => readyState === "ended");
  if (ended || (take && performance.now() / 1000 - take.seen > FROZEN_S)) {
    stop(take ? "interrupted" : cameraProblem);
    openCamera();
  } else if (track.muted) {
    if (cameraProblem !== "interrupted") stop("interrupted");
  } else if (video.videoWidth && (!take || take.failed || take.turned)) {
    stop(null);
    wake();
    lastTake = (take = new Take(video, sender, microphone.rate)).number;
  }
}

/** Restarts video, sound and wake lock. Browsers stop them when the page is hidden, and may need a tap to restart. */
async function wake() {
  if (!video.srcObject) return;
  video.play().catch(() => {});
  microphone.wake();
  if (!(wakeLock?.released ?? true)) return;
  wakeLock = { released: false }; // A placeholder while the request is pending.
  wakeLock = await navigator.wakeLock?.request("screen").catch(() => null);
}

function draw() {
  const { phase, seen, listen, problems = [] } = take ? sender.status : {};
  const problem = rejection ?? cameraProblem ?? (sender.stalled ? "unanswered" : null);
  const causes = problem
    ? [`phone_${problem}`]
    : problems.filter((cause) => ["phone_gap", "phone_turned"].includes(cause));
  if (!problem && listen && !video.srcObject?.getAudioTracks().length) causes.push("phone_deaf");
  const mayLock = take && (wakeLock?.released ?? true);
  const [found, doubt] = [seen?.figures ?? {}, (line) => html("p", { class: "doubt" }, line)];
  const advice = seen && !problem && (Object.keys(found).length ? seen.causes.map(causeText) : [say("aim_camera")]);

  if (video.videoWidth) byId("view").style.setProperty("--aspect", video.videoWidth / video.videoHeight);
  redrawIfChanged(byId("status"), problem ? "referee" : (lookUp("filming_phases")[phase] ?? say("allow_camera")));
  redrawIfChanged(
    byId("problems"),
    causes.map((cause) => doubt(lookUp("phone_problems")[cause])),
  );
  redrawIfChanged(byId("actions"), [
    rejection === "occupied" && button({ onclick: () => takeOver?.() }, say("film_instead")),
    lenses.length > 1 &&
      video.srcObject &&
      button({ onclick: nextLens }, say("other_lens", { number: lens + 1, count: lenses.length })),
    cameraProblem === "refused" && button({ onclick: () => location.reload() }, say("ask_again")),
    video.srcObject &&
      (video.paused || microphone.suspended || (mayLock && navigator.wakeLock)) &&
      button({}, say("tap_to_stay_awake")),
  ]);
  redrawIfChanged(
    byId("marks"),
    Object.values(found).map(([x, y]) => html("span", { "--x": x, "--y": y })),
  );
  redrawIfChanged(byId("figures"), seen && figureChecklist(found, { labelled: false }));
  redrawIfChanged(byId("advice"), [
    advice && (advice.length ? advice.map(doubt) : html("p", { class: "good" }, say("table_ready"))),
    mayLock && html("p", { class: "hint" }, say("no_auto_lock")),
  ]);
}

document.addEventListener("visibilitychange", () =>
  document.hidden ? cameraProblem === "refused" || stop("hidden") : wake(),
);
addEventListener("pagehide", ({ persisted }) => stop(persisted ? "hidden" : "closed"));
addEventListener("click", wake);
setInterval(() => (check(), draw()), CHECK_MS);

const phone = supported && phoneId();
for (let takingOver = false; supported && !FINAL.includes(rejection);) {
  rejection = await sender.join(phone, takingOver);
  if (!rejection) {
    [joined, takingOver] = [true, false];
    check();
    rejection = await sender.run();
    joined = false;
    stop(null);
  }
  if (rejection === "occupied" || FINAL.includes(rejection)) release();
  if (rejection === "occupied") takingOver = await new Promise((resolve) => (takeOver = () => resolve(true)));
  else await sleep(RETRY_MS);
}
