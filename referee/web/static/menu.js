// The dialog of things that are seldom needed: the language, the voice, phones, and the end of the game.

import { mayEdit } from "./access.js";
import { LANGUAGES } from "./catalogue.js";
import { button, dialogHeading, html, icon, openDialog, redraw, segments } from "./dom.js";
import { invitePhones } from "./inviting.js";
import { askWhoJoins } from "./joining.js";
import { text } from "./strings.js";

export function openMenu({ about, choices, voice, actions, state }) {
  const body = html("div", { class: "sheet" });
  const dialog = openDialog({ "aria-label": text.menu }, body);
  const closing = (action) => () => (dialog.close(), action());
  const choose = (name) => (value) => (actions.choose(name, value), draw());

  function draw() {
    const { phase, from_file, game } = state();
    const playing = ["play", "paused"].includes(phase);
    redraw(
      body,
      dialogHeading(text.menu, text.dismiss),
      segments(text.language, LANGUAGES, choices.language, choose("language")),
      mayEdit && segments(text.voice, text.speeches, choices.speech, choose("speech")),
      choices.speech !== "off" && !voice.speaker && html("p", { class: "hint" }, text.noVoice),
      segments(text.sounds, text.soundChoices, choices.sounds, choose("sounds")),
      about.phones &&
        html(
          "figure",
          { class: "qr" },
          html("img", { src: "api/phones.svg", alt: about.phones }),
          html("figcaption", { class: "hint" }, text.phoneNotes.watch),
        ),
      about.phones && button({ onclick: closing(() => invitePhones({ edit: true })) }, icon("phone"), text.letPhoneCorrect),
      mayEdit && phase !== "setup" && button({ onclick: closing(actions.addRound) }, icon("add"), text.addRound),
      mayEdit && playing && game.players.length > 1 && button({ onclick: closing(() => askWhoJoins(state())) }, icon("hand"), text.addPlayer),
      about.host && playing && !from_file && button({ onclick: closing(() => actions.send("suspend")) }, icon("camera"), text.changeCameraOrSeats),
      mayEdit && playing && button({ onclick: closing(() => actions.send("end")) }, text.endGame),
      html("a", { class: "button quiet", href: "/how-to-play/", target: "_blank" }, text.howToPlay),
    );
  }
  draw();
}
