// The Share dialog: starts a sheet, highlights or a replay, shows its progress, and offers the files for saving.

import { json } from "../common/api.js";
import { button, dialogHeader, html, icon, openDialog, radioButtons, redrawIfChanged, sleep } from "../common/dom.js";
import { errorText, fileSize, language, LANGUAGES, lookUp, say } from "../common/i18n.js";
import { notifyWithAction } from "../common/page.js";
import { marginText, roundTitle } from "./rulings.js";

const POLL_MS = 400;
const ICONS = { round: "card", highlights: "bolt", replay: "film" };

const isWorking = ({ stage }) => stage === "working";

/** A game's exports. They are polled while the dialog is open or one of them is being made. */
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
        await this.#poll();
        await sleep(POLL_MS);
      } while (this.draw || this.list.some(isWorking));
    } catch (error) {
      this.list = [];
      this.draw?.();
      if (error.answer?.cause !== "playing") throw error; // The game was resumed. Its exports return when it ends.
    } finally {
      this.#following = false;
    }
  }

  async #poll() {
    const before = this.list;
    const now = await json(this.game.address("exports"));
    if (this.list !== before) return; // A request has brought a newer list meanwhile.
    this.list = now;
    if (this.draw) return this.draw();
    const ended = now.find((job) => !isWorking(job) && before.some((old) => old.id === job.id && isWorking(old)));
    const message =
      ended && (ended.error ? errorText(ended) : say("export_ready", { title: lookUp("exports")[ended.kind][0] }));
    if (message) notifyWithAction(message, "news", say("share"), this.reopen);
  }
}

const byMatch = new Map();

function exportFiles({ id, files }, game) {
  const address = (name) => game.address("exports/file", { id, name });
  const shown = files.map((file) => ({ ...file, href: address(file.name), type: file.name.split(".").at(-1) }));
  const [sheet, video, subtitles] = ["png", "mp4", "vtt"].map((type) => shown.find((file) => file.type === type));
  const save = ({ href, name, type, bytes }, index) =>
    html(
      "a",
      { class: `button ${index ? "" : "primary"}`, href, download: name },
      icon("save"),
      lookUp("save_file")[type],
      html("small", {}, fileSize(bytes)),
    );
  return [
    html(
      "div",
      { class: "previews" },
      sheet && html("div", { tabindex: 0 }, html("img", { src: sheet.href, alt: say("sheet") })),
      html("video", { src: video.href, controls: true, playsinline: true, preload: "metadata" }),
    ),
    html("div", { class: "saves" }, [sheet, video, subtitles].filter(Boolean).map(save)),
  ];
}

/** The button that starts an export, then its progress, then its files. */
function exportStatus(exports, options) {
  const job = exports.list.find((other) => Object.keys(options).every((key) => other[key] === options[key]));
  if (job?.stage === "done") return exportFiles(job, exports.game);
  if (job && isWorking(job)) {
    const cancel = () => exports.send("api/exports/cancel", { id: job.id });
    return html(
      "div",
      { class: "working" },
      html("progress", { "data-id": job.id }),
      button({ "data-key": "act", onclick: cancel }, say("cancel")),
      html("p", { class: "hint" }, say("making_export")),
    );
  }
  const make = () => exports.send("api/exports", options);
  return [
    job?.error && html("p", { class: "doubt", role: "alert" }, errorText(job)),
    // `data-options` makes the markup differ by round and language, so that a stale button is redrawn.
    button(
      { class: "primary", "data-key": "act", "data-options": JSON.stringify(options), onclick: make },
      say("make_export"),
    ),
  ];
}

function roundChoice(game, at, choose) {
  const option = (round) => {
    const label = [roundTitle(round.number), round.winner, marginText(round)].filter(Boolean).join(" · ");
    return html("option", { value: round.revealed_at, selected: round.revealed_at === at }, label);
  };
  const onchange = ({ target }) => choose(Number(target.value));
  return html("select", { "aria-label": say("round_label"), onchange }, game.rounds.map(option));
}

/** With `now`, the round's sheet is started at once. `whole` is false if only the clips of the rounds were saved. */
export function openShareDialog(
  game,
  round,
  { now = false, whole = true, chosen = { language, at: round?.revealed_at } },
) {
  if (!byMatch.has(game.match)) byMatch.set(game.match, new Exports(game));
  const exports = byMatch.get(game.match);
  exports.reopen = () => openShareDialog(game, round, { whole, chosen });
  const choose = (key) => (value) => ((chosen[key] = value), exports.draw());
  const languages = html("div");
  const parts = Object.keys(ICONS).filter((kind) => round || kind === "replay");
  const statusOf = Object.fromEntries(parts.map((kind) => [kind, html("div", { class: "status" })]));
  const section = (kind) =>
    html(
      "section",
      { class: `offer ${kind}`, "aria-label": lookUp("exports")[kind][0] },
      icon(ICONS[kind]),
      html("h3", {}, lookUp("exports")[kind][0]),
      html("p", { class: "hint" }, lookUp("exports")[kind][1]),
      kind === "round" && roundChoice(game, chosen.at, choose("at")),
      statusOf[kind],
    );
  const heading = dialogHeader(say("share"));
  const content = [
    heading,
    !whole && html("p", { class: "hint" }, say("only_clips_kept")),
    parts.map(section),
    languages,
  ];
  const dialog = openDialog({ class: "share" }, html("div", { class: "dialog-body" }, content));
  dialog.addEventListener("close", () => (exports.draw = null));
  exports.draw = () => {
    redrawIfChanged(languages, radioButtons(say("share_language"), LANGUAGES, chosen.language, choose("language")));
    for (const kind of parts) {
      redrawIfChanged(
        statusOf[kind],
        exportStatus(exports, { kind, language: chosen.language, at: kind === "round" ? chosen.at : null }),
      );
    }
    // Update the bars in place, since a redraw could lose a tap on Cancel.
    for (const { id, share } of exports.list.filter(({ share }) => share !== null)) {
      dialog.querySelector(`progress[data-id="${id}"]`)?.setAttribute("value", share);
    }
  };
  exports.list = exports.list.filter(isWorking); // The game may have been corrected since the others were made.
  exports.draw();
  return now ? exports.send("api/exports", { kind: "round", ...chosen }) : exports.follow();
}

export const shareButton = (open) => button({ "data-key": "share", onclick: open }, icon("share"), say("share"));
