// The page of a phone that films the table: keeps the camera running through the evening, and shows what is found.

import { pause } from "./api.js";
import { backLenses } from "./filming-lenses.js";
import { Post } from "./filming-post.js";
import { Ear } from "./filming-sound.js";
import { Take } from "./filming-take.js";
import { button, figure, html, icon, refresh } from "./dom.js";
import { addWords, text } from "./strings.js";
import { words } from "./words-filming.js";

const [CHECK_MS, RETRY_MS] = [200, 1000];
const FROZEN_S = 4; // A camera that gives no frame for this long is opened again.
const FINAL = ["uninvited", "dismissed"]; // Only a new link helps.
const PICTURE = { facingMode: "environment", width: 1280, height: 720, frameRate: 60 };
// These three are made for calls, and would flatten or swallow a shout.
const SOUND = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };

addWords(words);
const part = (id) => document.getElementById(id);
const video = document.querySelector("video");
const capable = Boolean(navigator.mediaDevices && video.requestVideoFrameCallback && window.AudioWorkletNode);
const post = new Post();
const ear = capable && new Ear((seconds, samples) => post.told.listen && take?.hear(seconds, samples));
/** Why the laptop does not take this page's pictures, and why the camera gives none. */
let [refusal, trouble] = [capable ? null : "old", null];
let [joined, opening, take, lastTake, wakeLock, insist] = [false, false, null, 0, null, null];
/** The ids of the back cameras, if there is a choice, and which of them films. */
let [lenses, lens] = [[], 0];

/** Tells a reload of this phone from a second phone. Without storage, each load is another phone. */
function phoneName() {
  try {
    return (localStorage.phone ??= crypto.randomUUID());
  } catch {
    return crypto.randomUUID();
  }
}

function stop(why) {
  take?.stop();
  take = null;
  trouble = why;
  if (why && joined) post.leave(lastTake, why);
}

function release() {
  video.srcObject?.getTracks().forEach((track) => track.stop());
  video.srcObject = null;
}

function askForCamera() {
  const picture = { ...PICTURE, ...(lenses.length > 1 && { deviceId: { exact: lenses[lens] } }) };
  const ask = (audio) => navigator.mediaDevices.getUserMedia({ video: picture, audio });
  return ask(SOUND).catch(() => ask(false)); // Grabs need no microphone.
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
    await ear.listenTo(video.srcObject);
    wake();
  } catch ({ name }) {
    release();
    lens = 0; // Some lenses that are listed cannot be opened.
    stop(name === "NotAllowedError" || name === "NotFoundError" ? "refused" : "interrupted");
    await pause(RETRY_MS);
  }
  opening = false;
}

/** Starts, ends or renews the take, whatever has happened to the camera since the last look. */
function check() {
  const [track] = video.srcObject?.getVideoTracks() ?? [];
  if (!joined || opening || document.hidden || trouble === "refused") return;
  if (take && post.told.unreadable === take.number) take.giveUpCodec();
  const ended = !track || video.srcObject.getTracks().some(({ readyState }) => readyState === "ended");
  if (ended || (take && performance.now() / 1000 - take.seen > FROZEN_S)) {
    stop(take ? "interrupted" : trouble);
    openCamera();
  } else if (track.muted) {
    if (trouble !== "interrupted") stop("interrupted");
  } else if (video.videoWidth && (!take || take.failed || take.turned)) {
    stop(null);
    wake();
    lastTake = (take = new Take(video, post, ear.rate)).number;
  }
}

/** A browser stops these whenever the page is hidden, and may start them only within a tap. */
async function wake() {
  if (!video.srcObject) return;
  video.play().catch(() => {});
  ear.wake();
  if (!(wakeLock?.released ?? true)) return;
  wakeLock = { released: false }; // It is being asked for.
  wakeLock = await navigator.wakeLock?.request("screen").catch(() => null);
}

function draw() {
  const { phase, seen, listen, troubles = [] } = take ? post.told : {};
  const own = refusal ?? trouble ?? (post.stalled ? "unanswered" : null);
  const causes = own ? [`phone_${own}`] : troubles.filter((cause) => ["phone_gap", "phone_turned"].includes(cause));
  if (!own && listen && !video.srcObject?.getAudioTracks().length) causes.push("phone_deaf");
  const sleepy = take && (wakeLock?.released ?? true);
  const [found, doubt] = [seen?.figures ?? {}, (line) => html("p", { class: "doubt" }, line)];
  const tick = (shape) =>
    html(
      "li",
      { class: shape in found && "found", "aria-label": text.found(shape, shape in found) },
      figure(shape),
      icon("check"),
    );
  const advice = seen && !own && (Object.keys(found).length ? seen.causes.map(text.reason) : [text.aim]);

  if (video.videoWidth) part("view").style.setProperty("--aspect", video.videoWidth / video.videoHeight);
  refresh(part("status"), own ? "referee" : (text.filming[phase] ?? text.allowCamera));
  refresh(
    part("troubles"),
    causes.map((cause) => doubt(text.phoneTroubles[cause])),
  );
  refresh(part("actions"), [
    refusal === "occupied" && button({ onclick: () => insist?.() }, text.filmInstead),
    lenses.length > 1 && video.srcObject && button({ onclick: nextLens }, text.otherLens(lens + 1, lenses.length)),
    trouble === "refused" && button({ onclick: () => location.reload() }, text.askAgain),
    video.srcObject &&
      (video.paused || ear.asleep || (sleepy && navigator.wakeLock)) &&
      button({}, text.tapToStayAwake),
  ]);
  refresh(
    part("marks"),
    Object.values(found).map(([x, y]) => html("span", { "--x": x, "--y": y })),
  );
  refresh(part("figures"), seen && Object.keys(text.figures).map(tick));
  refresh(part("advice"), [
    advice && (advice.length ? advice.map(doubt) : html("p", { class: "good" }, text.ready)),
    sleepy && html("p", { class: "hint" }, text.noAutoLock),
  ]);
}

document.addEventListener("visibilitychange", () =>
  document.hidden ? trouble === "refused" || stop("hidden") : wake(),
);
addEventListener("pagehide", ({ persisted }) => stop(persisted ? "hidden" : "closed"));
addEventListener("click", wake);
setInterval(() => (check(), draw()), CHECK_MS);

const phone = capable && phoneName();
for (let insisting = false; capable && !FINAL.includes(refusal);) {
  refusal = await post.join(phone, insisting);
  if (!refusal) {
    [joined, insisting] = [true, false];
    check();
    refusal = await post.run();
    joined = false;
    stop(null);
  }
  if (refusal === "occupied" || FINAL.includes(refusal)) release();
  if (refusal === "occupied") insisting = await new Promise((resolve) => (insist = () => resolve(true)));
  else await pause(RETRY_MS);
}
