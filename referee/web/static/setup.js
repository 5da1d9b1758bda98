// Before a game: the live picture with what is found in it, the players and their seats, and the rules.

import { json } from "./api.js";
import { button, figure, html, icon, redraw, refresh, segments } from "./dom.js";
import { chooseCamera } from "./menu.js";
import { notify } from "./notice.js";
import { Samples } from "./samples.js";
import { text } from "./strings.js";

const [FEWEST_PLAYERS, MOST_PLAYERS] = [2, 8];
const FEWEST_FIGURES = 3; // With fewer, the judge finds no table.
const SAME_SEAT_HOURS = 0.75; // A hand or a click this near a seat is that player's.
const RIM = 0.06; // Names are drawn this far inside the picture's edge.

const hoursApart = (a, b) => Math.abs(((a - b + 18) % 12) - 6);
const colour = (index) => `var(--player-${index})`;

export class Setup {
  #marks = html("div", { class: "marks" });
  #view = html("div", { class: "view", onclick: (event) => this.#click(event) });
  #findings = html("div", { class: "findings" });
  #form = html("div", { class: "form panel" });
  #foot = html("div", { class: "foot" });
  #samples = new Samples();
  #rulesOpen = false;
  /** The player who is being seated again. Otherwise it is the first with a name and no seat. */
  #moving = null;
  element = html("div", { class: "lobby" }, html("div", {}, this.#view, this.#findings), this.#form);

  constructor(seen, preview) {
    const { players, seats, starting_scores, exempt, ...rules } = seen.form;
    const own = (map, name) => (Object.hasOwn(map, name) ? map[name] : null);
    Object.assign(this, { seen, rules });
    this.players = players.map((name) => ({
      name,
      seat: own(seats, name),
      score: own(starting_scores, name),
      exempt: exempt.includes(name),
    }));
    while (this.players.length < FEWEST_PLAYERS) this.players.push({ name: "" });
    this.#view.append(preview.canvas, this.#marks);
    this.#chooseVariant(rules.variant);
  }

  get #named() {
    return this.players.filter(({ name }) => name.trim());
  }

  get #seating() {
    return this.#named.find((player) => player === this.#moving) ?? this.#named.find(({ seat }) => !seat);
  }

  /** Takes what the server sees now. */
  show(seen) {
    const changed = JSON.stringify(seen) !== JSON.stringify(this.seen);
    this.seen = seen;
    if (seen.hand && this.#seating && !this.#sitterAt(seen.hand)) this.#seat(seen.hand);
    else if (changed) this.#drawTable();
  }

  relabel() {
    this.#drawForm();
    this.#drawTable();
  }

  /** The microphone is on only for a variant with shouts, so that a missing one is known before the game. */
  #chooseVariant(variant) {
    this.rules.variant = variant;
    this.relabel();
    return json("api/microphone", { on: variant !== "1" && !this.seen.is_file });
  }

  #sitterAt(hour) {
    return this.#named.find(
      (other) => other !== this.#seating && other.seat && hoursApart(other.seat, hour) < SAME_SEAT_HOURS,
    );
  }

  #seat(hour) {
    this.#seating.seat = Math.round(hour * 10) / 10 || 12;
    this.#moving = null;
    this.#drawTable();
  }

  /** The middle of the figures, in fractions of the picture. */
  get #middle() {
    const points = Object.values(this.seen.figures);
    return [0, 1].map((axis) => (points.length ? points.reduce((sum, at) => sum + at[axis], 0) / points.length : 0.5));
  }

  #click({ clientX, clientY }) {
    if (!this.#seating) return;
    const [box, [x, y]] = [this.#view.getBoundingClientRect(), this.#middle];
    const angle = Math.atan2(clientX - box.left - x * box.width, box.top + y * box.height - clientY);
    const hour = ((angle * 6) / Math.PI + 12) % 12;
    if (this.#sitterAt(hour)) notify(text.seatTaken(this.#sitterAt(hour).name));
    else this.#seat(hour);
  }

  /** Where a line from the middle of the figures to that hour meets the picture's rim. */
  #rimAt(hour) {
    const [middle, angle] = [this.#middle, (hour * Math.PI) / 6];
    const way = [Math.sin(angle) / (this.#view.offsetWidth || 16), -Math.cos(angle) / (this.#view.offsetHeight || 9)];
    const reach = Math.min(...way.map((step, axis) => Math.abs(((step > 0 ? 1 - RIM : RIM) - middle[axis]) / step)));
    return middle.map((from, axis) => from + reach * way[axis]);
  }

  #drawTable() {
    const { figures, causes, camera, is_file, unfinished } = this.seen;
    const [seating, count] = [this.#seating, Object.keys(figures).length];
    const mark = (attributes, [x, y], ...children) => html("span", { "--x": x, "--y": y, ...attributes }, children);
    const label = ({ name, seat }, index) =>
      name.trim() && seat && mark({ class: "sitter", "--colour": colour(index) }, this.#rimAt(seat), name);
    this.#view.classList.toggle("seating", Boolean(seating));
    redraw(
      this.#marks,
      Object.values(figures).map((at) => mark({ class: "ring" }, at)),
      this.players.map(label),
    );

    const tick = (shape) =>
      html(
        "li",
        { class: shape in figures && "found", "aria-label": text.found(shape, shape in figures) },
        figure(shape),
        html("span", {}, text.figure(shape)),
        icon("check"),
      );
    const lines = count ? causes.map(text.reason) : [text.aim];
    const good = html("p", { class: "good" }, icon("check"), text.ready);
    refresh(this.#findings, [
      html("ul", {}, Object.keys(text.figures).map(tick)),
      html("div", { role: "status" }, lines.length ? lines.map((line) => html("p", { class: "doubt" }, line)) : good),
      html(
        "p",
        { class: "hint" },
        camera,
        !is_file && button({ class: "link", onclick: () => chooseCamera(camera) }, text.changeCamera),
      ),
    ]);

    this.#samples.show(this.rules.variant === "1" ? null : this.#named.map(({ name }) => name.trim()), this.seen);

    // The rows are changed in place, since somebody may be typing in one.
    this.#form.querySelectorAll("ol li").forEach((row, index) => {
      const [player, [seat, first, remove]] = [this.players[index], row.querySelectorAll("button")];
      Object.assign(seat, { ariaPressed: player === seating, disabled: !player.name.trim() });
      seat.lastChild.textContent = text.seat(player.seat && (Math.round(player.seat) || 12));
      first.title = first.ariaLabel = text.moveFirst(player.name);
      remove.title = remove.ariaLabel = text.removePlayer(player.name);
    });
    const wait = seating
      ? text.takeSeat(seating.name)
      : this.#named.length < FEWEST_PLAYERS
        ? text.needPlayers
        : count < FEWEST_FIGURES && text.needFigures;
    refresh(this.#foot, [
      wait && html("p", { class: seating ? "prompt" : "hint", role: "status" }, seating && icon("hand"), wait),
      button({ class: "primary", disabled: Boolean(wait), onclick: () => this.#start() }, text.start),
      unfinished && button({ onclick: () => json("api/continue", {}) }, text.carryOn(unfinished)),
    ]);
  }

  #row(player, index) {
    const change = (action) => () => (action(), this.relabel());
    const tool = (name, disabled, action) => button({ class: "quiet", disabled, onclick: change(action) }, icon(name));
    const oninput = ({ target }) => ((player.name = target.value), this.#drawTable(), this.#drawRules());
    return html(
      "li",
      { "--colour": colour(index) },
      html("input", { value: player.name, placeholder: text.name, "aria-label": text.name, maxlength: 24, oninput }),
      button(
        { class: "seat", onclick: () => ((this.#moving = player), this.#drawTable()) },
        icon("hand"),
        html("span"),
      ),
      tool("first", !index, () => this.players.unshift(...this.players.splice(index, 1))),
      tool("close", this.players.length <= FEWEST_PLAYERS, () => this.players.splice(index, 1)),
    );
  }

  #drawForm() {
    const { rules } = this;
    const add = () => {
      this.players.push({ name: "" });
      this.relabel();
      this.#form.querySelector("ol li:last-child input").focus();
    };
    const ontoggle = ({ target }) => (this.#rulesOpen = target.open);
    redraw(
      this.#form,
      html("h2", {}, text.players),
      html(
        "ol",
        {},
        this.players.map((player, index) => this.#row(player, index)),
      ),
      this.players.length < MOST_PLAYERS && button({ class: "add", onclick: add }, icon("add"), text.addPlayer),
      html("p", { class: "hint" }, text.cellar),
      segments(text.variant, text.variants, rules.variant, (variant) => this.#chooseVariant(variant)),
      html("p", { class: "hint" }, text.variantNotes[rules.variant]),
      this.#samples.element,
      html("details", { open: this.#rulesOpen, ontoggle }, html("summary", {}, text.houseRules), html("div")),
      !this.seen.is_file && html("label", {}, checkbox(rules, "save_video"), text.saveVideo),
      this.#foot,
    );
    this.#drawRules();
  }

  #drawRules() {
    const handicap = (player) =>
      html(
        "div",
        { role: "group", "aria-label": player.name },
        html("b", {}, player.name),
        html("label", {}, text.startsWith, number(player, "score", 0)),
        html("label", {}, checkbox(player, "exempt"), text.noPenalties),
      );
    redraw(
      this.#form.querySelector("details > div"),
      html(
        "div",
        {},
        html("label", {}, text.deckSize, number(this.rules, "deck_size", 1)),
        html("label", {}, checkbox(this.rules, "one_try"), text.oneTry),
      ),
      this.#named.map(handicap),
    );
  }

  #start() {
    const players = this.#named.map((player) => ({ ...player, name: player.name.trim().normalize() }));
    const byName = (key) => Object.fromEntries(players.map((player) => [player.name, player[key] ?? 0]));
    return json("api/start", {
      ...this.rules,
      players: players.map(({ name }) => name),
      seats: byName("seat"),
      starting_scores: byName("score"),
      exempt: players.filter(({ exempt }) => exempt).map(({ name }) => name),
    });
  }
}

const checkbox = (owner, key) =>
  html("input", {
    type: "checkbox",
    checked: owner[key] ?? false,
    onchange: ({ target }) => (owner[key] = target.checked),
  });

function number(owner, key, min) {
  const oninput = ({ target }) => (owner[key] = target.value === "" ? null : target.valueAsNumber);
  return html("input", { type: "number", min, max: 999, value: owner[key] ?? min, oninput });
}
