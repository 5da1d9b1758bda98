// The home page: the ways in, what is going on, and the games that were played.

import { mayEdit } from "./access.js";
import { json, pause } from "./api.js";
import { LANGUAGES } from "./catalogue.js";
import { button, dialogHeading, html, icon, openDialog, refresh, segments } from "./dom.js";
import { invitePhones } from "./inviting.js";
import "./notice.js";
import { openVideo } from "./opening.js";
import { pastGames, scoreChips } from "./past-games.js";
import { addWords, clock, explain, language, setLanguage, text } from "./strings.js";
import { words } from "./words-home.js";

const [BUSY_MS, IDLE_MS] = [400, 2000];
const MORE_GAMES = 30;

addWords(words);

const part = (id) => document.getElementById(id);
let [about, now, kept] = await Promise.all([json("api/about"), json("api/home"), json("api/games")]);
let [count, trouble] = [kept.count, null];
/** The job that this page began, and whose game it opens when it is judged. */
let awaited = null;

async function play(id) {
  if (about.host) await json("api/play", { id }); // A phone only looks on, and must not clear the table.
  location.assign(id ? `/play/#game=${encodeURIComponent(id)}` : "/play/");
}

async function loadGames() {
  kept = await json(`api/games?count=${count}`);
  draw();
}

async function look() {
  const outline = ({ playing, jobs }) => JSON.stringify([playing?.id, jobs.map(({ game }) => game)]);
  const before = outline(now);
  now = await json("api/home");
  draw();
  const job = now.jobs.find(({ id }) => id === awaited);
  if (job?.game && !job.second_game_at && !document.querySelector("dialog")) await openGame(job);
  else if (outline(now) !== before) await loadGames();
}

async function openGame({ id, game, dispute_at }) {
  awaited = null;
  await json("api/jobs/dismiss", { id });
  location.assign(`/games/${game}/${dispute_at === null ? "" : `#at=${dispute_at}&dispute`}`);
}

const begin = (files) => openVideo((job) => ((awaited = job.id), look()), about.host, files);
const act = (command, id) => () => json(`api/jobs/${command}`, { id }).then(look);

const card = (id, kind, picture, title, detail, ...controls) =>
  html(
    "article",
    { class: kind, "data-id": id }, // Two that look the same still differ in what their buttons do.
    icon(picture),
    html("div", {}, html("b", {}, title), detail),
    html("div", { class: "controls" }, mayEdit && controls),
  );

function jobCard(job) {
  const { id, names, part: [start, end], stage, second_game_at } = job; // prettier-ignore
  const span = start || end ? ` (${clock(start, 0)} – ${end ? clock(end, 0) : "…"})` : "";
  const [title, note] = [names.join(" + ") + span, (words) => html("p", {}, words)];
  const dismiss = (label) => button({ onclick: act("dismiss", id) }, label);
  const retry = job.cause === "cut_off" && button({ class: "primary", onclick: act("retry", id) }, text.judgeAgain);
  if (stage === "failed") return card(id, "failed", "void", title, note(explain(job)), retry, dismiss(text.dismiss));
  if (stage !== "done") {
    const bar = html("progress", { "data-job": id, "aria-label": text.stages[stage] });
    return card(id, "busy", "film", title, [note(text.stages[stage]), stage === "judging" && bar], dismiss(text.cancel));
  }
  const open = (label, kind) => button({ class: kind, onclick: () => openGame(job) }, label);
  if (!second_game_at) return card(id, "done", "check", title, note(text.stages.done), open(text.open, "primary"));
  const split = button({ class: "primary", onclick: act("split", id) }, text.judgeApart);
  return card(id, "asking", "film", title, note(text.secondGame(clock(second_game_at, 0))), split, open(text.keepAsOne));
}

const resumeCard = ({ id, players, rounds }) =>
  card(
    id,
    "asking",
    "pause",
    text.cutOff,
    html("p", {}, text.gameOf(players, rounds)),
    button({ class: "primary", onclick: () => play(id) }, text.carryOnShort),
  );

function doors() {
  const door = (kind, picture, title, note, onclick) =>
    button({ class: `door ${kind}`, onclick }, icon(picture), html("b", {}, title), html("span", {}, note));
  const { playing } = now;
  return [
    playing
      ? door("primary", "play", text.backToGame, scoreChips(Object.keys(playing.scores), playing.scores), () => play())
      : door("primary", "play", text.playNow, about.host ? text.playNote : text.followNote, () => play()),
    mayEdit && door("", "film", text.openVideo, text.videoNote, () => begin()),
  ];
}

function chooseLanguage() {
  function choose(code) {
    setLanguage((localStorage.language = code));
    dialog.close();
    draw();
  }
  const parts = [dialogHeading(text.language, text.dismiss), segments("", LANGUAGES, language, choose)];
  const dialog = openDialog({ "aria-label": text.language }, html("div", { class: "sheet" }, parts));
}

function tools() {
  const label = (picture, words) => [icon(picture), html("span", {}, words)];
  return [
    html("a", { class: "button", href: "/league/" }, label("cup", text.leagueLink)),
    about.host && button({ "aria-label": text.usePhone, onclick: () => invitePhones({ managing: true }) }, label("phone", text.usePhone)),
    button({ "aria-label": text.language, onclick: chooseLanguage }, label("globe", LANGUAGES[language])),
  ];
}

function draw() {
  const more = () => ((count += MORE_GAMES), loadGames());
  refresh(part("tools"), tools());
  refresh(part("connection"), trouble && html("p", { class: "doubt" }, trouble));
  refresh(part("doors"), doors());
  refresh(part("learn"), icon("book"), text.howToPlay);
  refresh(part("activity"), [about.host && !now.playing && kept.unfinished.map(resumeCard), now.jobs.map(jobCard)]);
  // The bars move in place, so that no tap on Cancel is lost.
  for (const { id, share } of now.jobs) {
    const bar = part("activity").querySelector(`[data-job="${id}"]`);
    if (bar && share !== null) bar.value = share;
  }
  refresh(part("games"), pastGames(kept, { host: about.host, carryOn: about.host && !now.playing && play, more, reload: loadGames }));
}

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  const [files, dialog] = [[...event.dataTransfer.files], document.querySelector("dialog")];
  if (dialog) dialog.dispatchEvent(new CustomEvent("dropped", { detail: files }));
  else if (files.length && mayEdit) begin(files);
});
addEventListener("pageshow", ({ persisted }) => persisted && loadGames());
document.addEventListener("visibilitychange", () => document.hidden || loadGames().catch(() => {}));

draw();
for (;;) {
  await pause(awaited || now.jobs.some(({ stage }) => stage === "judging") ? BUSY_MS : IDLE_MS);
  if (document.hidden) continue;
  trouble = await look().then(
    () => null,
    (error) => (error.unreachable ? text.troubles.unreachable : error.message),
  );
  draw();
}
