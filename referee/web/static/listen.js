// A round's sound, ready to play: a shout can only be reviewed by ear.

import { request } from "./api.js";
import { button, icon, unlock } from "./dom.js";
import { notify } from "./notice.js";
import { text } from "./strings.js";

export const audio = new Audio();

async function listen(game, round) {
  unlock(audio);
  const wav = await (await request(game.address("shouts", { at: round.revealed_at }))).blob();
  if (!wav.size) return notify(text.noSound);
  audio.pause();
  URL.revokeObjectURL(audio.src);
  audio.src = URL.createObjectURL(wav);
  await audio.play().catch(() => {}); // Another tap or a flip may stop it first.
}

export const listenButton = (game, round, kind) =>
  button({ class: kind, "data-key": "listen", onclick: () => listen(game, round) }, icon("sound"), text.listen);
