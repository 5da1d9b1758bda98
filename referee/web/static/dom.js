// Builds elements. Strings always become text nodes, so a player's name can never become markup.

const SVG = "http://www.w3.org/2000/svg";
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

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

/** Replaces the children. The keyboard's focus stays with the control of the same `data-key`. */
export function redraw(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...present(children));
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}
