// The controls that correct a round. Each sends one line for the record, and the server rules again.

import { mayEdit } from "./access.js";
import { button, html, icon, playerName } from "./dom.js";
import { askForCard } from "./picker.js";
import { text } from "./strings.js";

export function correctionControls(game, round, cards) {
  if (!mayEdit) return null;
  const { players } = game.state;
  const correct = (type, fields) => game.correct({ type, at: round.revealed_at, ...fields });
  // `disabled` would drop the keyboard's focus while a correction is being saved.
  const control = (key, attributes, ...children) =>
    button({ "data-key": key, "aria-disabled": game.saving, ...attributes }, children);
  // Agreeing with a best guess ends the doubt, and leaves the winner free to follow a later correction of the card.
  const choose = (player) =>
    round.status === "review" && round.winner === player ? correct("confirm") : correct("set_winner", { player });

  const winner = (player, index) =>
    control(
      `winner ${index}`,
      { "aria-pressed": round.winner === player, onclick: () => choose(player) },
      player === null ? text.nobody : playerName(players, player),
    );

  function fault(player, index) {
    const guilty = round.faults.includes(player);
    const others = round.faults.filter((name) => name !== player);
    return control(
      `fault ${index}`,
      {
        "aria-pressed": guilty,
        onclick: () => correct("set_faults", { players: guilty ? others : [...others, player] }),
      },
      playerName(players, player),
    );
  }

  const changeCard = () => askForCard(cards, { card: round.card }, ({ card }) => correct("set_card", { card }));

  const group = (name, label, buttons) => html("fieldset", { class: name }, html("legend", {}, label), buttons);
  const last = round.corrections.at(-1);
  const undo = control(
    "undo",
    { disabled: !last, onclick: () => correct("undo") },
    icon("undo"),
    last ? text.undoes(last.type) : text.undo,
  );
  if (!round.number) return html("div", { class: "actions" }, undo);
  const confirm = {
    class: round.status === "review" && "primary",
    disabled: last?.type === "confirm",
    onclick: () => correct("confirm"),
  };
  const written = round.corrections.findLast((made) => made.note)?.note;
  const note = html("input", { "data-key": "note", value: written, maxlength: 200, placeholder: text.note, "aria-label": text.note });
  const saveNote = (event) => (event.preventDefault(), note.value.trim() && correct("confirm", { note: note.value.trim() }));
  return [
    group("winners", text.winner, [...players, null].map(winner)),
    group("faults", text.faults, players.map(fault)),
    html(
      "div",
      { class: "actions" },
      control("confirm", confirm, icon("check"), text.confirm),
      control("card", { onclick: changeCard }, icon("card"), text.changeCard),
      control("void", { onclick: () => correct("void") }, icon("void"), text.void),
      undo,
    ),
    last && round.status !== "review" && html("form", { class: "note", onsubmit: saveNote }, note, html("button", {}, text.save)),
  ];
}

/** Asks for a round that the camera missed, at about that time. Resolves to its flip time, or null. */
export async function addRound(game, cards, at) {
  const known = game.rounds.map((round) => round.revealed_at);
  if (!(await askForCard(cards, { at }, (answer) => game.correct({ type: "add_round", ...answer })))) return null;
  return game.rounds.find((round) => round.corrections.length && !known.includes(round.revealed_at))?.revealed_at ?? null;
}
