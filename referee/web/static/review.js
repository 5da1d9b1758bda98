// The review page: puts the parts together, and keeps track of the round in view.

import { mayEdit } from "./access.js";
import { Game, json, request } from "./api.js";
import { addRound, correctionControls } from "./corrections.js";
import { button, html, icon, redraw } from "./dom.js";
import { leagueLine } from "./league-entry.js";
import { listenButton } from "./listen.js";
import { notify } from "./notice.js";
import { playersButton } from "./players.js";
import { cameraCall, groups, linkTo, roundHeading, roundList, roundStory, scoreboard } from "./rounds.js";
import { Screen } from "./screen.js";
import { openShare, shareButton } from "./share.js";
import { statistics } from "./statistics.js";
import { addWords, language, text } from "./strings.js";
import { inApp } from "./way-home.js";
import { words } from "./words-review.js";

const LEAD_S = 1; // Stepping back by less than this before a flip stays with its round.
const TALL_PX = 64; // One line of scores is lower.

addWords(words);

const part = (id) => document.getElementById(id);

const game = new Game();
const [about, cards] = await Promise.all([json("api/about"), json("api/cards"), game.load()]);
const screen = about.film && new Screen(part("screen"), about.film, await json("api/overlays"), game);
const { id } = game.state;
let selectedAt = 0; // A flip time, which unlike a round's number survives corrections.

const inOrder = () => Object.values(groups(game.state)).flat();
const away = (round) => Math.abs(round.revealed_at - selectedAt);
const selected = () => game.rounds.sort((a, b) => away(a) - away(b))[0];

function select(round) {
  selectedAt = round.revealed_at;
  history.replaceState(null, "", linkTo(round));
  draw();
}

function open(round) {
  if (!round) return;
  select(round);
  screen?.show(round.revealed_at);
}

/** Opens #round=3, or the round in play at #at=83.5, or else the first in the list. */
function followLink() {
  const { round: number, at } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const linked = number ? game.state.rounds[number - 1] : at && game.roundAt(Number(at));
  if ((number || at) && !linked) notify(text.noSuchRound, "error");
  const round = linked || inOrder()[0];
  if (round) select(round);
  screen?.show(linked && at ? Number(at) : (round?.revealed_at ?? 0));
}

function followVideo(time) {
  const [now, round] = [game.roundAt(time), selected()];
  const leadingUp = round && time < round.revealed_at && time > round.revealed_at - LEAD_S;
  if (now && now !== round && !leadingUp) select(now);
}

/** Brings the video into view on a small screen, where it lies above the buttons that move it. */
function watch(action) {
  part("screen").scrollIntoView({ block: "nearest", behavior: "smooth" });
  return action();
}

async function add() {
  screen?.player.pause();
  const at = await addRound(game, cards, screen?.player.frame?.time ?? selectedAt);
  if (at === null) return;
  selectedAt = at;
  open(selected());
}

function share(round, now = false) {
  screen.player.pause();
  return openShare(game, round, { now, whole: about.whole });
}

async function copyLink(round) {
  await navigator.clipboard.writeText(new URL(linkTo(round), location));
  notify(text.copied);
}

async function saveReport(round) {
  notify(text.packing);
  const href = URL.createObjectURL(await (await request(`api/report.zip?at=${round.revealed_at}`)).blob());
  html("a", { href, download: "referee-report.zip" }).click();
}

function roundPanel(round) {
  const [next] = groups(game.state).review;
  const tool = (name, label, onclick) =>
    button({ class: "quiet", "data-key": name, "aria-label": label, title: label, onclick }, icon(name));
  return [
    html(
      "header",
      {},
      roundHeading(round),
      screen && tool("replay", text.replay, () => watch(() => screen.replay(round))),
      screen && mayEdit && tool("share", text.shareRound, () => share(selected())),
      navigator.clipboard && tool("link", text.copyLink, () => copyLink(round)),
    ),
    roundStory(round, screen && ((time) => watch(() => screen.show(time)))),
    about.film?.sound_s && game.state.variant !== "1" && listenButton(game, round),
    correctionControls(game, round, cards),
    next &&
      round.status !== "review" &&
      button({ class: "primary", "data-key": "next", onclick: () => open(next) }, text.nextToCheck),
    cameraCall(round),
    screen &&
      round.corrections.length > 0 &&
      html(
        "p",
        { class: "hint" },
        button({ class: "link", "data-key": "report", onclick: () => saveReport(round) }, text.report),
        text.reportHolds(about.film.sound_s && game.state.variant !== "1"),
      ),
  ];
}

/** What the judge warned of. Where the page has no words of its own, the server's are shown. */
function warning(said) {
  const own = text.warnings[said.cause];
  return own ? (own(said.details) ?? said.text) : text.reason(said);
}

function draw() {
  const [round, list] = [selected(), part("list")];
  redraw(part("scores"), scoreboard(game.state));
  part("top").classList.remove("tall");
  part("top").classList.toggle("tall", part("top").offsetHeight > TALL_PX);
  redraw(list, roundList(game.state, round, open));
  redraw(part("round"), round ? roundPanel(round) : html("p", { class: "hint" }, text.noRounds));
  redraw(part("statistics"), statistics(game.state));
  // scrollIntoView would move the whole page too.
  const entry = list.querySelector("[aria-current=true]");
  const within = (now, start, size, room) => Math.max(Math.min(now, start), start + size - room);
  if (entry) {
    list.scrollLeft = within(list.scrollLeft, entry.offsetLeft, entry.offsetWidth, list.clientWidth);
    list.scrollTop = within(list.scrollTop, entry.offsetTop, entry.offsetHeight, list.clientHeight);
  }
}

const turn = (step) => () => open(inOrder()[inOrder().indexOf(selected()) + step]);
const keys = { ...screen?.keys, n: turn(1), p: turn(-1), r: () => selected() && screen?.replay(selected()) };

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
  // This is another game, with its own rounds and video.
  document.body.inert = true;
  history.replaceState(null, "", location.pathname);
  location.reload();
});
screen?.addEventListener("wander", ({ detail }) => followVideo(detail));

const date = about.date && new Date(about.date).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
document.title = text.title((part("title").textContent = date || about.title));
part("list").ariaLabel = text.rounds;
redraw(
  part("warnings"),
  [...new Set(about.causes.map(warning))].map((words) => html("p", { class: "doubt" }, words)),
);
if (inApp) json("api/league").then((entry) => part("statistics").before(leagueLine(entry, mayEdit)));
const adder = button({ class: "add", "aria-label": text.addRound, onclick: add }, icon("add"), html("span", {}, text.addRound));
if (mayEdit) part("rounds").append(adder);
part("screen").append(
  screen
    ? html(
        "p",
        { class: "keys hint" },
        text.keys.map(([key, job]) => html("span", {}, html("kbd", {}, key), job)),
      )
    : html("p", { class: "blank hint" }, text.noVideo),
);
// On a phone the scores fill the top of the page, so these go below them.
const deeds = html("div", { class: "deeds" }, mayEdit && [playersButton(game), screen && shareButton(() => share(game.closest ?? selected()))]);
const roomy = matchMedia("(width >= 1000px)");
(roomy.onchange = () => (roomy.matches ? part("top").append(deeds) : part("warnings").before(deeds)))();
const disputed = new URLSearchParams(location.hash.slice(1)).has("dispute");
draw();
followLink();
if (disputed && mayEdit && screen && selected()) share(selected(), true);
game.follow();
