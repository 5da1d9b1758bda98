// A line at the foot of the page. Whatever fails and is not caught is shown there.

import { button, html, icon, redraw } from "./dom.js";
import { text } from "./strings.js";

const LASTS_MS = { note: 3000, receipt: 8000 };

let shown = null;

/** An error stays until the next thing is tried. One that is `unreachable` also goes when the server answers again. */
export function notify(message, kind = "note", unreachable = false) {
  const close = button({ class: "quiet", "aria-label": text.dismiss, onclick: () => notice.remove() }, icon("close"));
  const notice = html("p", { class: kind }, message, close);
  shown?.notice.remove();
  shown = { notice, kind, unreachable };
  // An open dialog would cover the page's own line.
  redraw([...document.querySelectorAll("dialog[open] > .notice")].at(-1) ?? document.getElementById("notice"), notice);
  if (kind in LASTS_MS) setTimeout(() => notice.remove(), LASTS_MS[kind]);
}

/** A notice with a button, which takes it away. */
export function offerAction(message, kind, label, action) {
  const onclick = ({ target }) => (target.closest("p").remove(), action());
  notify([html("span", {}, message), button({ onclick }, label)], kind);
}

function failed(event, error) {
  if (error?.name === "AbortError") return event.preventDefault();
  if (event.type !== "error") event.preventDefault();
  if (error) notify(error.message, "error", error.unreachable);
}

function tried({ target }) {
  if (shown?.kind === "error" && target.closest("button, a, input")) shown.notice.remove();
}

addEventListener("unhandledrejection", (event) => failed(event, event.reason));
addEventListener("error", (event) => failed(event, event.error));
addEventListener("answered", () => shown?.unreachable && shown.notice.remove());
for (const type of ["click", "input"]) addEventListener(type, tried, { capture: true });
