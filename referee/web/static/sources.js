// What the referee can look at: a camera, a camera app's stream, or a video that is played as if it were live.

import { json } from "./api.js";
import { button, dialogHeading, html, icon, openDialog } from "./dom.js";
import { invitePhone } from "./phone-camera.js";
import { text } from "./strings.js";
import { upload, videoInput } from "./upload.js";

/** The controls. `done` is called once one of them has been taken, and `signal` gives up a video that is being sent. */
export async function sourceChoices(current, done = () => {}, signal = new AbortController().signal) {
  const names = await json("api/cameras");
  const address = html("input", { required: true, placeholder: "http://192.168.1.20:8080/video", inputmode: "url" });
  const bar = html("progress", { hidden: true, "aria-label": text.sending });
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
    button({ class: "primary", onclick: invitePhone }, icon("phone"), text.filmWithPhone),
    names.map(camera),
    html(
      "form",
      { onsubmit: connect },
      html("label", {}, text.streamAddress, address),
      html("button", {}, text.connect),
    ),
    html("p", { class: "hint" }, text.playVideo),
    html(
      "div",
      { class: "actions" },
      button({ onclick: () => use(() => useVideo("sample")) }, icon("play"), text.sampleGame),
      html("label", { class: "button picker" }, videoInput({ onchange: send }), icon("film"), text.videoFile),
    ),
    bar,
  );
  return fields;
}

export async function chooseCamera(current) {
  const stop = new AbortController();
  const choices = await sourceChoices(current, () => dialog.close(), stop.signal);
  const sheet = html("div", { class: "sheet" }, dialogHeading(text.changeCamera, text.dismiss), choices);
  const dialog = openDialog({ "aria-label": text.changeCamera }, sheet);
  dialog.addEventListener("close", () => stop.abort());
}
