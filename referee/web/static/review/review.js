// The review page: lays out the video, the rounds and the statistics, and tracks the selected round.

import { canEdit, Game, json, request } from "../common/api.js";
import { button, byId, dialogHeader, html, icon, openDialog, redraw } from "../common/dom.js";
import { language, lookUp, say, warningText } from "../common/i18n.js";
import { inApp, notify } from "../common/page.js";
import { addRound, correctionControls } from "../game/corrections.js";
import { cameraCall, groupRounds, linkTo, roundDetails, roundHeading, roundList, scoreboard } from "../game/rounds.js";
import { openShareDialog, shareButton } from "../game/share.js";
import { listenButton } from "../game/sound.js";
import { statistics } from "../game/statistics.js";
import { playersButton } from "./players.js";
import { VideoPanel } from "./video.js";

const LEAD_S = 1; // Stepping back to less than this before a flip keeps its round selected.
const ONE_LINE_PX = 64; // A taller header has more than one line of scores.

const game = new Game();
const [about, cards] = await Promise.all([json("api/about"), json("api/cards"), game.load()]);
const video = about.film && new VideoPanel(byId("screen"), about.film, await json("api/overlays"), game);
const { id } = game.state;
let selectedAt = 0; // A flip time, which unlike a round's number survives corrections.

const inOrder = () => Object.values(groupRounds(game.state)).flat();
const distance = (round) => Math.abs(round.revealed_at - selectedAt);
const selected = () => game.rounds.sort((a, b) => distance(a) - distance(b))[0];

function select(round) {
  selectedAt = round.revealed_at;
  history.replaceState(null, "", linkTo(round));
  draw();
}

function open(round) {
  if (!round) return;
  select(round);
  video?.show(round.revealed_at);
}

/** Opens #round=3, or the round in play at #at=83.5, or else the first in the list. */
function followLink() {
  const { round: number, at } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const linked = number ? game.state.rounds[number - 1] : at && game.roundAt(Number(at));
  if ((number || at) && !linked) notify(say("no_such_round"), "error");
  const round = linked || inOrder()[0];
  if (round) select(round);
  video?.show(linked && at ? Number(at) : (round?.revealed_at ?? 0));
}

function followVideo(time) {
  const [now, round] = [game.roundAt(time), selected()];
  const leadingUp = round && time < round.revealed_at && time > round.revealed_at - LEAD_S;
  if (now && now !== round && !leadingUp) select(now);
}

/** Scrolls the video into view first, since on a small screen it is above the buttons that control it. */
function scrollToVideo(action) {
  byId("screen").scrollIntoView({ block: "nearest", behavior: "smooth" });
  return action();
}

async function add() {
  video?.player.pause();
  const at = await addRound(game, cards, video?.player.frame?.time ?? selectedAt);
  if (at === null) return;
  selectedAt = at;
  open(selected());
}

function share(round, now = false) {
  video.player.pause();
  return openShareDialog(game, round, { now, whole: about.whole });
}

async function copyLink(round) {
  await navigator.clipboard.writeText(new URL(linkTo(round), location));
  notify(say("copied"));
}

async function saveReport(round) {
  notify(say("packing_report"));
  const href = URL.createObjectURL(await (await request(`api/report.zip?at=${round.revealed_at}`)).blob());
  html("a", { href, download: "referee-report.zip" }).click();
}

const DATE_LENGTH = "2025-03-14T20:30".length;

/** The dialog that sets a game's date, and whether it counts in the league. */
function editLeagueEntry({ date, excluded }) {
  const when = html("input", { type: "datetime-local", required: true, value: date.slice(0, DATE_LENGTH) });
  const counts = html("input", { type: "checkbox", checked: !excluded });
  async function onsubmit(event) {
    event.preventDefault();
    const league = counts.checked === !excluded ? null : counts.checked;
    await json("api/league", { date: when.value === when.defaultValue ? null : when.value, league });
    location.reload();
  }
  const form = html(
    "form",
    { class: "dialog-body entry", onsubmit },
    dialogHeader(say("date_and_league")),
    html("label", {}, say("played_on"), when),
    html("label", {}, counts, say("counts_in_league")),
    excluded && html("p", { class: "hint" }, lookUp("exclusions")[excluded]),
    html("button", { class: "primary" }, say("save")),
  );
  openDialog({ "aria-label": say("date_and_league") }, form);
}

/** A line that says whether the game counts in the league, with a button to change that. */
function leagueLine(entry) {
  const opener = canEdit && button({ class: "link", onclick: () => editLeagueEntry(entry) }, say("date_and_league"));
  const status = entry.excluded ? `${say("not_in_league")}. ${lookUp("exclusions")[entry.excluded]}` : say("in_league");
  return html("p", { class: "hint entry" }, icon("cup"), html("span", {}, status), opener);
}

function roundPanel(round) {
  const hasShouts = about.film?.sound_s && game.state.variant !== "1";
  const [next] = groupRounds(game.state).review;
  const tool = (name, label, onclick) =>
    button({ class: "quiet", "data-key": name, "aria-label": label, title: label, onclick }, icon(name));
  return [
    html(
      "header",
      {},
      roundHeading(round),
      video && tool("replay", say("replay_slowly"), () => scrollToVideo(() => video.replay(round))),
      video && canEdit && tool("share", say("share_round"), () => share(selected())),
      navigator.clipboard && tool("link", say("copy_link"), () => copyLink(round)),
    ),
    roundDetails(round, video && ((time) => scrollToVideo(() => video.show(time)))),
    hasShouts && listenButton(game, round),
    correctionControls(game, round, cards),
    next &&
      round.status !== "review" &&
      button({ class: "primary", "data-key": "next", onclick: () => open(next) }, say("next_to_check")),
    cameraCall(round),
    video &&
      round.corrections.length > 0 &&
      html(
        "p",
        { class: "hint" },
        button({ class: "link", "data-key": "report", onclick: () => saveReport(round) }, say("save_report")),
        say(hasShouts ? "report_contents_with_sound" : "report_contents"),
      ),
  ];
}

function draw() {
  const [round, list] = [selected(), byId("list")];
  redraw(byId("scores"), scoreboard(game.state));
  byId("top").classList.remove("tall");
  byId("top").classList.toggle("tall", byId("top").offsetHeight > ONE_LINE_PX);
  redraw(list, roundList(game.state, round, open));
  redraw(byId("round"), round ? roundPanel(round) : html("p", { class: "hint" }, say("no_rounds")));
  redraw(byId("statistics"), statistics(game.state));
  // scrollIntoView would move the whole page too.
  const entry = list.querySelector("[aria-current=true]");
  const within = (now, start, size, room) => Math.max(Math.min(now, start), start + size - room);
  if (entry) {
    list.scrollLeft = within(list.scrollLeft, entry.offsetLeft, entry.offsetWidth, list.clientWidth);
    list.scrollTop = within(list.scrollTop, entry.offsetTop, entry.offsetHeight, list.clientHeight);
  }
}

const stepRound = (step) => () => open(inOrder()[inOrder().indexOf(selected()) + step]);
const keys = { ...video?.keys, n: stepRound(1), p: stepRound(-1), r: () => selected() && video?.replay(selected()) };

addEventListener("keydown", (event) => {
  const action = keys[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
  if (event.key === " " && tabbing && event.target.matches("button")) return;
  event.preventDefault();
  action(event);
});
// Space presses a button that was reached with Tab. After a click it plays, and must not repeat a correction.
let tabbing = false;
addEventListener("keyup", (event) => (tabbing ||= event.key === "Tab"));
addEventListener("pointerdown", () => (tabbing = false));
addEventListener("hashchange", followLink);
addEventListener("focus", () => game.load().catch(() => {}));
game.addEventListener("change", () => {
  if (game.state.id === id) return draw();
  // The record now holds another game, with its own rounds and video.
  document.body.inert = true;
  history.replaceState(null, "", location.pathname);
  location.reload();
});
video?.addEventListener("scrub", ({ detail }) => followVideo(detail));

const date = about.date && new Date(about.date).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
document.title = `${(byId("title").textContent = date || about.title)} · referee`;
byId("list").ariaLabel = say("rounds");
redraw(
  byId("warnings"),
  [...new Set(about.causes.map(warningText))].map((words) => html("p", { class: "doubt" }, words)),
);
if (inApp) json("api/league").then((entry) => byId("statistics").before(leagueLine(entry)));
const addButton = button(
  { class: "add", "aria-label": say("add_missed_round"), onclick: add },
  icon("add"),
  html("span", {}, say("add_missed_round")),
);
if (canEdit) byId("rounds").append(addButton);
byId("screen").append(
  video
    ? html(
        "p",
        { class: "keys hint" },
        lookUp("shortcuts").map(([key, job]) => html("span", {}, html("kbd", {}, key), job)),
      )
    : html("p", { class: "blank hint" }, say("no_video")),
);
// On a phone the scores fill the top of the page, so these go below them.
const gameActions = html(
  "div",
  { class: "game-actions" },
  canEdit && [playersButton(game), video && shareButton(() => share(game.closest ?? selected()))],
);
const wideScreen = matchMedia("(width >= 1000px)");
(wideScreen.onchange = () =>
  wideScreen.matches ? byId("top").append(gameActions) : byId("warnings").before(gameActions))();
const disputed = new URLSearchParams(location.hash.slice(1)).has("dispute");
draw();
followLink();
if (disputed && canEdit && video && selected()) share(selected(), true);
game.follow();
