// A game's date, and whether it counts in the league.

import { json } from "./api.js";
import { button, dialogHeading, html, icon, openDialog } from "./dom.js";
import { text } from "./strings.js";

const MINUTES = "2025-03-14T20:30".length;

function openEntry({ date, excluded }) {
  const when = html("input", { type: "datetime-local", required: true, value: date.slice(0, MINUTES) });
  const counts = html("input", { type: "checkbox", checked: !excluded });
  async function onsubmit(event) {
    event.preventDefault();
    const league = counts.checked === !excluded ? null : counts.checked;
    await json("api/league", { date: when.value === when.defaultValue ? null : when.value, league });
    location.reload();
  }
  const form = html(
    "form",
    { class: "sheet entry", onsubmit },
    dialogHeading(text.dateAndLeague, text.dismiss),
    html("label", {}, text.playedOn, when),
    html("label", {}, counts, text.countsInLeague),
    excluded && html("p", { class: "hint" }, text.exclusions[excluded]),
    html("button", { class: "primary" }, text.save),
  );
  openDialog({ "aria-label": text.dateAndLeague }, form);
}

/** A line that says whether the game counts, and leads to the form if the page `mayEdit`. */
export function leagueLine(entry, mayEdit) {
  const opener = mayEdit && button({ class: "link", onclick: () => openEntry(entry) }, text.dateAndLeague);
  const said = entry.excluded ? `${text.notInLeague}. ${text.exclusions[entry.excluded]}` : text.inLeague;
  return html("p", { class: "hint entry" }, icon("cup"), html("span", {}, said), opener);
}
