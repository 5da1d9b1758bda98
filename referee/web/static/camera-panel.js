// Below the picture at set-up: the figures that are found and the advice, or with no camera, the other sources.

import { json } from "./api.js";
import { button, figure, html, icon, redraw, refresh } from "./dom.js";
import { chooseCamera, sourceChoices } from "./sources.js";
import { language, text } from "./strings.js";

export class CameraPanel {
  element = html("div", { class: "findings" });
  /** While there is no camera: whether it is being tried, and in which language the choices are drawn. */
  #without = null;

  show({ figures, causes, camera, no_camera, frozen }) {
    if (no_camera) return this.#showChoices();
    this.#without = null;
    const tick = (shape) =>
      html(
        "li",
        { class: shape in figures && "found", "aria-label": text.found(shape, shape in figures) },
        figure(shape),
        html("span", {}, text.figure(shape)),
        icon("check"),
      );
    const lines = Object.keys(figures).length ? causes.map(text.reason) : [frozen ? text.noPicture : text.aim];
    const good = html("p", { class: "good" }, icon("check"), text.ready);
    refresh(this.element, [
      html("ul", {}, Object.keys(text.figures).map(tick)),
      html("div", { role: "status" }, lines.length ? lines.map((line) => html("p", { class: "doubt" }, line)) : good),
      html("p", { class: "hint" }, camera, button({ class: "link", onclick: () => chooseCamera(camera) }, text.changeCamera)),
    ]);
  }

  async #showChoices() {
    if (this.#without?.language === language) return;
    const without = (this.#without = { language });
    const panel = (...parts) => redraw(this.element, html("section", { class: "panel sheet absent" }, parts));
    panel(html("p", { class: "hint", role: "status" }, text.wakingCamera));
    const { refusal } = await json("api/camera/wake", {});
    const choices = refusal && (await sourceChoices());
    if (!choices || without !== this.#without) return;
    const again = button({ class: "link", onclick: () => ((this.#without = null), this.#showChoices()) }, text.tryAgain);
    const cause = choices.querySelector("[aria-pressed]") && html("small", { lang: "en" }, refusal);
    panel(html("div", {}, html("h2", {}, text.noCamera), html("p", { class: "hint" }, text.noCameraNote, cause), again), choices);
  }
}
