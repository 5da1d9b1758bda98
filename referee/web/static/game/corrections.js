// The controls that correct a round. Each appends one line to the record, and the server rules again.

import { canEdit } from "../common/api.js";
import { button, html, icon, itemIcon, openDialog, playerName, redraw } from "../common/dom.js";
import { clock, COLOURS, FIGURES, itemName, lookUp, say, sentence } from "../common/i18n.js";
import { cardName } from "./rulings.js";

export function correctionControls(game, round, cards) {
  if (!canEdit) return null;
  const { players } = game.state;
  const correct = (type, fields) => game.correct({ type, at: round.revealed_at, ...fields });
  // `disabled` would drop the keyboard's focus while a correction is being saved.
  const control = (key, attributes, ...children) =>
    button({ "data-key": key, "aria-disabled": game.saving, ...attributes }, children);
  // Picking the best guess only confirms it, so the winner can still follow a later correction of the card.
  const choose = (player) =>
    round.status === "review" && round.winner === player ? correct("confirm") : correct("set_winner", { player });

  const winner = (player, index) =>
    control(
      `winner ${index}`,
      { "aria-pressed": round.winner === player, onclick: () => choose(player) },
      player === null ? say("nobody") : playerName(players, player),
    );

  function fault(player, index) {
    const atFault = round.faults.includes(player);
    const others = round.faults.filter((name) => name !== player);
    return control(
      `fault ${index}`,
      {
        "aria-pressed": atFault,
        onclick: () => correct("set_faults", { players: atFault ? others : [...others, player] }),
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
    last ? lookUp("undo_labels")[last.type] : say("undo"),
  );
  if (!round.number) return html("div", { class: "actions" }, undo);
  const confirm = {
    class: round.status === "review" && "primary",
    disabled: last?.type === "confirm",
    onclick: () => correct("confirm"),
  };
  const savedNote = round.corrections.findLast((made) => made.note)?.note;
  const note = html("input", {
    "data-key": "note",
    value: savedNote,
    maxlength: 200,
    placeholder: say("note_prompt"),
    "aria-label": say("note_prompt"),
  });
  const saveNote = (event) => (
    event.preventDefault(),
    note.value.trim() && correct("confirm", { note: note.value.trim() })
  );
  return [
    group("winners", say("winner"), [...players, null].map(winner)),
    group("faults", say("faults"), players.map(fault)),
    html(
      "div",
      { class: "actions" },
      control("confirm", confirm, icon("check"), say("confirm")),
      control("card", { onclick: changeCard }, icon("card"), say("change_card")),
      control("void", { onclick: () => correct("void") }, icon("void"), say("make_void")),
      undo,
    ),
    last &&
      round.status !== "review" &&
      html("form", { class: "note", onsubmit: saveNote }, note, html("button", {}, say("save"))),
  ];
}

/** Asks for a round that the camera missed, at about that time. Resolves to its flip time, or null. */
export async function addRound(game, cards, at) {
  const known = game.rounds.map((round) => round.revealed_at);
  if (!(await askForCard(cards, { at }, (answer) => game.correct({ type: "add_round", ...answer })))) return null;
  return (
    game.rounds.find((round) => round.corrections.length && !known.includes(round.revealed_at))?.revealed_at ?? null
  );
}

const same = (a, b) => a.shape === b.shape && a.colour === b.colour;

/**
 * A dialog for picking one of `cards`. Calls `onSave({ card, at })`, and stays open if that fails.
 * With `at`, it adds a missed round: the time can be edited and is passed on as text, and the card is optional.
 * Resolves to whether it saved.
 */
function askForCard(cards, { card, at }, onSave) {
  const adding = at !== undefined;
  let picked = card ?? [];
  const cardWith = (items) => cards.find(({ card }) => items.every((item) => card.some((own) => same(own, item))));
  const chosen = () => (picked.length === 2 ? cardWith(picked) : null);

  const grid = html("div", { class: "objects", role: "group", "aria-label": say("pick_card") });
  const hint = html("p", { class: "hint", role: "status" });
  const save = html("button", { class: "primary" }, say("save"));
  const time = html("input", { type: "text", required: true, value: adding && clock(at, 3) });

  function pick(item) {
    if (picked.some((own) => same(own, item))) picked = picked.filter((own) => !same(own, item));
    else picked = picked.length === 2 ? [item] : [...picked, item];
    draw();
  }

  function itemButton(item) {
    const name = itemName(item);
    const attributes = {
      "data-key": name,
      "aria-label": name,
      title: name,
      "aria-pressed": picked.some((own) => same(own, item)),
      disabled: picked.length === 1 && !cardWith([...picked, item]),
      onclick: () => pick(item),
    };
    return button(attributes, itemIcon(item));
  }

  function draw() {
    redraw(
      grid,
      FIGURES.flatMap((shape) => COLOURS.map((colour) => itemButton({ shape, colour }))),
    );
    const match = chosen();
    hint.textContent = match
      ? `${sentence(cardName(match.card))} ${say("answer_is", { figure: match.answer })}.`
      : adding
        ? say("pick_or_not")
        : say("pick_two");
    save.disabled = !match && !(adding && !picked.length);
  }

  async function onsubmit(event) {
    event.preventDefault();
    save.disabled = true;
    await onSave({ card: chosen()?.card ?? null, at: time.value }).finally(draw);
    dialog.close("saved");
  }

  draw();
  const dialog = openDialog(
    { "aria-label": say(adding ? "add_missed_round" : "change_card"), "data-persistent": true },
    html(
      "form",
      { onsubmit },
      html("h2", {}, say(adding ? "add_missed_round" : "pick_card")),
      adding && html("label", {}, say("flip_time"), time),
      grid,
      hint,
      html("div", { class: "actions" }, button({ onclick: () => dialog.close() }, say("cancel")), save),
    ),
  );
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "saved")));
}
