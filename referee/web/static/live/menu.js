// The live page's menu: language, speech, sounds, phones, adding a round or a player, and ending the game.

import { canEdit, json } from "../common/api.js";
import {
  button,
  dialogHeader,
  HOURS,
  hoursApart,
  html,
  icon,
  openDialog,
  playerName,
  radioButtons,
  redraw,
} from "../common/dom.js";
import { LANGUAGES, lookUp, say } from "../common/i18n.js";
import { invitePhones } from "../common/invite-phones.js";

export function openMenu({ about, choices, speech, actions, state }) {
  const body = html("div", { class: "dialog-body" });
  const dialog = openDialog({ "aria-label": say("menu") }, body);
  const closing = (action) => () => (dialog.close(), action());
  const choose = (name) => (value) => (actions.choose(name, value), draw());

  function draw() {
    const { phase, from_file, game } = state();
    const playing = ["play", "paused"].includes(phase);
    redraw(
      body,
      dialogHeader(say("menu")),
      radioButtons(say("language"), LANGUAGES, choices.language, choose("language")),
      canEdit && radioButtons(say("voice"), lookUp("speech_choices"), choices.speech, choose("speech")),
      choices.speech !== "off" && !speech.speaker && html("p", { class: "hint" }, say("no_voice")),
      radioButtons(say("sounds"), lookUp("sound_choices"), choices.sounds, choose("sounds")),
      about.phones &&
        html(
          "figure",
          { class: "qr" },
          html("img", { src: "api/phones.svg", alt: about.phones }),
          html("figcaption", { class: "hint" }, lookUp("phone_notes").watch),
        ),
      about.phones &&
        button({ onclick: closing(() => invitePhones({ edit: true })) }, icon("phone"), say("let_phone_correct")),
      canEdit &&
        phase !== "setup" &&
        button({ onclick: closing(actions.addRound) }, icon("add"), say("add_missed_round")),
      canEdit &&
        playing &&
        game.players.length > 1 &&
        button({ onclick: closing(() => askWhoJoins(state())) }, icon("hand"), say("add_player")),
      about.host &&
        playing &&
        !from_file &&
        button({ onclick: closing(() => actions.send("suspend")) }, icon("camera"), say("change_camera_or_seats")),
      canEdit && playing && button({ onclick: closing(() => actions.send("end")) }, say("end_game")),
      html("a", { class: "button quiet", href: "/how-to-play/", target: "_blank" }, say("how_to_play")),
    );
  }
  draw();
}

/** The dialog in which somebody joins a game in play, at a free seat. */
function askWhoJoins({ seats, game }) {
  const name = html("input", { required: true, maxlength: 24 });
  const wait = html("input", { type: "number", min: 0, max: 30, step: 0.1, value: 0 });
  function seat(hour) {
    const occupant = Object.keys(seats).find((one) => hoursApart(seats[one], hour) <= 0.5);
    const choice = html("input", {
      type: "radio",
      name: "seat",
      value: hour,
      required: true,
      "aria-label": say("seat", { hour }),
    });
    return html("label", { "--hour": hour }, occupant ? playerName(game.players, occupant) : [choice, hour]);
  }
  async function onsubmit(event) {
    event.preventDefault();
    await json("api/join", { name: name.value, seat: Number(form.elements.seat.value), wait: wait.valueAsNumber || 0 });
    dialog.close();
  }
  const hours = HOURS.map(seat);
  const form = html(
    "form",
    { class: "dialog-body", onsubmit },
    dialogHeader(say("add_player")),
    html("label", {}, say("name"), name),
    html("fieldset", { class: "dial" }, html("legend", { class: "hint" }, say("where_seated")), html("div", {}, hours)),
    html("label", {}, say("waits_seconds"), wait),
    html("button", { class: "primary" }, say("join")),
  );
  const dialog = openDialog({ "aria-label": say("add_player") }, form);
}
