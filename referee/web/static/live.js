// The live page: follows the server's state, and puts the parts together.

import { mayEdit } from "./access.js";
import { Game, json, pause } from "./api.js";
import { progress, reminder, stage, standings, troubles } from "./board.js";
import { challenge } from "./challenge.js";
import { Chimes } from "./chimes.js";
import { addRound } from "./corrections.js";
import { button, html, icon, redraw, refresh } from "./dom.js";
import { isReplayed, playReplay } from "./instant-replay.js";
import { openMenu } from "./menu.js";
import "./notice.js";
import { followPhone } from "./phone-camera.js";
import { isPractice } from "./practice.js";
import { Preview } from "./preview.js";
import { Newness, question } from "./question.js";
import { Setup } from "./setup.js";
import { language, setLanguage, text } from "./strings.js";
import { Voice } from "./voice.js";
import { FlipClock } from "./waits.js";
import { inApp } from "./way-home.js";

const RETRY_MS = 1000;
const SILENCE_MS = 15000; // The server answers within five seconds. A phone that wakes may hold a dead connection.

const part = (id) => document.getElementById(id);
const [about, cards] = await Promise.all([json("api/about"), json("api/cards")]);
const game = new Game();
const preview = about.host && new Preview();
const voice = new Voice(draw);
const chimes = new Chimes(() => setTimeout(draw));
const clock = new FlipClock(() => state.hears || chimes.play("go"));
const newness = new Newness(draw);
const choices = {
  language: about.language ?? language,
  // A page that speaks must be able to tell the referee, or its words could pass for shouts.
  speech: mayEdit ? (about.speech ?? localStorage.speech ?? (about.host ? "short" : "off")) : "off",
  sounds: localStorage.sounds ?? (about.host ? "on" : "off"),
};
let state, setup;
/** The best times in the league of a player who practises. */
let bests = {};
/** Why the server is not heard, as troubles. */
let apart = null;
/** Earlier games of the evening, by their `match`. */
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

/** This game's latest question, or else one that an earlier game has left. */
function asked() {
  const match = [state, state.earlier.at(-1)].find((one) => one?.questions?.length);
  if (!match) return void newness.of(null);
  const [own, hears] = [match === state ? game : earlierGames.get(match.match), about.host && match.hears];
  const look = (round) => challenge(own, cards, round.revealed_at, about.host, hears);
  // Nothing moves while a card is in play, and there is one replay at a time.
  const replayed = state.phase !== "play" || !(state.in_play || isReplayed(state.game.rounds.at(-1)));
  return question(match, { game: own, challenge: look, hears, whose: match !== state && text.lastGame, newness, replayed });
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

/** What a referee that has stopped leaves to do. */
const farewell = ({ ran_out, record }) => (ran_out ? { finished: `referee review "${record}"` } : { stopped: "" });

/** Whether the picture on the set-up page is an old one. */
const frozen = () =>
  Boolean(apart || state.stopped) || Object.keys(state.troubles).some((kind) => /^(camera|phone_)/.test(kind));

function applyChoices() {
  setLanguage(choices.language);
  Object.assign(voice, choices);
  chimes.on = choices.sounds === "on";
}

function tools() {
  const tool = (name, label, onclick, more = {}) =>
    button({ "data-key": name, "aria-label": label, onclick, ...more }, icon(name), html("span", {}, label));
  const menu = () => openMenu({ about, choices, voice, actions, state: () => state });
  const challengeLast = () => actions.challenge(game.rounds.at(-1));
  return [
    voice.blocked && tool("sound", text.wakeVoice, () => voice.wake(), { class: "primary" }),
    !voice.blocked && chimes.blocked && tool("sound", text.wakeSounds, () => chimes.play("win"), { class: "primary" }),
    state.game && game.rounds.length > 0 && tool("replay", text.challenge, challengeLast, { class: "challenge" }),
    mayEdit && state.phase === "play" && tool("pause", text.pause, () => actions.send("pause")),
    tool("more", text.menu, menu),
  ];
}

function draw() {
  if (!state) return;
  const update = (id, content) => refresh(part(id), content);
  const running = !apart && !state.stopped;
  document.body.className = `${state.phase} ${running ? "" : "apart"}`.trim();
  update("troubles", troubles(state.stopped ? farewell(state) : (apart ?? state.troubles)));
  update("tools", running && tools());
  update("progress", state.game && progress(state));
  update("standings", state.game && standings(state));
  update("asks", running && [state.game && reminder(state), mayEdit && asked()]);
  if (state.phase === "setup" && about.host) {
    if (!setup) redraw(part("stage"), (setup = new Setup(state.setup, preview)).element);
    setup.show(frozen() ? { ...state.setup, figures: {}, hand: null, frozen: true } : state.setup);
  } else {
    setup = null;
    update("stage", stage(state, running && mayEdit && actions, about.host, inApp, bests));
    if (preview) part("stage").querySelector(".aim:empty")?.append(preview.canvas);
  }
  playReplays();
  clock.tick();
}

/** The screen would otherwise go dark, since nobody touches it. */
const stayAwake = () => document.hidden || navigator.wakeLock?.request().catch(() => {});
document.addEventListener("visibilitychange", stayAwake);
document.addEventListener("click", stayAwake, { once: true }); // A browser may refuse until the page is touched.
stayAwake();
applyChoices();

for (;;) {
  const before = state;
  try {
    const after = apart ? "" : (before?.version ?? "");
    state = await json(`api/live?after=${after}`, null, { signal: AbortSignal.timeout(SILENCE_MS) });
    apart = null;
    clock.follow(state);
  } catch (error) {
    apart = error.unreachable ? { unreachable: "" } : { refused: error.message };
  }
  if (state?.game) game.update(state.game);
  for (const { match, game: report } of state?.earlier ?? []) {
    if (!earlierGames.has(match)) earlierGames.set(match, new Game(match));
    earlierGames.get(match).update(report);
  }
  if (before?.match !== state?.match) document.querySelectorAll("dialog:not(.share)").forEach((dialog) => dialog.close());
  if (before?.match !== state?.match && state.game && isPractice(state.game)) loadBests(state.game.players);
  if (about.host && state) followPhone(before, state);
  draw();
  if (!apart) [chimes, voice].forEach((speaker) => speaker.follow(before, state));
  if (apart || state.stopped) await pause(RETRY_MS);
}
