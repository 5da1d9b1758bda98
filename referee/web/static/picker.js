// The dialog in which a person says what a card shows. The server lists the cards that exist.

import { button, drawing, html, openDialog, redraw } from "./dom.js";
import { clock, text } from "./strings.js";

const same = (a, b) => a.shape === b.shape && a.colour === b.colour;

/**
 * Gives { card, at } to `keep`, and stays open if that fails. Resolves to whether it was kept.
 * With `at`, it asks for a missed round: the time can be edited and comes back as text, and the card may be left out.
 */
export function askForCard(cards, { card, at }, keep) {
  const adding = at !== undefined;
  let picked = card ?? [];
  const holding = (items) => cards.find(({ card }) => items.every((item) => card.some((own) => same(own, item))));
  const chosen = () => (picked.length === 2 ? holding(picked) : null);

  const grid = html("div", { class: "objects", role: "group", "aria-label": text.pickCard });
  const verdict = html("p", { class: "hint", role: "status" });
  const save = html("button", { class: "primary" }, text.save);
  const time = html("input", { type: "text", required: true, value: adding && clock(at, 3) });

  function pick(item) {
    if (picked.some((own) => same(own, item))) picked = picked.filter((own) => !same(own, item));
    else picked = picked.length === 2 ? [item] : [...picked, item];
    draw();
  }

  function object(item) {
    const name = text.item(item);
    const attributes = {
      "data-key": name,
      "aria-label": name,
      title: name,
      "aria-pressed": picked.some((own) => same(own, item)),
      disabled: picked.length === 1 && !holding([...picked, item]),
      onclick: () => pick(item),
    };
    return button(attributes, drawing(item));
  }

  function draw() {
    const rows = Object.keys(text.figures).map((shape) =>
      Object.keys(text.colours).map((colour) => ({ shape, colour })),
    );
    redraw(grid, rows.flat().map(object));
    const match = chosen();
    verdict.textContent = match ? text.asksFor(match.card, match.answer) : adding ? text.pickOrNot : text.pickTwo;
    save.disabled = !match && !(adding && !picked.length);
  }

  async function onsubmit(event) {
    event.preventDefault();
    save.disabled = true;
    await keep({ card: chosen()?.card ?? null, at: time.value }).finally(draw);
    dialog.close("kept");
  }

  draw();
  const dialog = openDialog(
    { "aria-label": adding ? text.addRound : text.changeCard, "data-firm": true },
    html(
      "form",
      { onsubmit },
      html("h2", {}, adding ? text.addRound : text.pickCard),
      adding && html("label", {}, text.flipTime, time),
      grid,
      verdict,
      html("div", { class: "actions" }, button({ onclick: () => dialog.close() }, text.cancel), save),
    ),
  );
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "kept")));
}
