// The live page: follows the server's state, and puts the parts together.

import { Game, json } from "./api.js";
import { progress, question, reminder, stage, standings, troubles } from "./board.js";
import { challenge } from "./challenge.js";
import { addRound } from "./corrections.js";
import { button, html, icon, redraw, refresh, spendTap } from "./dom.js";
import { openMenu } from "./menu.js";
import "./notice.js";
import { Preview } from "./preview.js";
import { Setup } from "./setup.js";
import { language, setLanguage, text } from "./strings.js";
import { Voice } from "./voice.js";

const RETRY_MS = 1000;

const part = (id) => document.getElementById(id);
const [about, cards] = await Promise.all([json("api/about"), json("api/cards")]);
const game = new Game();
const preview = about.host && new Preview();
const voice = new Voice(draw);
const choices = {
  language: about.language ?? language,
  speech: about.speech ?? localStorage.speech ?? (about.host ? "short" : "off"),
};
let state, setup;
let connected = true;

/** Only the computer with the microphone has the sound. */
const hears = () => about.host && state.hears;

const actions = {
  send(command) {
    spendTap();
    return json(`api/${command}`, {});
  },
  correct: (correction) => game.correct(correction),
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

function applyChoices() {
  setLanguage(choices.language);
  Object.assign(voice, choices);
}

function tools() {
  const tool = (name, label, onclick, more = {}) =>
    button({ "data-key": name, "aria-label": label, onclick, ...more }, icon(name), html("span", {}, label));
  const menu = () => openMenu({ about, choices, voice, actions, state: () => state });
  const challengeLast = () => actions.challenge(game.rounds.at(-1));
  return [
    voice.blocked && tool("sound", text.wakeVoice, () => voice.wake(), { class: "primary" }),
    state.game && game.rounds.length > 0 && tool("replay", text.challenge, challengeLast, { class: "challenge" }),
    state.phase === "play" && tool("pause", text.pause, () => actions.send("pause")),
    tool("more", text.menu, menu),
  ];
}

function draw() {
  if (!state) return;
  const update = (id, content) => refresh(part(id), content);
  const running = connected && !state.stopped;
  document.body.className = state.phase;
  update("troubles", troubles(running ? state.troubles : { stopped: "" }));
  update("tools", running && tools());
  update("progress", state.game && progress(state));
  update("standings", state.game && standings(state));
  update("asks", state.game && running && [reminder(state), question(state, actions, hears())]);
  if (state.phase === "setup" && about.host) {
    if (!setup) redraw(part("stage"), (setup = new Setup(state.setup, preview)).element);
    setup.show(state.setup);
  } else {
    setup = null;
    update("stage", stage(state, running && actions, about.host));
    if (preview) part("stage").querySelector(".aim:empty")?.append(preview.canvas);
  }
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
    state = await json(`api/live?after=${before?.version ?? ""}`);
    connected = true;
  } catch {
    connected = false;
  }
  if (state?.game) game.update(state.game);
  if (before?.match !== state?.match) document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  draw();
  if (connected) voice.follow(before, state);
  if (!connected || state.stopped) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
}
