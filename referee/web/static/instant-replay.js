// The deciding second of a round, which plays slowly by itself wherever the page leaves an empty slot for it.

import { pause } from "./api.js";
import { html, initials, playerColour, redraw } from "./dom.js";
import { Clip, fetchFrames } from "./film.js";
import { Player } from "./player.js";
import { isClose } from "./rounds.js";
import { sinceFlip, text } from "./strings.js";

const SLOW = 0.25;
const SHORT_NAME = 7; // A longer one would cover the hands.
const BETWEEN_MS = 900;
const PLAYS = 3; // Then it rests on the deciding frame until it is tapped. That of a question never rests.

/** Whether the verdict on a round, if there is one, comes with its replay. */
export const isReplayed = (round) => Boolean(round) && (round.status === "review" || round.faults.length > 0 || isClose(round));

export const replaySlot = ({ revealed_at, status }, match) =>
  html("div", { class: "instant", "data-at": revealed_at, "data-match": match, "data-asked": status === "review" });

function atRim(hour) {
  const way = [Math.sin((hour * Math.PI) / 6), -Math.cos((hour * Math.PI) / 6)];
  const [x, y] = way.map((step) => 0.5 + step / (2 * Math.max(...way.map(Math.abs))));
  return { "--x": x, "--y": y };
}

/** Each name on the side that its player's arm comes from. It says nothing of whose a hand is. */
const seatLabels = (seats, players) =>
  Object.entries(seats).map(([name, hour]) =>
    html("span", { ...atRim(hour), "--colour": playerColour(players, name) }, [...name].length > SHORT_NAME ? initials(name) : name),
  );

function freeCorner(seats) {
  const room = (corner) => Math.min(...Object.values(seats).map((hour) => Math.abs(((hour - corner + 18) % 12) - 6)));
  return atRim([10.5, 1.5, 7.5, 4.5].sort((a, b) => room(b) - room(a))[0]);
}

/** Fills the slot, for as long as that is on the page. `state` is that of the match whose `Game` is `game`. */
export async function playReplay(slot, game, state) {
  const round = game.roundAt(Number(slot.dataset.at));
  const canvas = html("canvas", { role: "img", "aria-label": text.instantReplay });
  const time = html("output", { "aria-live": "off", ...freeCorner(state.seats) });
  const player = new Player(null, canvas);
  player.setRate(SLOW);
  player.addEventListener("frame", () => {
    if (!slot.isConnected) player.pause();
    time.value = sinceFlip(player.frame.time, round);
  });
  slot.append(html("i")); // It is taken.
  slot.onclick = null;
  for (let plays = 0; slot.isConnected && (plays < PLAYS || slot.dataset.asked); plays++) {
    // The verdict comes before the last frames are filmed, so they are asked for twice.
    const frames = plays < 2 ? await fetchFrames(game.address("replay", { at: round.revealed_at })).catch(() => []) : [];
    if (frames.length) player.film = new Clip(frames);
    if (!player.film) return;
    await player.seek(0);
    if (!plays) redraw(slot, canvas, seatLabels(state.seats, state.game.players), time);
    await player.play();
    await pause(BETWEEN_MS);
  }
  await player.seek((round.attempts.find(({ player }) => player === round.winner) ?? round.attempts[0])?.at ?? 0);
  slot.onclick = () => playReplay(slot, game, state);
}
