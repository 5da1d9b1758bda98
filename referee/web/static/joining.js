// Lets somebody join a game in play. They take a free seat, which is found by the names beside it.

import { json } from "./api.js";
import { dialogHeading, html, openDialog, playerName } from "./dom.js";
import { text } from "./strings.js";

export function askWhoJoins({ seats, game }) {
  const name = html("input", { required: true, maxlength: 24 });
  const wait = html("input", { type: "number", min: 0, max: 30, step: 0.1, value: 0 });
  function seat(hour) {
    const sitter = Object.keys(seats).find((one) => Math.abs(((seats[one] - hour + 18) % 12) - 6) <= 0.5);
    const choice = html("input", { type: "radio", name: "seat", value: hour, required: true, "aria-label": text.seat(hour) });
    return html("label", { "--hour": hour }, sitter ? playerName(game.players, sitter) : [choice, hour]);
  }
  async function onsubmit(event) {
    event.preventDefault();
    await json("api/join", { name: name.value, seat: Number(form.elements.seat.value), wait: wait.valueAsNumber || 0 });
    dialog.close();
  }
  const hours = Array.from({ length: 12 }, (_, index) => seat(index + 1));
  const form = html(
    "form",
    { class: "sheet", onsubmit },
    dialogHeading(text.addPlayer, text.dismiss),
    html("label", {}, text.name, name),
    html("fieldset", { class: "dial" }, html("legend", { class: "hint" }, text.whereSeated), html("div", {}, hours)),
    html("label", {}, text.waitsSeconds, wait),
    html("button", { class: "primary" }, text.join),
  );
  const dialog = openDialog({ "aria-label": text.addPlayer }, form);
}
