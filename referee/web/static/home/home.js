// The home page: buttons to play or open a video, running jobs, and past games.

import { canEdit, json } from "../common/api.js";
import {
  button,
  byId,
  dialogHeader,
  html,
  icon,
  openDialog,
  radioButtons,
  redrawIfChanged,
  sleep,
} from "../common/dom.js";
import { clock, errorText, language, LANGUAGES, lookUp, say, setLanguage } from "../common/i18n.js";
import { invitePhones } from "../common/invite-phones.js";
import "../common/page.js";
import { openVideo } from "./open-video.js";
import { gameSummary, pastGames, scoreChips } from "./past-games.js";

const [BUSY_MS, IDLE_MS] = [400, 2000];
const MORE_GAMES = 30;

let [about, status, library] = await Promise.all([json("api/about"), json("api/home"), json("api/games")]);
let [count, connectionError] = [library.count, null];
/** The id of the job that this page started. Its game opens when it is done. */
let awaitedJob = null;

async function play(id) {
  if (about.host) await json("api/play", { id }); // A phone only watches, and must not reset the table.
  location.assign(id ? `/play/#game=${encodeURIComponent(id)}` : "/play/");
}

async function loadGames() {
  library = await json(`api/games?count=${count}`);
  draw();
}

async function poll() {
  const signature = ({ playing, jobs }) => JSON.stringify([playing?.id, jobs.map(({ game }) => game)]);
  const before = signature(status);
  status = await json("api/home");
  draw();
  const job = status.jobs.find(({ id }) => id === awaitedJob);
  if (job?.game && !job.second_game_at && !document.querySelector("dialog")) await openGame(job);
  else if (signature(status) !== before) await loadGames();
}

async function openGame({ id, game, dispute_at }) {
  awaitedJob = null;
  await json("api/jobs/dismiss", { id });
  location.assign(`/games/${encodeURIComponent(game)}/${dispute_at === null ? "" : `#at=${dispute_at}&dispute`}`);
}

const chooseVideo = (files) => openVideo((job) => ((awaitedJob = job.id), poll()), about.host, files);
const act = (command, id) => () => json(`api/jobs/${command}`, { id }).then(poll);

const card = (id, kind, picture, title, detail, ...controls) =>
  html(
    "article",
    { class: kind, "data-id": id }, // Makes the markup differ, so that a stale card is redrawn.
    icon(picture),
    html("div", {}, html("b", {}, title), detail),
    html("div", { class: "controls" }, canEdit && controls),
  );

function jobCard(job) {
  const {
    id,
    names,
    part: [start, end],
    stage,
    second_game_at,
  } = job;
  const span = start || end ? ` (${clock(start, 0)} – ${end ? clock(end, 0) : "…"})` : "";
  const [title, note] = [names.join(" + ") + span, (words) => html("p", {}, words)];
  const dismiss = (label) => button({ onclick: act("dismiss", id) }, label);
  const retry = job.cause === "cut_off" && button({ class: "primary", onclick: act("retry", id) }, say("judge_again"));
  if (stage === "failed")
    return card(id, "failed", "void", title, note(errorText(job)), retry, dismiss(say("dismiss")));
  if (stage !== "done") {
    const bar = html("progress", { "data-job": id, "aria-label": lookUp("stages")[stage] });
    return card(
      id,
      "busy",
      "film",
      title,
      [note(lookUp("stages")[stage]), stage === "judging" && bar],
      dismiss(say("cancel")),
    );
  }
  const open = (label, kind) => button({ class: kind, onclick: () => openGame(job) }, label);
  if (!second_game_at)
    return card(id, "done", "check", title, note(lookUp("stages").done), open(say("open"), "primary"));
  const split = button({ class: "primary", onclick: act("split", id) }, say("judge_apart"));
  return card(
    id,
    "asking",
    "film",
    title,
    note(say("second_game", { time: clock(second_game_at, 0) })),
    split,
    open(say("keep_as_one")),
  );
}

const resumeCard = ({ id, players, rounds }) =>
  card(
    id,
    "asking",
    "pause",
    say("game_cut_off"),
    html("p", {}, gameSummary(players, rounds)),
    button({ class: "primary", onclick: () => play(id) }, say("carry_on")),
  );

function startButtons() {
  const startButton = (kind, picture, title, note, onclick) =>
    button({ class: `start-button ${kind}`, onclick }, icon(picture), html("b", {}, title), html("span", {}, note));
  const { playing } = status;
  return [
    playing
      ? startButton(
          "primary",
          "play",
          say("back_to_game"),
          scoreChips(Object.keys(playing.scores), playing.scores),
          () => play(),
        )
      : startButton("primary", "play", say("play_now"), say(about.host ? "play_note" : "follow_note"), () => play()),
    canEdit && startButton("", "film", say("open_video"), say("video_note"), () => chooseVideo()),
  ];
}

function chooseLanguage() {
  function choose(code) {
    setLanguage((localStorage.language = code));
    dialog.close();
    draw();
  }
  const parts = [dialogHeader(say("language")), radioButtons("", LANGUAGES, language, choose)];
  const dialog = openDialog({ "aria-label": say("language") }, html("div", { class: "dialog-body" }, parts));
}

function tools() {
  const label = (picture, words) => [icon(picture), html("span", {}, words)];
  return [
    html("a", { class: "button", href: "/league/" }, label("cup", say("league"))),
    about.host &&
      button(
        { "aria-label": say("use_phone"), onclick: () => invitePhones({ canManage: true }) },
        label("phone", say("use_phone")),
      ),
    button({ "aria-label": say("language"), onclick: chooseLanguage }, label("globe", LANGUAGES[language])),
  ];
}

function draw() {
  const more = () => ((count += MORE_GAMES), loadGames());
  redrawIfChanged(byId("tools"), tools());
  redrawIfChanged(byId("connection"), connectionError && html("p", { class: "doubt" }, connectionError));
  redrawIfChanged(byId("start-buttons"), startButtons());
  redrawIfChanged(byId("learn"), icon("book"), say("how_to_play"));
  redrawIfChanged(byId("activity"), [
    about.host && !status.playing && library.unfinished.map(resumeCard),
    status.jobs.map(jobCard),
  ]);
  // Update the bars in place, since a redraw could lose a tap on Cancel.
  for (const { id, share } of status.jobs) {
    const bar = byId("activity").querySelector(`[data-job="${id}"]`);
    if (bar && share !== null) bar.value = share;
  }
  redrawIfChanged(
    byId("games"),
    pastGames(library, { host: about.host, carryOn: about.host && !status.playing && play, more, reload: loadGames }),
  );
}

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  const [files, dialog] = [[...event.dataTransfer.files], document.querySelector("dialog")];
  if (dialog) dialog.dispatchEvent(new CustomEvent("dropped", { detail: files }));
  else if (files.length && canEdit) chooseVideo(files);
});
addEventListener("pageshow", ({ persisted }) => persisted && loadGames());
document.addEventListener("visibilitychange", () => document.hidden || loadGames().catch(() => {}));

draw();
for (;;) {
  await sleep(awaitedJob || status.jobs.some(({ stage }) => stage === "judging") ? BUSY_MS : IDLE_MS);
  if (document.hidden) continue;
  connectionError = await poll().then(
    () => null,
    (error) => (error.unreachable ? lookUp("problems").unreachable : error.message),
  );
  draw();
}
