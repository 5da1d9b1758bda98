// Builds elements. Strings always become text nodes, so a player's name can never become markup.

import { seatsTranslated } from "./strings.js";

const SVG = "http://www.w3.org/2000/svg";
const drawn = new WeakMap();
const present = (children) =>
  children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (typeof child === "string" ? seatsTranslated(child) : child));

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.startsWith("aria-") || (value !== false && value != null)) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

export const button = (attributes, ...children) => html("button", { type: "button", ...attributes }, children);

export const icon = (name, attributes = {}) =>
  svg("svg", { class: "icon", "aria-hidden": true, ...attributes }, svg("use", { href: `/static/icons.svg#${name}` }));

/** An object in a colour, as a card draws it. */
export const drawing = ({ shape, colour }) => icon(shape, { class: "drawing", "--paint": `var(--${colour})` });

/** A wooden figure. */
export const figure = (shape) => drawing({ shape, colour: shape });

export const playerColour = (players, name) => `var(--player-${players.indexOf(name)}, var(--ink))`;

export const playerName = (players, name) =>
  html("span", { class: "player", "--colour": playerColour(players, name) }, name);

export function initials(name) {
  const words = name.match(/[^\s-]+/g) ?? [name];
  return (words.length > 1 ? words.map(([first]) => first) : [...name].slice(0, 3)).join("");
}

/** Replaces the children. The keyboard's focus stays with the control of the same `data-key`. */
export function redraw(parent, ...children) {
  drawn.delete(parent);
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...present(children));
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** As `redraw`, unless it would look the same: then no tap is lost, and no animation restarts. */
export function refresh(parent, ...children) {
  const draft = html("div", {}, children);
  const looks = draft.innerHTML;
  if (drawn.get(parent) !== looks) redraw(parent, [...draft.childNodes]);
  drawn.set(parent, looks);
}

/** iOS lets an audio element play later only if it was first told to within a tap. */
export function unlock(audio) {
  if (audio.src) return;
  audio.play().catch(() => {});
  audio.pause();
}

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PX = 24;
let lastTap = null;

/** A tap that is being handled has changed something. Another control may move under the finger, so the next is dropped. */
export function spendTap() {
  if (lastTap && ["click", "submit"].includes(window.event?.type)) lastTap.spent = true;
}

function dropSecondTap(event) {
  const { detail, timeStamp: time, clientX: x, clientY: y } = event;
  const again = lastTap?.spent && time - lastTap.time < DOUBLE_TAP_MS;
  if (detail && again && Math.hypot(x - lastTap.x, y - lastTap.y) < DOUBLE_TAP_PX) {
    event.preventDefault();
    event.stopPropagation();
  } else lastTap = detail ? { time, x, y } : null; // A key's click has no `detail`.
}
addEventListener("click", dropSecondTap, { capture: true });
addEventListener("input", () => (lastTap = null), { capture: true });

/** Opens a dialog, which is removed when it closes. A click beside it closes it, unless it is `data-firm`. */
export function openDialog(attributes, ...children) {
  const dialog = html("dialog", attributes, children, html("div", { class: "notice", role: "alert" }));
  dialog.addEventListener("click", (event) => event.target === dialog && !dialog.dataset.firm && dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  spendTap();
  return dialog;
}

/** A dialog's title, beside the button that closes it. */
export const dialogHeading = (title, closeLabel) =>
  html(
    "header",
    {},
    html("h2", {}, title),
    button(
      { class: "quiet", "aria-label": closeLabel, onclick: ({ target }) => target.closest("dialog").close() },
      icon("close"),
    ),
  );

/** One button for each of `labels`, of which the one for `chosen` is pressed. */
export const segments = (legend, labels, chosen, choose) =>
  html(
    "fieldset",
    { class: "choice" },
    legend && html("legend", {}, legend),
    Object.entries(labels).map(([value, label]) =>
      button({ "data-key": value, "aria-pressed": value === chosen, onclick: () => choose(value) }, label),
    ),
  );
