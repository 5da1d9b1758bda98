// What runs from the flip: each player's wait, and the stopwatch of one who practises.

import { html, playerColour } from "./dom.js";
import { text } from "./strings.js";

export function waitBars({ game: { waits, players }, timed }) {
  const bar = ([name, wait]) =>
    html(
      "li",
      { "data-wait": wait, class: timed.early.includes(name) && "early", "--colour": playerColour(players, name) },
      html("b", {}, name),
      html("span", {}, timed.early.includes(name) ? text.tooEarly : [html("i", {}, text.wait), html("em", {}, text.go)]),
    );
  return timed && Object.keys(waits).length > 0 && html("ul", { class: "waits" }, Object.entries(waits).map(bar));
}

export const stopwatch = () => html("output", { class: "stopwatch", "aria-live": "off" });

/** Moves them in place, by this page's own clock, which each state from the server sets. */
export class FlipClock {
  #flippedAt = null;
  #ticking = false;

  /** `passed` is called as a wait ends. */
  constructor(passed) {
    this.passed = passed;
  }

  follow({ timed, now }) {
    this.#flippedAt = timed ? performance.now() / 1000 - (now - timed.since) : null;
    if (!timed || this.since !== timed.since) [this.since, this.over] = [timed?.since, new Set()];
  }

  /** Call it after drawing. */
  tick() {
    const parts = this.#flippedAt === null ? [] : [...document.querySelectorAll("[data-wait]:not(.early), .stopwatch")];
    const seconds = performance.now() / 1000 - this.#flippedAt;
    for (const part of parts) {
      const wait = Number(part.dataset.wait);
      if (!wait) part.value = text.tenths(seconds);
      else part.style.setProperty("--done", Math.min(seconds / wait, 1));
      if (seconds >= wait && !this.over.has(wait)) (this.over.add(wait), this.passed());
      part.classList.toggle("go", this.over.has(wait));
    }
    if (!parts.length || this.#ticking) return;
    this.#ticking = true;
    requestAnimationFrame(() => ((this.#ticking = false), this.tick()));
  }
}
