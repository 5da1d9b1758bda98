// Everything that the pages say, in the chosen language.

import { catalogue, chooser, LANGUAGES } from "./catalogue.js";
import { words as errors } from "./words-errors.js";

export { sentence } from "./catalogue.js";

export const text = {};
const additions = [errors];
const browserLanguage = navigator.languages.map((tag) => tag.slice(0, 2)).find((code) => code in LANGUAGES);
export let language;

export function setLanguage(chosen) {
  document.documentElement.lang = language = chosen;
  const t = chooser(language);
  Object.assign(text, catalogue(language), { errors: {} });
  for (const words of additions) {
    const { errors, ...added } = words(t, language);
    Object.assign(text, added);
    Object.assign(text.errors, errors);
  }
}

/** Adds a page's own words: `words(t, language)` gives them, and `t(english, french, german)` chooses. */
export function addWords(words) {
  additions.push(words);
  setLanguage(language);
}

/** What the server refused, in the page's language. A cause with no words there is quoted in English. */
export function explain({ error, cause, details }) {
  const words = Object.hasOwn(text.errors, cause) && text.errors[cause](details);
  return words || (language === "en" ? error : `${text.failed} ${error}`);
}

setLanguage(localStorage.language in LANGUAGES ? localStorage.language : (browserLanguage ?? "en"));

/** The judge calls a player with no name after their seat, in English. */
export const seatsTranslated = (words) => words.replace(/\b(\d\d?) o'clock/g, (_, hour) => text.seat(hour));

/** A time as 1:23.4, with that many decimals. */
export function clock(seconds, decimals = 1) {
  const rounded = Number(seconds.toFixed(decimals));
  const width = decimals ? decimals + 3 : 2;
  return `${Math.floor(rounded / 60)}:${(rounded % 60).toFixed(decimals).padStart(width, "0")}`;
}

/** How long after the round's flip a time is. If the flip was not seen, that is unknown, and it is the video's time. */
export const sinceFlip = (at, { revealed_at, flip_seen = true }) =>
  flip_seen ? text.after(Math.max(at - revealed_at, 0)) : clock(at, 2);
