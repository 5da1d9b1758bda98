// Has a sheet, highlights or a replay made, follows its progress, and offers the files for saving.

import { json, pause } from "./api.js";
import { LANGUAGES } from "./catalogue.js";
import { button, dialogHeading, html, icon, openDialog, refresh, segments } from "./dom.js";
import { notify } from "./notice.js";
import { addWords, explain, language, text } from "./strings.js";
import { words } from "./words-share.js";

const POLL_MS = 400;
const ICONS = { round: "card", highlights: "bolt", replay: "film" };

addWords(words);

let exports = [];
let draw = null; // Set while the dialog is open.
let following = false;

const isWorking = ({ stage }) => stage === "working";

/** Takes the server's list, and keeps asking while something is being made, even with the dialog closed. */
async function follow(latest) {
  exports = latest;
  draw?.();
  if (following) return;
  following = true;
  try {
    while (exports.some(isWorking)) {
      await pause(POLL_MS);
      const before = exports;
      const now = await json("api/exports");
      if (exports !== before) continue; // A tap has brought a newer list.
      exports = now;
      draw?.();
      const ended = now.find((made) => !isWorking(made) && before.some((old) => old.id === made.id && isWorking(old)));
      if (ended && !draw) notify(ended.error ? explain(ended) : text.made(text.exports[ended.kind][0]), "news");
    }
  } finally {
    following = false;
  }
}

function results({ id, files }) {
  const address = (name) => `api/exports/file?${new URLSearchParams({ id, name })}`;
  const shown = files.map((file) => ({ ...file, href: address(file.name), type: file.name.split(".").at(-1) }));
  const [sheet, video, subtitles] = ["png", "mp4", "vtt"].map((type) => shown.find((file) => file.type === type));
  const save = ({ href, name, type, bytes }, index) =>
    html(
      "a",
      { class: `button ${index ? "" : "primary"}`, href, download: name },
      icon("save"),
      text.saveFile[type],
      html("small", {}, text.fileSize(bytes)),
    );
  return [
    html(
      "div",
      { class: "previews" },
      sheet && html("div", { tabindex: 0 }, html("img", { src: sheet.href, alt: text.sheetOf })),
      html("video", { src: video.href, controls: true, playsinline: true, preload: "metadata" }),
    ),
    html("div", { class: "saves" }, [sheet, video, subtitles].filter(Boolean).map(save)),
  ];
}

/** The button that has it made, then its progress, then its files. */
function status(order) {
  const made = exports.find((other) => Object.keys(order).every((key) => other[key] === order[key]));
  if (made?.stage === "done") return results(made);
  if (made && isWorking(made)) {
    const cancel = async () => follow(await json("api/exports/cancel", { id: made.id }));
    return html(
      "div",
      { class: "working" },
      html("progress", { "data-id": made.id }),
      button({ "data-key": "act", onclick: cancel }, text.cancel),
      html("p", { class: "hint" }, text.making),
    );
  }
  const make = async () => follow(await json("api/exports", order));
  return [
    made?.error && html("p", { class: "doubt", role: "alert" }, explain(made)),
    // Without its order, the button would look the same for another round or language, and be kept.
    button({ class: "primary", "data-key": "act", "data-order": JSON.stringify(order), onclick: make }, text.make),
  ];
}

function roundChoice(game, at, choose) {
  const option = ({ revealed_at, number, winner }) =>
    html("option", { value: revealed_at, selected: revealed_at === at }, text.round(number), winner && ` · ${winner}`);
  const onchange = ({ target }) => choose(Number(target.value));
  return html("select", { "aria-label": text.whichRound, onchange }, game.rounds.map(option));
}

/** With `now`, the round's sheet is made at once. Without `whole`, only the seconds around the attempts were kept. */
export async function openShare(game, round, { now = false, whole = true }) {
  const chosen = { language, at: round?.revealed_at };
  const choose = (key) => (value) => ((chosen[key] = value), draw());
  const languages = html("div");
  const parts = Object.keys(ICONS).filter((kind) => round || kind === "replay");
  const places = Object.fromEntries(parts.map((kind) => [kind, html("div", { class: "status" })]));
  const offer = (kind) =>
    html(
      "section",
      { class: `offer ${kind}`, "aria-label": text.exports[kind][0] },
      icon(ICONS[kind]),
      html("h3", {}, text.exports[kind][0]),
      html("p", { class: "hint" }, text.exports[kind][1]),
      kind === "round" && roundChoice(game, chosen.at, choose("at")),
      places[kind],
    );
  const heading = dialogHeading(text.share, text.dismiss);
  const content = [heading, !whole && html("p", { class: "hint" }, text.onlyKept), parts.map(offer), languages];
  const dialog = openDialog({ class: "share" }, html("div", { class: "sheet" }, content));
  dialog.addEventListener("close", () => (draw = null));
  draw = () => {
    refresh(languages, segments(text.shareLanguage, LANGUAGES, chosen.language, choose("language")));
    for (const kind of parts) {
      refresh(places[kind], status({ kind, language: chosen.language, at: kind === "round" ? chosen.at : null }));
    }
    // The bars move without being drawn anew, which would lose a tap on Cancel.
    for (const { id, share } of exports.filter(({ share }) => share !== null)) {
      dialog.querySelector(`progress[data-id="${id}"]`)?.setAttribute("value", share);
    }
  };
  exports = exports.filter(isWorking); // The game may have been corrected since the others were made.
  draw();
  await follow(await json("api/exports", now ? { kind: "round", ...chosen } : undefined));
}

export const shareButton = (open) => button({ "data-key": "share", onclick: open }, icon("share"), text.share);
