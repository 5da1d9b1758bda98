// The live page: long-polls the server's state, and draws the set-up form or the scoreboard.

import { canEdit, Game, json } from "../common/api.js";
import { button, byId, html, icon, redraw, redrawIfChanged, sleep } from "../common/dom.js";
import { language, say, setLanguage } from "../common/i18n.js";
import { inApp } from "../common/page.js";
import { addRound } from "../game/corrections.js";
import { followPhone, Preview } from "../setup/camera.js";
import { Setup } from "../setup/setup.js";
import { Chimes, Speech } from "./announcer.js";
import { openMenu } from "./menu.js";
import { isPractice } from "./practice.js";
import { question, TapGuard } from "./question.js";
import { challenge, isReplayed, playReplay } from "./replay.js";
import { centrePanel, FlipClock, problemList, progress, reminder, standings } from "./scoreboard.js";

const RETRY_MS = 1000;
const TIMEOUT_MS = 15000; // The server answers within five seconds, but a phone that wakes may hold a dead connection.

const [about, cards] = await Promise.all([json("api/about"), json("api/cards")]);
const game = new Game();
const preview = about.host && new Preview();
const speech = new Speech(draw);
const chimes = new Chimes(() => setTimeout(draw));
const clock = new FlipClock(() => state.hears || chimes.play("go"));
const tapGuard = new TapGuard(draw);
const choices = {
  language: about.language ?? language,
  // Only a page that can report its speech to the server may speak, or its words could be taken for shouts.
  speech: canEdit ? (about.speech ?? localStorage.speech ?? (about.host ? "short" : "off")) : "off",
  sounds: localStorage.sounds ?? (about.host ? "on" : "off"),
};
let state, setup;
/** In practice, the player's best times in the league. */
let bests = {};
/** Why the server cannot be reached, in the form of `state.problems`, or null. */
let offline = null;
/** The session's earlier games, by their `match`. */
const earlierGames = new Map();

/** Only the computer with the microphone has the sound. */
const hears = () => about.host && state.hears;

const actions = {
  game,
  send: (command) => json(`api/${command}`, {}),
  challenge: (round) => challenge(game, cards, round.revealed_at, about.host, hears()),
  async addRound() {
    const at = await addRound(game, cards, (await json("api/clock")).missed_at);
    if (at !== null) challenge(game, cards, at, about.host, hears());
  },
  choose(name, value) {
    localStorage[name] = choices[name] = value;
    applyChoices();
    setup?.relabel();
    draw();
  },
};

/** This game's latest question, or else one left over from the previous game. */
function latestQuestion() {
  const match = [state, state.earlier.at(-1)].find((one) => one?.questions?.length);
  if (!match) return void tapGuard.blocks(null);
  const [own, hears] = [match === state ? game : earlierGames.get(match.match), about.host && match.hears];
  const look = (round) => challenge(own, cards, round.revealed_at, about.host, hears);
  // No replay runs while a card is in play, and only one runs at a time.
  const replayed = state.phase !== "play" || !(state.in_play || isReplayed(state.game.rounds.at(-1)));
  return question(match, {
    game: own,
    challenge: look,
    hears,
    whose: match !== state && say("from_earlier_game"),
    tapGuard,
    replayed,
  });
}

function playReplays() {
  for (const slot of document.querySelectorAll(".instant:empty")) {
    const match = [state, ...state.earlier].find((one) => one.match === slot.dataset.match);
    playReplay(slot, match === state ? game : earlierGames.get(match.match), match);
  }
}

async function loadBests([name]) {
  bests = (await json(`api/pace?${new URLSearchParams({ players: name })}`)).best[name];
  draw();
}

/** What to show once the server has stopped. */
const stoppedProblem = ({ ran_out, record }) =>
  ran_out ? { finished: `referee review "${record}"` } : { stopped: "" };

/** Whether the set-up page's picture has stopped updating. */
const frozen = () =>
  Boolean(offline || state.stopped) || Object.keys(state.problems).some((kind) => /^(camera|phone_)/.test(kind));

function applyChoices() {
  setLanguage(choices.language);
  Object.assign(speech, choices);
  chimes.on = choices.sounds === "on";
}

function tools() {
  const tool = (name, label, onclick, more = {}) =>
    button({ "data-key": name, "aria-label": label, onclick, ...more }, icon(name), html("span", {}, label));
  const menu = () => openMenu({ about, choices, speech, actions, state: () => state });
  const challengeLast = () => actions.challenge(game.rounds.at(-1));
  return [
    speech.blocked && tool("sound", say("turn_on_voice"), () => speech.wake(), { class: "primary" }),
    !speech.blocked &&
      chimes.blocked &&
      tool("sound", say("turn_on_sounds"), () => chimes.play("win"), { class: "primary" }),
    state.game && game.rounds.length > 0 && tool("replay", say("challenge"), challengeLast, { class: "challenge" }),
    canEdit && state.phase === "play" && tool("pause", say("pause"), () => actions.send("pause")),
    tool("more", say("menu"), menu),
  ];
}

function draw() {
  if (!state) return;
  const update = (id, content) => redrawIfChanged(byId(id), content);
  const running = !offline && !state.stopped;
  document.body.className = `${state.phase} ${running ? "" : "offline"}`.trim();
  update("problems", problemList(state.stopped ? stoppedProblem(state) : (offline ?? state.problems)));
  update("tools", running && tools());
  update("progress", state.game && progress(state));
  update("standings", state.game && standings(state));
  update("prompts", running && [state.game && reminder(state), canEdit && latestQuestion()]);
  if (state.phase === "setup" && about.host) {
    if (!setup) redraw(byId("stage"), (setup = new Setup(state.setup, preview)).element);
    setup.show(frozen() ? { ...state.setup, figures: {}, hand: null, frozen: true } : state.setup);
  } else {
    setup = null;
    update("stage", centrePanel(state, running && canEdit && actions, about.host, inApp, bests));
    if (preview) byId("stage").querySelector(".aim:empty")?.append(preview.canvas);
  }
  playReplays();
  clock.tick();
}

/** Keeps the screen on, since nobody touches it during a game. */
const stayAwake = () => document.hidden || navigator.wakeLock?.request().catch(() => {});
document.addEventListener("visibilitychange", stayAwake);
document.addEventListener("click", stayAwake, { once: true }); // A browser may refuse until the page is touched.
stayAwake();
applyChoices();

for (;;) {
  const before = state;
  try {
    const after = offline ? "" : (before?.version ?? "");
    state = await json(`api/live?after=${after}`, null, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    offline = null;
    clock.follow(state);
  } catch (error) {
    offline = error.unreachable ? { unreachable: "" } : { refused: error.message };
  }
  if (state?.game) game.update(state.game);
  for (const { match, game: report } of state?.earlier ?? []) {
    if (!earlierGames.has(match)) earlierGames.set(match, new Game(match));
    earlierGames.get(match).update(report);
  }
  if (before?.match !== state?.match)
    document.querySelectorAll("dialog:not(.share)").forEach((dialog) => dialog.close());
  if (before?.match !== state?.match && state.game && isPractice(state.game)) loadBests(state.game.players);
  if (about.host && state) followPhone(before, state);
  draw();
  if (!offline) [chimes, speech].forEach((speaker) => speaker.follow(before, state));
  if (offline || state.stopped) await sleep(RETRY_MS);
}
