// Has a sheet, highlights or a replay made, follows its progress, and offers the files for saving.

import { json, pause } from "./api.js";
import { LANGUAGES } from "./catalogue.js";
import { button, dialogHeading, html, icon, openDialog, refresh, segments } from "./dom.js";
import { offerAction } from "./notice.js";
import { race } from "./rounds.js";
import { addWords, explain, language, text } from "./strings.js";
import { words } from "./words-share.js";

const POLL_MS = 400;
const ICONS = { round: "card", highlights: "bolt", replay: "film" };

addWords(words);

const isWorking = ({ stage }) => stage === "working";

/** A game's exports. They are followed while their dialog is open, or one is being made. */
class Exports {
  list = [];
  draw = null; // Set while the dialog is open.
  reopen = null;
  #following = false;

  constructor(game) {
    this.game = game;
  }

  async send(path, body) {
    this.list = await json(path, { ...body, match: this.game.match });
    this.draw?.();
    return this.follow();
  }

  async follow() {
    if (this.#following) return;
    this.#following = true;
    try {
      do {
        await this.#look();
        await pause(POLL_MS);
      } while (this.draw || this.list.some(isWorking));
    } catch (error) {
      this.list = [];
      this.draw?.();
      if (error.refusal?.cause !== "playing") throw error; // They are there again when the game has ended again.
    } finally {
      this.#following = false;
    }
  }

  async #look() {
    const before = this.list;
    const now = await json(this.game.address("exports"));
    if (this.list !== before) return; // A tap has brought a newer list.
    this.list = now;
    if (this.draw) return this.draw();
    const ended = now.find((made) => !isWorking(made) && before.some((old) => old.id === made.id && isWorking(old)));
    const news = ended && (ended.error ? explain(ended) : text.made(text.exports[ended.kind][0]));
    if (news) offerAction(news, "news", text.share, this.reopen);
  }
}

const byMatch = new Map();

function results({ id, files }, game) {
  const address = (name) => game.address("exports/file", { id, name });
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
function status(exports, order) {
  const made = exports.list.find((other) => Object.keys(order).every((key) => other[key] === order[key]));
  if (made?.stage === "done") return results(made, exports.game);
  if (made && isWorking(made)) {
    const cancel = () => exports.send("api/exports/cancel", { id: made.id });
    return html(
      "div",
      { class: "working" },
      html("progress", { "data-id": made.id }),
      button({ "data-key": "act", onclick: cancel }, text.cancel),
      html("p", { class: "hint" }, text.making),
    );
  }
  const make = () => exports.send("api/exports", order);
  return [
    made?.error && html("p", { class: "doubt", role: "alert" }, explain(made)),
    // Without its order, the button would look the same for another round or language, and be kept.
    button({ class: "primary", "data-key": "act", "data-order": JSON.stringify(order), onclick: make }, text.make),
  ];
}

function roundChoice(game, at, choose) {
  const option = (round) => {
    const label = [text.round(round.number), round.winner, race(round)].filter(Boolean).join(" · ");
    return html("option", { value: round.revealed_at, selected: round.revealed_at === at }, label);
  };
  const onchange = ({ target }) => choose(Number(target.value));
  return html("select", { "aria-label": text.whichRound, onchange }, game.rounds.map(option));
}

/** With `now`, the round's sheet is made at once. Without `whole`, only the seconds around the attempts were kept. */
export function openShare(game, round, { now = false, whole = true, chosen = { language, at: round?.revealed_at } }) {
  if (!byMatch.has(game.match)) byMatch.set(game.match, new Exports(game));
  const exports = byMatch.get(game.match);
  exports.reopen = () => openShare(game, round, { whole, chosen });
  const choose = (key) => (value) => ((chosen[key] = value), exports.draw());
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
  dialog.addEventListener("close", () => (exports.draw = null));
  exports.draw = () => {
    refresh(languages, segments(text.shareLanguage, LANGUAGES, chosen.language, choose("language")));
    for (const kind of parts) {
      refresh(places[kind], status(exports, { kind, language: chosen.language, at: kind === "round" ? chosen.at : null }));
    }
    // The bars move without being drawn anew, which would lose a tap on Cancel.
    for (const { id, share } of exports.list.filter(({ share }) => share !== null)) {
      dialog.querySelector(`progress[data-id="${id}"]`)?.setAttribute("value", share);
    }
  };
  exports.list = exports.list.filter(isWorking); // The game may have been corrected since the others were made.
  exports.draw();
  return now ? exports.send("api/exports", { kind: "round", ...chosen }) : exports.follow();
}

export const shareButton = (open) => button({ "data-key": "share", onclick: open }, icon("share"), text.share);
