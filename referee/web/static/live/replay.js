// Slow motion on the live page: the instant replay that plays by itself, and the Challenge dialog.

import { button, hoursApart, html, icon, initials, openDialog, playerColour, redraw, sleep } from "../common/dom.js";
import { say } from "../common/i18n.js";
import { correctionControls } from "../game/corrections.js";
import { Clip, fetchFrames, Player } from "../game/playback.js";
import { cameraCall, isClose, roundDetails, roundHeading } from "../game/rounds.js";
import { sinceFlip } from "../game/rulings.js";
import { listenButton } from "../game/sound.js";

const SLOW_RATE = 0.25;
const SHORT_NAME = 7; // A longer one would cover the hands.
const PAUSE_MS = 900;
const PLAYS = 3; // After these it stays on the deciding frame until it is tapped. A question's replay loops for ever.

/** Whether a round's verdict is shown with an instant replay. */
export const isReplayed = (round) =>
  Boolean(round) && (round.status === "review" || round.faults.length > 0 || isClose(round));

/** An empty element that `playReplay` fills. */
export const replaySlot = ({ revealed_at, status }, match) =>
  html("div", { class: "instant", "data-at": revealed_at, "data-match": match, "data-asked": status === "review" });

function edgePosition(hour) {
  const direction = [Math.sin((hour * Math.PI) / 6), -Math.cos((hour * Math.PI) / 6)];
  const [x, y] = direction.map((step) => 0.5 + step / (2 * Math.max(...direction.map(Math.abs))));
  return { "--x": x, "--y": y };
}

/** Each name at the edge that its player's arm comes from. The labels do not identify hands. */
const seatLabels = (seats, players) =>
  Object.entries(seats).map(([name, hour]) =>
    html(
      "span",
      { ...edgePosition(hour), "--colour": playerColour(players, name) },
      [...name].length > SHORT_NAME ? initials(name) : name,
    ),
  );

function freeCorner(seats) {
  const clearance = (corner) => Math.min(...Object.values(seats).map((hour) => hoursApart(hour, corner)));
  return edgePosition([10.5, 1.5, 7.5, 4.5].sort((a, b) => clearance(b) - clearance(a))[0]);
}

/** Plays in the slot for as long as it is on the page. `state` is the state of the match that `game` belongs to. */
export async function playReplay(slot, game, state) {
  const round = game.roundAt(Number(slot.dataset.at));
  const canvas = html("canvas", { role: "img", "aria-label": say("instant_replay") });
  const time = html("output", { "aria-live": "off", ...freeCorner(state.seats) });
  const player = new Player(null, canvas);
  player.setRate(SLOW_RATE);
  player.addEventListener("frame", () => {
    if (!slot.isConnected) player.pause();
    time.value = sinceFlip(player.frame.time, round);
  });
  slot.append(html("i")); // Marks the slot as taken while the frames load.
  slot.onclick = null;
  for (let plays = 0; slot.isConnected && (plays < PLAYS || slot.dataset.asked); plays++) {
    // The verdict comes before the last frames are captured, so they are fetched twice.
    const frames =
      plays < 2 ? await fetchFrames(game.address("replay", { at: round.revealed_at })).catch(() => []) : [];
    if (frames.length) player.video = new Clip(frames);
    if (!player.video) return;
    await player.seek(0);
    if (!plays) redraw(slot, canvas, seatLabels(state.seats, state.game.players), time);
    await player.play();
    await sleep(PAUSE_MS);
  }
  await player.seek((round.attempts.find(({ player }) => player === round.winner) ?? round.attempts[0])?.at ?? 0);
  slot.onclick = () => playReplay(slot, game, state);
}

const toolButton = (name, label, onclick, more = {}) =>
  button({ "data-key": label, "aria-label": label, title: label, onclick, ...more }, icon(name));

/** Plays the round's clip in `parent`. Resolves to the player, or to null if the clip is no longer stored. */
async function showClip(parent, game, round) {
  const frames = await fetchFrames(game.address("clip", { at: round.revealed_at }));
  if (!frames.length) {
    redraw(parent, html("p", { class: "hint" }, say("no_pictures")));
    return null;
  }
  const canvas = html("canvas", { role: "img", "aria-label": say("video") });
  const time = html("output", { "aria-live": "off" });
  const player = new Player(new Clip(frames), canvas);
  const replay = () => (player.seek(0), player.play());
  player.setRate(SLOW_RATE);
  player.addEventListener("frame", () => (time.value = sinceFlip(player.frame.time, round)));
  const controls = [
    toolButton("back", say("previous_frame"), () => player.step(-1)),
    button(
      { class: "primary", "aria-label": say("replay_slowly"), onclick: replay },
      icon("replay"),
      html("span", {}, say("replay_slowly")),
    ),
    toolButton("on", say("next_frame"), () => player.step(1)),
  ];
  redraw(parent, canvas, html("div", {}, controls, time));
  replay();
  return player;
}

/** Opens the round flipped at that time, with the controls to correct it. Only the host has `pictures` and `sound`. */
export function challenge(game, cards, at, pictures, sound) {
  const [screen, panel] = [html("div"), html("div", { class: "round" })];
  const dialog = openDialog(
    { class: pictures ? "wide" : "", "aria-label": say("challenge") },
    html("div", { class: "dialog-body challenge" }, pictures && screen, panel),
  );
  const distance = (round) => Math.abs(round.revealed_at - at);
  const current = () => game.rounds.sort((a, b) => distance(a) - distance(b))[0];
  let player = null;

  async function open(round) {
    at = round.revealed_at;
    player?.then((old) => old?.pause());
    const holder = html("div", { class: "film" });
    redraw(screen, holder);
    player = pictures ? showClip(holder, game, round) : null;
    draw();
  }

  function draw() {
    const round = current();
    if (!round) return dialog.close();
    const stepButton = (name, label, step) => {
      const other = game.rounds[game.rounds.indexOf(round) + step];
      return toolButton(name, label, () => open(other), { class: "quiet", disabled: !other });
    };
    redraw(
      panel,
      html(
        "header",
        {},
        roundHeading(round),
        stepButton("earlier", say("earlier_round"), -1),
        stepButton("later", say("later_round"), 1),
        toolButton("close", say("dismiss"), () => dialog.close(), { class: "quiet" }),
      ),
      roundDetails(round, player && (async (time) => (await player)?.seek(time))),
      sound && listenButton(game, round),
      correctionControls(game, round, cards),
      cameraCall(round),
    );
  }

  game.addEventListener("change", draw);
  dialog.addEventListener("close", () => {
    game.removeEventListener("change", draw);
    player?.then((old) => old?.pause());
  });
  open(current());
}
