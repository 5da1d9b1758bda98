// What the pages share: the notice at the bottom, which also shows uncaught errors, and the link to the home page.

import { button, byId, html, icon, redraw } from "./dom.js";
import { say } from "./i18n.js";

const DURATION_MS = { note: 3000, receipt: 8000 };

let shown = null;

/** An error stays until the next click or input. An `unreachable` one also goes when the server answers again. */
export function notify(message, kind = "note", unreachable = false) {
  const close = button({ class: "quiet", "aria-label": say("dismiss"), onclick: () => notice.remove() }, icon("close"));
  const notice = html("p", { class: kind }, message, close);
  shown?.notice.remove();
  shown = { notice, kind, unreachable };
  // An open dialog would cover the page's notice, so each has its own.
  redraw([...document.querySelectorAll("dialog[open] > .notice")].at(-1) ?? byId("notice"), notice);
  if (kind in DURATION_MS) setTimeout(() => notice.remove(), DURATION_MS[kind]);
}

/** A notice with a button that closes it and calls `action`. */
export function notifyWithAction(message, kind, label, action) {
  const onclick = ({ target }) => (target.closest("p").remove(), action());
  notify([html("span", {}, message), button({ onclick }, label)], kind);
}

function showUncaught(event, error) {
  if (error?.name === "AbortError") return event.preventDefault();
  if (event.type !== "error") event.preventDefault();
  if (error) notify(error.message, "error", error.unreachable);
}

function clearError({ target }) {
  if (shown?.kind === "error" && target.closest("button, a, input")) shown.notice.remove();
}

addEventListener("unhandledrejection", (event) => showUncaught(event, event.reason));
addEventListener("error", (event) => showUncaught(event, event.error));
addEventListener("answered", () => shown?.unreachable && shown.notice.remove());
for (const type of ["click", "input"]) addEventListener(type, clearError, { capture: true });

/** False on the home page, and on a page that `referee live` or `referee review` serves alone. */
export const inApp = location.pathname !== "/";

const homeLabel = html("span");
const homeLink = html("a", { id: "home", class: "button", href: "/" }, icon("home"), homeLabel);
const relabel = () => (homeLink.ariaLabel = homeLabel.textContent = say("home"));

if (inApp) byId("top").prepend(homeLink);
new MutationObserver(relabel).observe(document.documentElement, { attributeFilter: ["lang"] });
relabel();
