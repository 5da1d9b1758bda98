// Before a game: the live picture with what is found in it, the players and their seats, and the rules.

import { json } from "./api.js";
import { button, dialogHeading, html, icon, initials, openDialog, redraw, refresh, segments, spendTap } from "./dom.js";
import { dropDraft, formOf, keepDraft, readDraft } from "./draft.js";
import { notify } from "./notice.js";
import { Samples } from "./samples.js";
import { CameraPanel } from "./camera-panel.js";
import { text } from "./strings.js";

const [FEWEST_PLAYERS, MOST_PLAYERS] = [2, 8];
const MOST_CARDS = 999;
const LONGEST_WAIT_S = 30;
const FEWEST_FIGURES = 3; // With fewer, the judge finds no table.
const SAME_SEAT_HOURS = 0.75; // A hand or a click this near a seat is that player's.
const HOURS = Array.from({ length: 12 }, (_, index) => index + 1);
const RIM = 0.06; // Names are drawn this far inside the picture's edge.
const LETTER_PX = 10; // Names that would not fit along the picture's top and bottom are drawn as initials.

const hoursApart = (a, b) => Math.abs(((a - b + 18) % 12) - 6);
const colour = (index) => `var(--player-${index})`;

export class Setup {
  #marks = html("div", { class: "marks" });
  #view = html("div", { class: "view", onclick: (event) => this.#click(event) });
  #camera = new CameraPanel();
  #form = html("div", { class: "form panel" });
  #offers = html("div", { class: "offers" });
  #foot = html("div", { class: "foot" });
  #fair = html("div", { class: "fair" });
  /** The waits that the league suggests, and the names that it was asked about. */
  #suggested = { names: null, waits: {} };
  #samples = new Samples();
  #rulesOpen = false;
  /** The player who is being seated again. Otherwise it is the first with a name and no seat. */
  #moving = null;
  /** The game whose turned view has been pointed out. */
  #warned = null;
  element = html("div", { class: "lobby" }, html("div", {}, this.#offers, this.#view, this.#camera.element), this.#form);

  constructor(seen, preview) {
    Object.assign(this, { seen }, readDraft(seen.form));
    // Every change to the form is one of these, or a seat.
    for (const type of ["click", "input", "change"]) this.#form.addEventListener(type, () => this.#keep());
    this.#view.append(preview.canvas, this.#marks);
    this.#chooseVariant(this.rules.variant);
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
    const otherSource = seen.camera !== this.seen.camera;
    this.seen = seen;
    if (otherSource) this.#chooseVariant(this.rules.variant);
    else if (seen.hand && this.#seating && !this.#sitterAt(seen.hand)) this.#seat(seen.hand);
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
    return json("api/microphone", { on: variant !== "1" && !this.seen.is_file && !this.seen.no_camera });
  }

  #keep() {
    keepDraft(this.seen.form, this);
  }

  #sitterAt(hour) {
    return this.#named.find(
      (other) => other !== this.#seating && other.seat && hoursApart(other.seat, hour) < SAME_SEAT_HOURS,
    );
  }

  #seat(hour) {
    this.#seating.seat = Math.round(hour * 10) / 10 || 12;
    this.#moving = null;
    this.#keep();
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
    this.#choose(hour);
  }

  /** Two players who both have a seat swap them. */
  #choose(hour) {
    const [sitter, own] = [this.#sitterAt(hour), this.#seating.seat];
    if (sitter && !own) return notify(text.seatTaken(sitter.name));
    if (sitter) [hour, sitter.seat] = [sitter.seat, own];
    this.#seat(hour);
  }

  /** With the seats on the screen. If they are other people's, or the view has turned, they are shown first. */
  async #carryOn({ id, players, seats }) {
    const shown = formOf(this.#named, this.rules).seats;
    const theirs = players.every((name) => Object.hasOwn(shown, name) && shown[name]);
    if (!theirs && !this.seen.is_file && !this.seen.no_camera) return this.#propose(players, seats, text.checkSeats);
    try {
      const own = theirs ? Object.fromEntries(players.map((name) => [name, shown[name]])) : null;
      await json("api/continue", { id, seats: own, sure: this.#warned === id });
      dropDraft();
    } catch (error) {
      if (error.refusal?.cause !== "view_turned") throw error;
      this.#warned = id;
      this.#propose(players, error.refusal.details.seats, error.message);
    }
  }

  #propose(names, seats, why) {
    this.players = names.map((name) => ({ name, seat: Object.hasOwn(seats, name) ? seats[name] : null }));
    this.#keep();
    this.relabel();
    notify(why, "news");
  }

  /** Where a line from the middle of the figures to that hour meets the picture's rim. */
  #rimAt(hour) {
    const [middle, angle] = [this.#middle, (hour * Math.PI) / 6];
    const way = [Math.sin(angle) / (this.#view.offsetWidth || 16), -Math.cos(angle) / (this.#view.offsetHeight || 9)];
    const reach = Math.min(...way.map((step, axis) => Math.abs(((step > 0 ? 1 - RIM : RIM) - middle[axis]) / step)));
    return middle.map((from, axis) => from + reach * way[axis]);
  }

  #drawTable() {
    const { figures, no_camera, resumable } = this.seen;
    const [seating, count] = [this.#seating, Object.keys(figures).length];
    const mark = (attributes, [x, y], ...children) => html("span", { "--x": x, "--y": y, ...attributes }, children);
    this.#view.hidden = Boolean(no_camera);
    this.#view.classList.toggle("frozen", Boolean(this.seen.frozen));
    const letters = Math.max(...this.#named.map(({ name }) => name.length)) * this.#named.length;
    const shown = letters * LETTER_PX > 2 * (this.#view.offsetWidth || innerWidth) ? initials : String;
    const label = ({ name, seat }, index) =>
      name.trim() && seat && mark({ class: "sitter", "--colour": colour(index) }, this.#rimAt(seat), shown(name));
    this.#view.classList.toggle("seating", Boolean(seating));
    redraw(
      this.#marks,
      Object.values(figures).map((at) => mark({ class: "ring" }, at)),
      this.players.map(label),
    );

    this.#camera.show(this.seen);
    this.#samples.show(this.rules.variant === "1" ? null : this.#named.map(({ name }) => name.trim()), this.seen);

    // The rows are changed in place, since somebody may be typing in one.
    this.#form.querySelectorAll("ol li").forEach((row, index) => {
      const [player, [seat, first, remove]] = [this.players[index], row.querySelectorAll("button")];
      Object.assign(seat, { ariaPressed: player === seating, disabled: !player.name.trim() });
      seat.lastChild.textContent = text.seat(player.seat && (Math.round(player.seat) || 12));
      first.title = first.ariaLabel = text.moveFirst(player.name.trim() || text.thisPlayer);
      remove.title = remove.ariaLabel = text.removePlayer(player.name.trim() || text.thisPlayer);
    });
    this.#drawWaits();
    const unready = no_camera || count < FEWEST_FIGURES || !this.#named.length;
    const wait =
      (no_camera && text.needCamera) ||
      (seating && text.takeSeat(seating.name.trim())) ||
      (this.#named.length < FEWEST_PLAYERS && text.needPlayers) ||
      (count < FEWEST_FIGURES && text.needFigures);
    const prompt = seating && !no_camera;
    const seatAt = (hour) =>
      button({ "data-key": hour, "aria-label": text.seat(hour), onclick: () => this.#choose(hour) }, hour);
    refresh(this.#foot, [
      wait && html("p", { class: prompt ? "prompt" : "hint", role: "status" }, prompt && icon("hand"), wait),
      prompt && html("div", { class: "hours" }, HOURS.map(seatAt)),
      html(
        "div",
        { class: "starts" },
        button({ class: "primary", disabled: Boolean(wait), onclick: () => this.#start() }, text.start),
        button({ disabled: unready, onclick: () => this.#practise() }, text.practise),
      ),
    ]);
    refresh(this.#offers, resumable.map((game) => offer(game, () => this.#carryOn(game))));
  }

  /** The waits that are set, or else those that would give the slowest player an even chance. */
  #drawWaits() {
    const names = this.#named.map(({ name }) => name.trim());
    if (this.#suggested.names !== names.join("\n")) {
      const asked = (this.#suggested = { names: names.join("\n"), waits: {} });
      const answered = ({ waits }) => ((asked.waits = waits), this.#drawWaits());
      if (names.length > 1) json(`api/pace?${new URLSearchParams({ players: asked.names })}`).then(answered, () => {});
    }
    const set = this.#named.filter(({ wait }) => wait > 0).map(({ name, wait }) => [name, wait]);
    const suggested = Object.entries(this.#suggested.waits);
    const use = (waits) => () => {
      for (const player of this.#named) player.wait = new Map(waits()).get(player.name.trim()) ?? 0;
      this.#drawRules();
      this.#drawWaits();
    };
    const offer = (words, label, waits) => [html("p", {}, words), button({ onclick: use(waits) }, label)];
    refresh(
      this.#fair,
      set.length ? offer(text.waitList(set), text.noWaits, () => []) : suggested.length > 0 && offer(text.suggestWaits(suggested), text.useWaits, () => suggested),
    );
  }

  /** Every hand is then that player's, so any seat will do. */
  #practise() {
    const start = ({ name, seat }) => this.#start([{ name, seat: seat || 6 }]);
    if (this.#named.length === 1) return start(this.#named[0]);
    const choices = this.#named.map((player) => button({ onclick: () => start(player) }, player.name));
    openDialog({ "aria-label": text.practise }, html("div", { class: "sheet" }, dialogHeading(text.whoPractises, text.dismiss), choices));
  }

  #move(player, { detail: byPointer }) {
    this.#moving = player;
    this.#drawTable();
    if (!byPointer) this.#foot.querySelector(".hours button")?.focus();
  }

  #row(player, index) {
    const change = (action) => () => (spendTap(), action(), this.relabel());
    const tool = (name, disabled, action) => button({ class: "quiet", disabled, onclick: change(action) }, icon(name));
    const oninput = ({ target }) => ((player.name = target.value), this.#drawTable(), this.#drawRules());
    return html(
      "li",
      { "--colour": colour(index) },
      html("input", { value: player.name, placeholder: text.name, "aria-label": text.name, maxlength: 24, oninput }),
      button(
        { class: "seat", onclick: (event) => this.#move(player, event) },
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
      this.#fair,
      html("p", { class: "hint" }, text.cellar),
      segments(text.variant, text.variants, rules.variant, (variant) => this.#chooseVariant(variant)),
      html("p", { class: "hint" }, text.variantNotes[rules.variant]),
      this.#samples.element,
      rules.variant !== "1" && html("label", {}, checkbox(rules, "keep_voices"), text.keepVoices),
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
        html("label", { oninput: () => this.#drawWaits() }, text.waitsSeconds, number(player, "wait", 0, { max: LONGEST_WAIT_S, step: 0.1 })),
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

  async #start(players = this.#named) {
    const numbers = [this.rules.deck_size, ...players.map(({ score }) => score)].filter((value) => value != null);
    if (this.rules.deck_size === 0 || !numbers.every((value) => Number.isInteger(value) && value >= 0 && value <= MOST_CARDS)) {
      return notify(text.needCounts(MOST_CARDS), "error");
    }
    if (players.some(({ wait }) => wait < 0)) return notify(text.errors.bad_wait({ most: LONGEST_WAIT_S }), "error");
    if (!(await this.#samples.rollCall())) return;
    await json("api/start", formOf(players, this.rules));
    if (players.length > 1) dropDraft(); // After a practice, set-up is as it was left.
  }
}

/** A game that was cut off. The one that the home page's link names stands out. */
function offer({ id, players, rounds }, onclick) {
  const asked = new URLSearchParams(location.hash.slice(1)).get("game") === id;
  return button(
    { class: asked && "primary", "data-key": id, onclick },
    icon("play"),
    html("span", {}, text.carryOn(players), html("small", {}, text.afterRound(rounds))),
  );
}

const checkbox = (owner, key) =>
  html("input", {
    type: "checkbox",
    checked: owner[key] ?? false,
    onchange: ({ target }) => (owner[key] = target.checked),
  });

function number(owner, key, min, more = {}) {
  const oninput = ({ target }) => (owner[key] = target.value === "" ? null : target.valueAsNumber);
  return html("input", { type: "number", min, max: MOST_CARDS, value: owner[key] ?? min, oninput, ...more });
}
