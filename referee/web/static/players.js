// Names, seats and merges a game's players, from pictures of their arms.

import { json, pause } from "./api.js";
import { button, dialogHeading, html, icon, openDialog, playerColour, refresh } from "./dom.js";
import { notify } from "./notice.js";
import { addWords, explain, seatsTranslated, text } from "./strings.js";
import { words } from "./words-share.js";

const POLL_MS = 500;
const HOURS = Array.from({ length: 12 }, (_, index) => index + 1);

addWords(words);

/** Rounds, overlays and statistics all change, so the page starts again. */
function reload() {
  document.body.inert = true;
  location.reload();
}

function picture(name) {
  let number = 0;
  const address = () => `api/players/picture?${new URLSearchParams({ name, number })}`;
  const image = html("img", { src: address(), alt: "", onerror: () => frame.replaceWith(noPicture()) });
  const next = () => (number++, (image.src = address()));
  const frame = button({ class: "arm", "aria-label": text.otherPicture(name), onclick: next }, image);
  return frame;
}

const noPicture = () => html("span", { class: "arm" }, icon("hand"));

/** A player's line of the form. One who is being added has no name yet. */
function line({ name = null, named, seat = null, attempts }, colour, filmed) {
  const field = html("input", { value: named && name, placeholder: name && seatsTranslated(name), list: "names", autocomplete: "off" });
  // A seat between two hours goes by the nearer one, and stays exactly where it is unless another is chosen.
  const own = (hour) => seat !== null && (Math.round(seat) || 12) === hour;
  const seats = html(
    "select",
    {},
    seat === null && html("option", { value: "" }, text.none),
    HOURS.map((hour) => html("option", { value: own(hour) ? seat : hour, selected: own(hour) }, text.seat(hour))),
  );
  const element = html(
    "li",
    { "--colour": colour },
    name && filmed ? picture(name) : noPicture(),
    html("label", {}, html("span", {}, text.name, name && html("small", {}, text.attemptCount(attempts))), field),
    html("label", {}, text.seatLabel, seats),
  );
  function change() {
    const moved = seats.value !== "" && Number(seats.value) !== seat;
    return { old: name, new: field.value.trim() || name, seat: moved ? Number(seats.value) : null };
  }
  return { element, field, change, seated: () => seats.value !== "" };
}

function merges(changes) {
  const plain = (name) => name.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
  const names = changes.filter(({ old }) => old).map((change) => change.new);
  const same = (name) => names.filter((other) => plain(other) === plain(name));
  return names
    .filter((name, index) => same(name).length > 1 && names.findIndex((n) => plain(n) === plain(name)) === index)
    .map((name) => html("p", { class: "doubt" }, text.becomeOne(name, same(name).length)));
}

async function openPlayers(game) {
  const { players, most, filmed, rejudgeable, undoable } = await json("api/players");
  const { id } = game.state;
  const lines = players.map((player) => line(player, playerColour(game.state.players, player.name), filmed));
  const list = html("ul", {}, lines.map(({ element }) => element)); // prettier-ignore
  const [notes, names] = [html("div", { role: "status" }), html("datalist", { id: "names" })];
  const again = html("input", { type: "checkbox", checked: true });
  const againLabel = html("label", { class: "again" }, again, text.judgeAgain);
  const adder = button({ class: "add", onclick: add }, icon("add"), text.addPlayer);
  const changes = () => lines.map(({ change }) => change()).filter((change) => change.new);

  function update() {
    const seated = lines.every((one) => one.seated() || !one.change().new);
    againLabel.hidden = !(rejudgeable && seated && changes().some(({ seat }) => seat !== null));
    adder.hidden = lines.length >= most;
    refresh(notes, merges(changes()));
  }
  function add() {
    lines.push(line({}, "var(--dim)", filmed));
    list.append(lines.at(-1).element);
    lines.at(-1).field.focus();
    update();
  }
  async function send(path, body) {
    sheet.disabled = true;
    await json(path, body).finally(() => (sheet.disabled = false));
    reload();
  }
  function onsubmit(event) {
    event.preventDefault();
    return send("api/players", { id, changes: changes(), judge: !againLabel.hidden && again.checked });
  }
  const sheet = html(
    "fieldset",
    { class: "sheet" },
    dialogHeading(text.players, text.dismiss),
    html("p", { class: "hint" }, filmed ? text.whoseArm : text.sameName),
    [list, adder, notes, againLabel, names],
    undoable && button({ onclick: () => send("api/players/undo", {}) }, icon("undo"), text.undoPlayers),
    html("button", { class: "primary" }, text.save),
  );
  update();
  openDialog({ class: "naming", "data-firm": true }, html("form", { onsubmit, oninput: update }, sheet));
  const known = [...players.filter(({ named }) => named).map(({ name }) => name), ...(await json("api/players/known"))];
  names.append(...[...new Set(known)].map((value) => html("option", { value })));
}

/** Covers the page for as long as the game is being judged again. */
async function awaitJudging(judging) {
  const dismiss = () => json("api/players/dismiss", {});
  if (judging.stage === "working") {
    const bar = html("progress");
    const cancel = button({ onclick: () => dialog.close() }, text.cancel);
    const dialog = openDialog({ "data-firm": true }, html("div", { class: "sheet" }, text.judgingAgain, bar, cancel));
    while (dialog.open && judging?.stage === "working") {
      if (judging.share !== null) bar.value = judging.share;
      await pause(POLL_MS);
      ({ judging } = await json("api/players"));
    }
    dialog.close();
    if (judging?.stage === "done") return dismiss().then(reload);
  }
  await dismiss();
  if (judging?.error) notify(explain(judging), "error");
}

/** It stands out until every player has a name. */
export function playersButton(game) {
  const opener = button({ "data-key": "players", onclick: () => openPlayers(game) }, icon("hand"), text.players);
  json("api/players").then(({ players, judging }) => {
    if (players.some(({ named }) => !named)) {
      opener.className = "primary";
      opener.lastChild.replaceWith(text.namePlayers);
    }
    return judging && awaitJudging(judging);
  });
  return opener;
}
