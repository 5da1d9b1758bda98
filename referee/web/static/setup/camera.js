// The camera during set-up: its picture, the figures found, advice, and the choice of another source.

import { json, request } from "../common/api.js";
import {
  button,
  dialogHeader,
  figureChecklist,
  html,
  icon,
  openDialog,
  redraw,
  redrawIfChanged,
} from "../common/dom.js";
import { causeText, language, lookUp, say } from "../common/i18n.js";
import { upload, videoInput } from "../common/upload.js";

/** Below the picture: the figures found and any advice, or the choice of sources if there is no camera. */
export class CameraPanel {
  element = html("div", { class: "findings" });
  /** Set while the choice of sources is shown, with the language that it was drawn in. */
  #noCamera = null;

  show({ figures, causes, camera, no_camera, frozen }) {
    if (no_camera) return this.#showChoices();
    this.#noCamera = null;
    const lines = Object.keys(figures).length ? causes.map(causeText) : [say(frozen ? "no_picture" : "aim_camera")];
    const good = html("p", { class: "good" }, icon("check"), say("table_ready"));
    redrawIfChanged(this.element, [
      html("ul", {}, figureChecklist(figures)),
      html("div", { role: "status" }, lines.length ? lines.map((line) => html("p", { class: "doubt" }, line)) : good),
      html(
        "p",
        { class: "hint" },
        camera,
        button({ class: "link", onclick: () => chooseCamera(camera) }, say("change_camera")),
      ),
    ]);
  }

  async #showChoices() {
    if (this.#noCamera?.language === language) return;
    const noCamera = (this.#noCamera = { language });
    const panel = (...parts) => redraw(this.element, html("section", { class: "panel dialog-body no-camera" }, parts));
    panel(html("p", { class: "hint", role: "status" }, say("turning_on_camera")));
    const { refusal } = await json("api/camera/wake", {});
    const choices = refusal && (await sourceChoices());
    if (!choices || noCamera !== this.#noCamera) return;
    const again = button(
      { class: "link", onclick: () => ((this.#noCamera = null), this.#showChoices()) },
      say("try_again"),
    );
    const cause = choices.querySelector("[aria-pressed]") && html("small", { lang: "en" }, refusal);
    panel(
      html(
        "div",
        {},
        html("h2", {}, say("no_camera")),
        html("p", { class: "hint" }, say("no_camera_note"), cause),
        again,
      ),
      choices,
    );
  }
}

const PREVIEW_MS = 100; // Smooth enough to aim by, and leaves the processor to the judge.

/** The camera's picture. It is fetched only while it is on the page. */
export class Preview {
  canvas = html("canvas", { role: "img", width: 960, height: 540 });

  constructor() {
    this.#poll();
  }

  async #poll() {
    // Failures are ignored here, since the page reports server and camera problems anyway.
    if (this.canvas.isConnected && !document.hidden) await this.#draw().catch(() => {});
    setTimeout(() => this.#poll(), PREVIEW_MS);
  }

  async #draw() {
    const picture = await createImageBitmap(await (await request("api/picture")).blob());
    const { width, height } = picture;
    Object.assign(this.canvas, { width, height, ariaLabel: say("live_picture") });
    this.canvas.getContext("2d").drawImage(picture, 0, 0);
    this.canvas.parentElement?.style.setProperty("--aspect", width / height);
    picture.close();
  }
}

/**
 * Controls to choose a phone, a camera, a stream, or a video that is played as if it were live.
 * `done` is called after a choice, and `signal` cancels an upload.
 */
async function sourceChoices(current, done = () => {}, signal = new AbortController().signal) {
  const names = await json("api/cameras");
  const address = html("input", { required: true, placeholder: "http://192.168.1.20:8080/video", inputmode: "url" });
  const bar = html("progress", { hidden: true, "aria-label": say("sending") });
  address.value = localStorage.stream ?? "";

  async function use(work) {
    fields.disabled = true;
    await work().finally(() => ((fields.disabled = false), (bar.hidden = true)));
    done();
  }
  const useCamera = (camera) => use(() => json("api/camera", { camera }));
  const useVideo = (video) => json("api/camera/video", { video });

  async function connect(event) {
    event.preventDefault();
    await useCamera(address.value);
    localStorage.stream = address.value;
  }

  function send({ target }) {
    const [file] = target.files;
    target.value = "";
    Object.assign(bar, { hidden: false, max: file.size || 1, value: 0 });
    return use(async () => useVideo(await upload(file, (sent) => (bar.value = sent), signal)));
  }

  const camera = (name, number) =>
    button(
      { "aria-pressed": name === current, onclick: () => (name === current ? done() : useCamera(`${number}`)) },
      icon("camera"),
      name,
    );
  const fields = html(
    "fieldset",
    { class: "sources" },
    button({ class: "primary", onclick: invitePhoneCamera }, icon("phone"), say("film_with_phone")),
    names.map(camera),
    html(
      "form",
      { onsubmit: connect },
      html("label", {}, say("stream_address"), address),
      html("button", {}, say("connect")),
    ),
    html("p", { class: "hint" }, say("play_video")),
    html(
      "div",
      { class: "actions" },
      button({ onclick: () => use(() => useVideo("sample")) }, icon("play"), say("sample_game")),
      html("label", { class: "button picker" }, videoInput({ onchange: send }), icon("film"), say("video_file")),
    ),
    bar,
  );
  return fields;
}

async function chooseCamera(current) {
  const stop = new AbortController();
  const choices = await sourceChoices(current, () => dialog.close(), stop.signal);
  const sheet = html("div", { class: "dialog-body" }, dialogHeader(say("change_camera")), choices);
  const dialog = openDialog({ "aria-label": say("change_camera") }, sheet);
  dialog.addEventListener("close", () => stop.abort());
}

const FIXED_BY_QR_CODE = ["phone_waiting", "phone_closed", "phone_stalled", "phone_hidden"];

let phoneDialog;
let isHost = false; // Only the host may show the QR code.

/** Switches the source to a phone, and shows the QR code that it must scan. */
async function invitePhoneCamera() {
  const draw = ({ url, address, addresses }, helpOpen = false) => {
    const move = (other) => async () => draw(await json("api/phone-camera", { address: other }), true);
    const choice = (other) => button({ "aria-pressed": other === address, onclick: move(other) }, other);
    redraw(
      body,
      dialogHeader(say("film_with_phone")),
      html("figure", { class: "qr" }, html("img", { src: `api/phone-camera.svg?at=${Date.now()}`, alt: url })),
      html(
        "ol",
        {},
        lookUp("phone_steps").map((step) => html("li", {}, step)),
      ),
      html(
        "details",
        { open: helpOpen },
        html("summary", {}, say("page_does_not_open")),
        html("p", { class: "hint" }, say("check_firewall")),
        addresses.length > 1 &&
          html("fieldset", {}, html("legend", { class: "hint" }, say("try_other_address")), addresses.map(choice)),
      ),
    );
  };
  const body = html("div", { class: "dialog-body invitation" });
  draw(await json("api/phone-camera", {}));
  document.querySelectorAll("dialog").forEach((other) => other.close());
  phoneDialog = openDialog({ "aria-label": say("film_with_phone") }, body);
}

/** Opens the QR code if the page loads while a phone is awaited, and closes it once one films. */
export function followPhone(before, state) {
  isHost = true;
  const [was, is] = [before, state].map((at) => FIXED_BY_QR_CODE.find((kind) => kind in (at?.problems ?? {})));
  if (was && !is) phoneDialog?.close();
  else if (!before && is === "phone_waiting") invitePhoneCamera();
}

/** The message for a problem of that kind, or false if it is not about a phone. */
export const phoneProblem = (kind) =>
  kind in lookUp("phone_problems") &&
  html(
    "p",
    { class: `phone ${kind}` },
    html("b", {}, lookUp("phone_problems")[kind]),
    isHost && FIXED_BY_QR_CODE.includes(kind) && button({ onclick: invitePhoneCamera }, say("show_code")),
  );
