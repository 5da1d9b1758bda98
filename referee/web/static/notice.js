// A line at the foot of the page. Whatever fails and is not caught is shown there.

import { button, html, icon, redraw } from "./dom.js";
import { text } from "./strings.js";

const NOTICE_MS = 3000;

export function notify(message, kind = "note") {
  const close = button({ class: "quiet", "aria-label": text.dismiss, onclick: () => notice.remove() }, icon("close"));
  const notice = html("p", { class: kind }, message, close);
  // An open dialog would cover the page's own line.
  redraw(document.querySelector("dialog[open] > .notice") ?? document.getElementById("notice"), notice);
  if (kind === "note") setTimeout(() => notice.remove(), NOTICE_MS);
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  notify(event.reason.message, "error");
});
