// A round in slow motion, with the review page's controls. The game goes on behind it.

import { correctionControls } from "./corrections.js";
import { button, html, icon, openDialog, redraw } from "./dom.js";
import { Clip, fetchFrames } from "./film.js";
import { listenButton } from "./listen.js";
import { Player } from "./player.js";
import { cameraCall, roundHeading, roundStory } from "./rounds.js";
import { sinceFlip, text } from "./strings.js";

const SLOW = 0.25;

const tool = (name, label, onclick, more = {}) =>
  button({ "data-key": label, "aria-label": label, title: label, onclick, ...more }, icon(name));

/** Plays the round's deciding seconds in `parent`, and resolves to the player, or to null if none are kept. */
async function showClip(parent, game, round) {
  const frames = await fetchFrames(game.address("clip", { at: round.revealed_at }));
  if (!frames.length) {
    redraw(parent, html("p", { class: "hint" }, text.noPictures));
    return null;
  }
  const canvas = html("canvas", { role: "img", "aria-label": text.video });
  const time = html("output", { "aria-live": "off" });
  const player = new Player(new Clip(frames), canvas);
  const replay = () => (player.seek(0), player.play());
  player.setRate(SLOW);
  player.addEventListener("frame", () => (time.value = sinceFlip(player.frame.time, round)));
  const controls = [
    tool("back", text.frameBack, () => player.step(-1)),
    button(
      { class: "primary", "aria-label": text.replay, onclick: replay },
      icon("replay"),
      html("span", {}, text.replay),
    ),
    tool("on", text.frameOn, () => player.step(1)),
  ];
  redraw(parent, canvas, html("div", {}, controls, time));
  replay();
  return player;
}

/** Opens the round flipped at that time. Only the computer with the camera has `pictures`, and perhaps `sound`. */
export function challenge(game, cards, at, pictures, sound) {
  const [screen, panel] = [html("div"), html("div", { class: "round" })];
  const dialog = openDialog(
    { class: pictures ? "wide" : "", "aria-label": text.challenge },
    html("div", { class: "sheet challenge" }, pictures && screen, panel),
  );
  const away = (round) => Math.abs(round.revealed_at - at);
  const current = () => game.rounds.sort((a, b) => away(a) - away(b))[0];
  let player = null;

  async function open(round) {
    at = round.revealed_at;
    player?.then((old) => old?.pause());
    const film = html("div", { class: "film" });
    redraw(screen, film);
    player = pictures ? showClip(film, game, round) : null;
    draw();
  }

  function draw() {
    const round = current();
    if (!round) return dialog.close();
    const turn = (name, label, step) => {
      const other = game.rounds[game.rounds.indexOf(round) + step];
      return tool(name, label, () => open(other), { class: "quiet", disabled: !other });
    };
    redraw(
      panel,
      html(
        "header",
        {},
        roundHeading(round),
        turn("earlier", text.earlier, -1),
        turn("later", text.later, 1),
        tool("close", text.dismiss, () => dialog.close(), { class: "quiet" }),
      ),
      roundStory(round, player && (async (time) => (await player)?.seek(time))),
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
