// Helpers that build and update elements. Strings always become text nodes, so a name can never become markup.

import { figureLabel, FIGURES, say, translateSeats } from "./i18n.js";

const SVG = "http://www.w3.org/2000/svg";
const lastMarkup = new WeakMap();
const toNodes = (children) =>
  children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (typeof child === "string" ? translateSeats(child) : child));

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.startsWith("aria-") || (value !== false && value != null)) element.setAttribute(name, value);
  }
  element.append(...toNodes(children));
  return element;
}

export const byId = (id) => document.getElementById(id);
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

export const button = (attributes, ...children) => html("button", { type: "button", ...attributes }, children);

export const icon = (name, attributes = {}) =>
  svg("svg", { class: "icon", "aria-hidden": true, ...attributes }, svg("use", { href: `/static/icons.svg#${name}` }));

/** An object in a colour, as on a card. */
export const itemIcon = ({ shape, colour }) => icon(shape, { class: "drawing", "--paint": `var(--${colour})` });

/** A figure in its own colour. */
export const figure = (shape) => itemIcon({ shape, colour: shape });

export const playerColour = (players, name) => `var(--player-${players.indexOf(name)}, var(--ink))`;

export const playerName = (players, name) =>
  html("span", { class: "player", "--colour": playerColour(players, name) }, name);

/** The clock positions at which players can sit. */
export const HOURS = Array.from({ length: 12 }, (_, index) => index + 1);
export const hoursApart = (a, b) => Math.abs(((a - b + 18) % 12) - 6);

export function initials(name) {
  const words = name.match(/[^\s-]+/g) ?? [name];
  return (words.length > 1 ? words.map(([first]) => first) : [...name].slice(0, 3)).join("");
}

/** Replaces the children. Keyboard focus moves to the new control with the same `data-key`. */
export function redraw(parent, ...children) {
  lastMarkup.delete(parent);
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...toNodes(children));
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** Like `redraw`, but does nothing if the markup is the same, so that no tap is lost and no animation restarts. */
export function redrawIfChanged(parent, ...children) {
  const draft = html("div", {}, children);
  const markup = draft.innerHTML;
  if (lastMarkup.get(parent) !== markup) redraw(parent, [...draft.childNodes]);
  lastMarkup.set(parent, markup);
}

/** iOS lets an audio element play later only if `play` was first called within a tap. */
export function unlockAudio(audio) {
  if (audio.src) return;
  audio.play().catch(() => {});
  audio.pause();
}

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PX = 24;
let lastTap = null;

/** Call when a tap changes the page. Another control may move under the finger, so a quick second tap is dropped. */
export function guardDoubleTap() {
  if (lastTap && ["click", "submit"].includes(window.event?.type)) lastTap.guarded = true;
}

function dropSecondTap(event) {
  const { detail, timeStamp: time, clientX: x, clientY: y } = event;
  const again = lastTap?.guarded && time - lastTap.time < DOUBLE_TAP_MS;
  if (detail && again && Math.hypot(x - lastTap.x, y - lastTap.y) < DOUBLE_TAP_PX) {
    event.preventDefault();
    event.stopPropagation();
  } else lastTap = detail ? { time, x, y } : null; // A click from the keyboard has no `detail`.
}
addEventListener("click", dropSecondTap, { capture: true });
addEventListener("input", () => (lastTap = null), { capture: true });

/** Opens a dialog, which is removed when it closes. A click outside closes it, unless it has `data-persistent`. */
export function openDialog(attributes, ...children) {
  const dialog = html("dialog", attributes, children, html("div", { class: "notice", role: "alert" }));
  dialog.addEventListener("click", (event) => event.target === dialog && !dialog.dataset.persistent && dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  guardDoubleTap();
  return dialog;
}

/** A dialog's title, beside the button that closes it. */
export const dialogHeader = (title) =>
  html(
    "header",
    {},
    html("h2", {}, title),
    button(
      { class: "quiet", "aria-label": say("dismiss"), onclick: ({ target }) => target.closest("dialog").close() },
      icon("close"),
    ),
  );

/** One button for each of `labels`, with the one for `selected` pressed. */
export const radioButtons = (legend, labels, selected, choose) =>
  html(
    "fieldset",
    { class: "choice" },
    legend && html("legend", {}, legend),
    Object.entries(labels).map(([value, label]) =>
      button({ "data-key": value, "aria-pressed": value === selected, onclick: () => choose(value) }, label),
    ),
  );

/** A list item for each figure, ticked if it is a key of `found`. */
export const figureChecklist = (found, { labelled = true } = {}) =>
  FIGURES.map((shape) =>
    html(
      "li",
      {
        class: shape in found && "found",
        "aria-label": say(shape in found ? "figure_found" : "figure_not_found", { figure: shape }),
      },
      figure(shape),
      labelled && html("span", {}, figureLabel(shape)),
      icon("check"),
    ),
  );
