// The dialogs of things that are seldom needed: the language, the voice, phones, and another camera.

import { json } from "./api.js";
import { LANGUAGES } from "./catalogue.js";
import { button, html, icon, openDialog, redraw, segments } from "./dom.js";
import { text } from "./strings.js";

const heading = (title, close) =>
  html(
    "header",
    {},
    html("h2", {}, title),
    button({ class: "quiet", "aria-label": text.dismiss, onclick: close }, icon("close")),
  );

export function openMenu({ about, choices, voice, actions, state }) {
  const body = html("div", { class: "sheet" });
  const dialog = openDialog({ "aria-label": text.menu }, body);
  const closing = (action) => () => (dialog.close(), action());
  const choose = (name) => (value) => (actions.choose(name, value), draw());

  function draw() {
    const { phase } = state();
    redraw(
      body,
      heading(text.menu, () => dialog.close()),
      segments(text.language, LANGUAGES, choices.language, choose("language")),
      segments(text.voice, text.speeches, choices.speech, choose("speech")),
      choices.speech !== "off" && !voice.speaker && html("p", { class: "hint" }, text.noVoice),
      about.phones &&
        html(
          "figure",
          { class: "qr" },
          html("img", { src: "api/phones.svg", alt: about.phones }),
          html("figcaption", { class: "hint" }, text.joinPhones),
        ),
      phase !== "setup" && button({ onclick: closing(actions.addRound) }, icon("add"), text.addRound),
      ["play", "paused"].includes(phase) && button({ onclick: closing(() => actions.send("end")) }, text.endGame),
    );
  }
  draw();
}

export async function chooseCamera(current) {
  const names = await json("api/cameras");
  const address = html("input", { required: true, placeholder: "http://192.168.1.20:8080/video", inputmode: "url" });
  address.value = localStorage.stream ?? "";

  async function use(camera) {
    fields.disabled = true;
    await json("api/camera", { camera }).finally(() => (fields.disabled = false));
    dialog.close();
  }
  async function connect(event) {
    event.preventDefault();
    await use(address.value);
    localStorage.stream = address.value;
  }
  const camera = (name, number) =>
    button(
      { "aria-pressed": name === current, onclick: () => (name === current ? dialog.close() : use(`${number}`)) },
      name,
    );
  const fields = html(
    "fieldset",
    { class: "sheet" },
    heading(text.changeCamera, () => dialog.close()),
    names.map(camera),
    html(
      "form",
      { onsubmit: connect },
      html("label", {}, text.streamAddress, address),
      html("button", { class: "primary" }, text.connect),
    ),
  );
  const dialog = openDialog({ "aria-label": text.changeCamera }, fields);
}
