// Looks up and fills in the pages' words. They are all in referee/languages/LANGUAGE.json: to find a page's words,
// search there for the key that the page passes to `say`. referee/languages/__init__.py describes the format.

export const LANGUAGES = { en: "English", fr: "Français", de: "Deutsch" };

async function loadCatalogue(code) {
  const { phrases, ...tables } = await (await fetch(`/static/languages/${code}.json`)).json();
  return [code, { ...tables, phrases: Object.assign({}, ...Object.values(phrases)) }];
}

const CATALOGUES = Object.fromEntries(await Promise.all(Object.keys(LANGUAGES).map(loadCatalogue)));
/** A blank, with any French "de" or "que" before it: these drop their "e" before a vowel. */
const BLANK = /(?:(?<!\p{L})(de|que) )?\{(\w+)(?:\.(\w+))?\}/gu;

export const FIGURES = Object.keys(CATALOGUES.en.figures);
export const COLOURS = Object.keys(CATALOGUES.en.colours);
export let language;
let catalogue;

export function setLanguage(code) {
  document.documentElement.lang = language = code;
  catalogue = CATALOGUES[code];
}

const browserLanguage = navigator.languages.map((tag) => tag.slice(0, 2)).find((code) => code in LANGUAGES);
setLanguage(localStorage.language in LANGUAGES ? localStorage.language : (browserLanguage ?? "en"));

/** A catalogue entry as it stands: for a table of labels, or a list. */
export function lookUp(key) {
  if (!Object.hasOwn(catalogue.phrases, key)) throw new Error(`${language}.json has no phrase "${key}".`);
  return catalogue.phrases[key];
}

/** The phrase for `key`, with its blanks filled in. `values.count` chooses between a singular and a plural. */
export function say(key, values = {}) {
  const phrase = lookUp(key);
  if (typeof phrase === "string") return fill(phrase, values);
  return fill(phrase[new Intl.PluralRules(language).select(values.count)] ?? phrase.other, values);
}

function fill(phrase, values) {
  return phrase.replace(BLANK, (_, before, name, form) => {
    const words = blankText(name, form, values[name]);
    if (!before) return words;
    const elide = language === "fr" && /^[aeiouœæ]/i.test(words.normalize("NFD"));
    return elide ? `${before.slice(0, -1)}’${words}` : `${before} ${words}`;
  });
}

function blankText(name, form, value) {
  if (name.endsWith("figure")) return figureName(value, form);
  if (Array.isArray(value)) return listed(value, form ?? "or");
  return typeof value === "number"
    ? value.toLocaleString(language, { maximumFractionDigits: 1, useGrouping: false })
    : `${value}`;
}

// Messages from the server. Each has its English text, and a `cause` and `details` from which it is translated.

function translate(table, cause, details) {
  return Object.hasOwn(catalogue[table], cause) && fill(catalogue[table][cause], details);
}

/** A doubt about a round, or advice on the set-up. */
export const causeText = ({ text, cause, details }) => translate("causes", cause, details) || sentence(text);

/** A warning about a judged video. */
export const warningText = (warning) => translate("warnings", warning.cause, warning.details) || causeText(warning);

/** A failed request or job. An error with no translation is quoted in English. */
export const errorText = ({ error, cause, details }) =>
  translate("errors", cause, details) || (language === "en" ? error : `${say("failed_in_english")} ${error}`);

/** The server names an unnamed player after their seat, in English. */
export const translateSeats = (words) => words.replace(/\b(\d\d?) o'clock/g, (_, hour) => say("seat", { hour }));

// Grammar

const capital = (words) => words.charAt(0).toUpperCase() + words.slice(1);
export const sentence = (clause) => `${capital(clause)}${/[.?!…][\s"”»“)]*$/.test(clause) ? "" : "."}`;

export const listed = (words, conjunction = "and") =>
  words.length > 1 ? `${words.slice(0, -1).join(", ")} ${say(conjunction)} ${words.at(-1)}` : words.join("");

/** `form` is "name", "the" or "object". With a capital, as in "The", the result has one too. */
export function figureName(figure, form = "name") {
  const words = catalogue.figures[figure][form.toLowerCase()];
  return form === capital(form) ? capital(words) : words;
}

export const figureLabel = (figure) => figureName(figure, "Name");
export const colourName = (colour) => catalogue.colours[colour].name;

/** An object on a card, such as "red book". */
export const itemName = ({ shape, colour }) =>
  say("item", { figure: shape, colour: catalogue.colours[colour][figureName(shape, "gender")] });

// Numbers

export const amount = (value) => value.toLocaleString(language, { maximumFractionDigits: 2 });
export const decimal = (value, digits = 2) =>
  value.toLocaleString(language, { minimumFractionDigits: digits, maximumFractionDigits: digits });
export const inSeconds = (value) => `${decimal(value)} s`;

export function fileSize(bytes) {
  const [unit, scale] = bytes < 1e6 ? ["kilobyte", 1e3] : bytes < 1e9 ? ["megabyte", 1e6] : ["gigabyte", 1e9];
  const maximumFractionDigits = bytes < 10 * scale ? 1 : 0;
  return (bytes / scale).toLocaleString(language, { style: "unit", unit, maximumFractionDigits });
}

/** A time in a video, as 1:23.4. */
export function clock(seconds, decimals = 1) {
  const rounded = Number(seconds.toFixed(decimals));
  const width = decimals ? decimals + 3 : 2;
  return `${Math.floor(rounded / 60)}:${(rounded % 60).toFixed(decimals).padStart(width, "0")}`;
}
