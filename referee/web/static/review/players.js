// The Players dialog: renames, seats and merges a game's players, who are shown by pictures of their arms.

import { json } from "../common/api.js";
import {
  button,
  dialogHeader,
  HOURS,
  html,
  icon,
  openDialog,
  playerColour,
  redrawIfChanged,
  sleep,
} from "../common/dom.js";
import { errorText, say, translateSeats } from "../common/i18n.js";
import { notify } from "../common/page.js";

const POLL_MS = 500;

/** A change of players affects rounds, overlays and statistics, so the whole page is reloaded. */
function reload() {
  document.body.inert = true;
  location.reload();
}

function picture(name) {
  let number = 0;
  const address = () => `api/players/picture?${new URLSearchParams({ name, number })}`;
  const image = html("img", { src: address(), alt: "", onerror: () => frame.replaceWith(noPicture()) });
  const next = () => (number++, (image.src = address()));
  const frame = button({ class: "arm", "aria-label": say("other_picture", { player: name }), onclick: next }, image);
  return frame;
}

const noPicture = () => html("span", { class: "arm" }, icon("hand"));

/** A player's row of the form. A player who is being added has no name yet. */
function playerRow({ name = null, named, seat = null, attempts }, colour, filmed) {
  const field = html("input", {
    value: named && name,
    placeholder: name && translateSeats(name),
    list: "names",
    autocomplete: "off",
  });
  // A seat between two hours is shown as the nearer one, but keeps its exact value unless it is changed.
  const own = (hour) => seat !== null && (Math.round(seat) || 12) === hour;
  const seats = html(
    "select",
    {},
    seat === null && html("option", { value: "" }, say("no_value")),
    HOURS.map((hour) => html("option", { value: own(hour) ? seat : hour, selected: own(hour) }, say("seat", { hour }))),
  );
  const element = html(
    "li",
    { "--colour": colour },
    name && filmed ? picture(name) : noPicture(),
    html(
      "label",
      {},
      html("span", {}, say("name"), name && html("small", {}, say("attempt_count", { count: attempts }))),
      field,
    ),
    html("label", {}, say("seat_label"), seats),
  );
  function change() {
    const moved = seats.value !== "" && Number(seats.value) !== seat;
    return { old: name, new: field.value.trim() || name, seat: moved ? Number(seats.value) : null };
  }
  return { element, field, change, seated: () => seats.value !== "" };
}

function mergeWarnings(changes) {
  const normalised = (name) => name.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
  const names = changes.filter(({ old }) => old).map((change) => change.new);
  const same = (name) => names.filter((other) => normalised(other) === normalised(name));
  return names
    .filter(
      (name, index) => same(name).length > 1 && names.findIndex((n) => normalised(n) === normalised(name)) === index,
    )
    .map((name) => html("p", { class: "doubt" }, say("become_one", { name, count: same(name).length })));
}

async function openPlayers(game) {
  const { players, most, filmed, rejudgeable, undoable } = await json("api/players");
  const { id } = game.state;
  const rows = players.map((player) => playerRow(player, playerColour(game.state.players, player.name), filmed));
  const list = html(
    "ul",
    {},
    rows.map(({ element }) => element),
  );
  const [notes, names] = [html("div", { role: "status" }), html("datalist", { id: "names" })];
  const again = html("input", { type: "checkbox", checked: true });
  const againLabel = html("label", { class: "again" }, again, say("judge_with_new_seats"));
  const addButton = button({ class: "add", onclick: add }, icon("add"), say("add_player"));
  const changes = () => rows.map(({ change }) => change()).filter((change) => change.new);

  function update() {
    const seated = rows.every((one) => one.seated() || !one.change().new);
    againLabel.hidden = !(rejudgeable && seated && changes().some(({ seat }) => seat !== null));
    addButton.hidden = rows.length >= most;
    redrawIfChanged(notes, mergeWarnings(changes()));
  }
  function add() {
    rows.push(playerRow({}, "var(--dim)", filmed));
    list.append(rows.at(-1).element);
    rows.at(-1).field.focus();
    update();
  }
  async function send(path, body) {
    fields.disabled = true;
    await json(path, body).finally(() => (fields.disabled = false));
    reload();
  }
  function onsubmit(event) {
    event.preventDefault();
    return send("api/players", { id, changes: changes(), judge: !againLabel.hidden && again.checked });
  }
  const fields = html(
    "fieldset",
    { class: "dialog-body" },
    dialogHeader(say("players")),
    html("p", { class: "hint" }, say(filmed ? "whose_arm" : "same_name")),
    [list, addButton, notes, againLabel, names],
    undoable && button({ onclick: () => send("api/players/undo", {}) }, icon("undo"), say("undo_players")),
    html("button", { class: "primary" }, say("save")),
  );
  update();
  openDialog({ class: "naming", "data-persistent": true }, html("form", { onsubmit, oninput: update }, fields));
  const known = [...players.filter(({ named }) => named).map(({ name }) => name), ...(await json("api/players/known"))];
  names.append(...[...new Set(known)].map((value) => html("option", { value })));
}

/** Covers the page for as long as the game is being judged again. */
async function awaitJudging(judging) {
  const dismiss = () => json("api/players/dismiss", {});
  if (judging.stage === "working") {
    const bar = html("progress");
    const cancel = button({ onclick: () => dialog.close() }, say("cancel"));
    const dialog = openDialog(
      { "data-persistent": true },
      html("div", { class: "dialog-body" }, say("judging_again"), bar, cancel),
    );
    while (dialog.open && judging?.stage === "working") {
      if (judging.share !== null) bar.value = judging.share;
      await sleep(POLL_MS);
      ({ judging } = await json("api/players"));
    }
    dialog.close();
    if (judging?.stage === "done") return dismiss().then(reload);
  }
  await dismiss();
  if (judging?.error) notify(errorText(judging), "error");
}

/** The button that opens the dialog. It is highlighted until every player has a name. */
export function playersButton(game) {
  const opener = button({ "data-key": "players", onclick: () => openPlayers(game) }, icon("hand"), say("players"));
  json("api/players").then(({ players, judging }) => {
    if (players.some(({ named }) => !named)) {
      opener.className = "primary";
      opener.lastChild.replaceWith(say("name_players"));
    }
    return judging && awaitJudging(judging);
  });
  return opener;
}
