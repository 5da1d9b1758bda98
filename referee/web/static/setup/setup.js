// The set-up form: the camera's picture with the figures found, the players and their seats, and the rules.

import { json } from "../common/api.js";
import {
  button,
  dialogHeader,
  guardDoubleTap,
  HOURS,
  hoursApart,
  html,
  icon,
  initials,
  openDialog,
  radioButtons,
  redraw,
  redrawIfChanged,
} from "../common/dom.js";
import { amount, errorText, listed, lookUp, say, sentence } from "../common/i18n.js";
import { notify } from "../common/page.js";
import { CameraPanel } from "./camera.js";
import { VoiceSamples } from "./voices.js";

const [MIN_PLAYERS, MAX_PLAYERS] = [2, 8];
const MAX_CARDS = 999;
const MAX_WAIT_S = 30;
const MIN_FIGURES = 3; // With fewer, the judge finds no table.
const SAME_SEAT_HOURS = 0.75; // A hand or a click this near a seat is that player's.
const EDGE_MARGIN = 0.06; // Names are drawn this fraction of the picture inside its edge.
const LETTER_PX = 10; // The width of a letter. Names that do not fit around the picture are drawn as initials.

const waitList = (waits) =>
  sentence(listed(waits.map(([name, wait]) => `${name} ${say("waits_for", { seconds: amount(wait) })}`)));
const colour = (index) => `var(--player-${index})`;

export class Setup {
  #marks = html("div", { class: "marks" });
  #picture = html("div", { class: "view", onclick: (event) => this.#click(event) });
  #camera = new CameraPanel();
  #form = html("div", { class: "form panel" });
  #resumeButtons = html("div", { class: "offers" });
  #foot = html("div", { class: "foot" });
  #waitAdvice = html("div", { class: "wait-advice" });
  /** The waits suggested by the league's times, and the names that they were fetched for. */
  #suggested = { names: null, waits: {} };
  #voices = new VoiceSamples();
  #rulesOpen = false;
  /** The player who is choosing a new seat. If null, the first named player without a seat is choosing. */
  #moving = null;
  /** The id of the game for which the "picture has turned" warning was shown. */
  #warned = null;
  element = html(
    "div",
    { class: "setup-layout" },
    html("div", {}, this.#resumeButtons, this.#picture, this.#camera.element),
    this.#form,
  );

  constructor(view, preview) {
    Object.assign(this, { view }, readDraft(view.form));
    // Every change to the form fires one of these events, except for a new seat.
    for (const type of ["click", "input", "change"]) this.#form.addEventListener(type, () => this.#saveDraft());
    this.#picture.append(preview.canvas, this.#marks);
    this.#chooseVariant(this.rules.variant);
  }

  get #named() {
    return this.players.filter(({ name }) => name.trim());
  }

  get #seating() {
    return this.#named.find((player) => player === this.#moving) ?? this.#named.find(({ seat }) => !seat);
  }

  /** Updates the form from the server's set-up state. */
  show(view) {
    const changed = JSON.stringify(view) !== JSON.stringify(this.view);
    const otherSource = view.camera !== this.view.camera;
    this.view = view;
    if (otherSource) this.#chooseVariant(this.rules.variant);
    else if (view.hand && this.#seating && !this.#occupantAt(view.hand)) this.#seat(view.hand);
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
    return json("api/microphone", { on: variant !== "1" && !this.view.is_file && !this.view.no_camera });
  }

  #saveDraft() {
    writeDraft(this.view.form, this);
  }

  #occupantAt(hour) {
    return this.#named.find(
      (other) => other !== this.#seating && other.seat && hoursApart(other.seat, hour) < SAME_SEAT_HOURS,
    );
  }

  #seat(hour) {
    this.#seating.seat = Math.round(hour * 10) / 10 || 12;
    this.#moving = null;
    this.#saveDraft();
    this.#drawTable();
  }

  /** The middle of the figures, in fractions of the picture. */
  get #middle() {
    const points = Object.values(this.view.figures);
    return [0, 1].map((axis) => (points.length ? points.reduce((sum, at) => sum + at[axis], 0) / points.length : 0.5));
  }

  #click({ clientX, clientY }) {
    if (!this.#seating) return;
    const [box, [x, y]] = [this.#picture.getBoundingClientRect(), this.#middle];
    const angle = Math.atan2(clientX - box.left - x * box.width, box.top + y * box.height - clientY);
    const hour = ((angle * 6) / Math.PI + 12) % 12;
    this.#choose(hour);
  }

  /** Two players who both have a seat swap them. */
  #choose(hour) {
    const [occupant, own] = [this.#occupantAt(hour), this.#seating.seat];
    if (occupant && !own) return notify(say("seat_taken", { player: occupant.name }));
    if (occupant) [hour, occupant.seat] = [occupant.seat, own];
    this.#seat(hour);
  }

  /** Resumes a game with the seats in the form. If they may be wrong, it shows the game's seats for checking first. */
  async #resumeGame({ id, players, seats }) {
    const shown = formOf(this.#named, this.rules).seats;
    const allSeated = players.every((name) => Object.hasOwn(shown, name) && shown[name]);
    if (!allSeated && !this.view.is_file && !this.view.no_camera)
      return this.#fillInSeats(players, seats, say("check_seats"));
    try {
      const own = allSeated ? Object.fromEntries(players.map((name) => [name, shown[name]])) : null;
      await json("api/continue", { id, seats: own, sure: this.#warned === id });
      clearDraft();
    } catch (error) {
      if (error.answer?.cause !== "view_turned") throw error;
      this.#warned = id;
      this.#fillInSeats(players, error.answer.details.seats, error.message);
    }
  }

  #fillInSeats(names, seats, why) {
    this.players = names.map((name) => ({ name, seat: Object.hasOwn(seats, name) ? seats[name] : null }));
    this.#saveDraft();
    this.relabel();
    notify(why, "news");
  }

  /** Where a line from the middle of the figures towards that hour meets the picture's edge. */
  #edgeAt(hour) {
    const [middle, angle] = [this.#middle, (hour * Math.PI) / 6];
    const direction = [
      Math.sin(angle) / (this.#picture.offsetWidth || 16),
      -Math.cos(angle) / (this.#picture.offsetHeight || 9),
    ];
    const reach = Math.min(
      ...direction.map((step, axis) => Math.abs(((step > 0 ? 1 - EDGE_MARGIN : EDGE_MARGIN) - middle[axis]) / step)),
    );
    return middle.map((from, axis) => from + reach * direction[axis]);
  }

  #drawTable() {
    const { figures, no_camera, resumable } = this.view;
    const [seating, count] = [this.#seating, Object.keys(figures).length];
    const mark = (attributes, [x, y], ...children) => html("span", { "--x": x, "--y": y, ...attributes }, children);
    this.#picture.hidden = Boolean(no_camera);
    this.#picture.classList.toggle("frozen", Boolean(this.view.frozen));
    const letters = Math.max(...this.#named.map(({ name }) => name.length)) * this.#named.length;
    const shown = letters * LETTER_PX > 2 * (this.#picture.offsetWidth || innerWidth) ? initials : String;
    const label = ({ name, seat }, index) =>
      name.trim() && seat && mark({ class: "seat-label", "--colour": colour(index) }, this.#edgeAt(seat), shown(name));
    this.#picture.classList.toggle("seating", Boolean(seating));
    redraw(
      this.#marks,
      Object.values(figures).map((at) => mark({ class: "ring" }, at)),
      this.players.map(label),
    );

    this.#camera.show(this.view);
    this.#voices.show(this.rules.variant === "1" ? null : this.#named.map(({ name }) => name.trim()), this.view);

    // The rows are changed in place, since somebody may be typing in one.
    this.#form.querySelectorAll("ol li").forEach((row, index) => {
      const [player, [seat, first, remove]] = [this.players[index], row.querySelectorAll("button")];
      Object.assign(seat, { ariaPressed: player === seating, disabled: !player.name.trim() });
      seat.lastChild.textContent = player.seat ? say("seat", { hour: Math.round(player.seat) || 12 }) : say("no_seat");
      first.title = first.ariaLabel = say("let_flip_first", { player: player.name.trim() || say("this_player") });
      remove.title = remove.ariaLabel = say("remove_named", { name: player.name.trim() || say("this_player") });
    });
    this.#drawWaits();
    const cannotPractise = no_camera || count < MIN_FIGURES || !this.#named.length;
    const wait =
      (no_camera && say("need_camera")) ||
      (seating && say("take_seat", { player: seating.name.trim() })) ||
      (this.#named.length < MIN_PLAYERS && say("need_players")) ||
      (count < MIN_FIGURES && say("need_figures"));
    const prompt = seating && !no_camera;
    const seatAt = (hour) =>
      button({ "data-key": hour, "aria-label": say("seat", { hour }), onclick: () => this.#choose(hour) }, hour);
    redrawIfChanged(this.#foot, [
      wait && html("p", { class: prompt ? "prompt" : "hint", role: "status" }, prompt && icon("hand"), wait),
      prompt && html("div", { class: "hours" }, HOURS.map(seatAt)),
      html(
        "div",
        { class: "starts" },
        button({ class: "primary", disabled: Boolean(wait), onclick: () => this.#start() }, say("start")),
        button({ disabled: cannotPractise, onclick: () => this.#practise() }, say("practise")),
      ),
    ]);
    redrawIfChanged(
      this.#resumeButtons,
      resumable.map((game) => resumeButton(game, () => this.#resumeGame(game))),
    );
  }

  /** Shows the waits that are set, or else suggests those that give the slowest player an even chance. */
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
    redrawIfChanged(
      this.#waitAdvice,
      set.length
        ? offer(waitList(set), say("no_waits"), () => [])
        : suggested.length > 0 &&
            offer(say("suggest_waits", { waits: waitList(suggested) }), say("use_waits"), () => suggested),
    );
  }

  /** In practice every hand belongs to the one player, so any seat will do. */
  #practise() {
    const start = ({ name, seat }) => this.#start([{ name, seat: seat || 6 }]);
    if (this.#named.length === 1) return start(this.#named[0]);
    const choices = this.#named.map((player) => button({ onclick: () => start(player) }, player.name));
    openDialog(
      { "aria-label": say("practise") },
      html("div", { class: "dialog-body" }, dialogHeader(say("who_practises")), choices),
    );
  }

  #move(player, { detail: byPointer }) {
    this.#moving = player;
    this.#drawTable();
    if (!byPointer) this.#foot.querySelector(".hours button")?.focus();
  }

  #row(player, index) {
    const change = (action) => () => (guardDoubleTap(), action(), this.relabel());
    const tool = (name, disabled, action) => button({ class: "quiet", disabled, onclick: change(action) }, icon(name));
    const oninput = ({ target }) => ((player.name = target.value), this.#drawTable(), this.#drawRules());
    return html(
      "li",
      { "--colour": colour(index) },
      html("input", {
        value: player.name,
        placeholder: say("name"),
        "aria-label": say("name"),
        maxlength: 24,
        oninput,
      }),
      button({ class: "seat", onclick: (event) => this.#move(player, event) }, icon("hand"), html("span")),
      tool("first", !index, () => this.players.unshift(...this.players.splice(index, 1))),
      tool("close", this.players.length <= MIN_PLAYERS, () => this.players.splice(index, 1)),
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
      html("h2", {}, say("players")),
      html(
        "ol",
        {},
        this.players.map((player, index) => this.#row(player, index)),
      ),
      this.players.length < MAX_PLAYERS && button({ class: "add", onclick: add }, icon("add"), say("add_player")),
      this.#waitAdvice,
      html("p", { class: "hint" }, say("who_flips_first")),
      radioButtons(say("variant"), lookUp("variants"), rules.variant, (variant) => this.#chooseVariant(variant)),
      html("p", { class: "hint" }, lookUp("variant_notes")[rules.variant]),
      this.#voices.element,
      rules.variant !== "1" && html("label", {}, checkbox(rules, "keep_voices"), say("keep_voices")),
      html("details", { open: this.#rulesOpen, ontoggle }, html("summary", {}, say("house_rules")), html("div")),
      !this.view.is_file && html("label", {}, checkbox(rules, "save_video"), say("save_video")),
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
        html("label", {}, say("starts_with"), number(player, "score", 0)),
        html("label", {}, checkbox(player, "exempt"), say("no_penalties")),
        html(
          "label",
          { oninput: () => this.#drawWaits() },
          say("waits_seconds"),
          number(player, "wait", 0, { max: MAX_WAIT_S, step: 0.1 }),
        ),
      );
    redraw(
      this.#form.querySelector("details > div"),
      html(
        "div",
        {},
        html("label", {}, say("deck_size"), number(this.rules, "deck_size", 1)),
        html("label", {}, checkbox(this.rules, "one_try"), say("one_try")),
      ),
      this.#named.map(handicap),
    );
  }

  async #start(players = this.#named) {
    const numbers = [this.rules.deck_size, ...players.map(({ score }) => score)].filter((value) => value != null);
    if (
      this.rules.deck_size === 0 ||
      !numbers.every((value) => Number.isInteger(value) && value >= 0 && value <= MAX_CARDS)
    ) {
      return notify(say("need_counts", { max: MAX_CARDS }), "error");
    }
    if (players.some(({ wait }) => wait < 0))
      return notify(errorText({ cause: "bad_wait", details: { most: MAX_WAIT_S } }), "error");
    if (!(await this.#voices.rollCall())) return;
    await json("api/start", formOf(players, this.rules));
    if (players.length > 1) clearDraft(); // After a practice, the form comes back as it was.
  }
}

/** The button that resumes an unfinished game. It is highlighted if the home page's link names that game. */
function resumeButton({ id, players, rounds }, onclick) {
  const asked = new URLSearchParams(location.hash.slice(1)).get("game") === id;
  return button(
    { class: asked && "primary", "data-key": id, onclick },
    icon("play"),
    html(
      "span",
      {},
      say("carry_on_game", { names: listed(players) }),
      html("small", {}, say("after_round", { number: rounds })),
    ),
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
  return html("input", { type: "number", min, max: MAX_CARDS, value: owner[key] ?? min, oninput, ...more });
}

// The draft: what was typed into the form, stored in the browser so that a reload loses nothing.

/** The stored players and rules if they were made from this same `form`, or else the form's own. */
function readDraft(form) {
  try {
    const { from, players, rules } = JSON.parse(localStorage.setup);
    if (from === JSON.stringify(form)) return { players, rules };
  } catch {
    // No draft is stored.
  }
  const { players: names, seats, starting_scores, exempt, waits, ...rules } = form;
  const valueOf = (map, name) => (Object.hasOwn(map, name) ? map[name] : null);
  const players = names.map((name) => ({
    name,
    seat: valueOf(seats, name),
    score: valueOf(starting_scores, name),
    exempt: exempt.includes(name),
    wait: valueOf(waits, name),
  }));
  while (players.length < MIN_PLAYERS) players.push({ name: "" });
  return { players, rules };
}

function writeDraft(form, { players, rules }) {
  localStorage.setup = JSON.stringify({ from: JSON.stringify(form), players, rules });
}

const clearDraft = () => localStorage.removeItem("setup");

/** The form as the server takes it, which is the header of a record. */
function formOf(named, rules) {
  const players = named.map((player) => ({ ...player, name: player.name.trim().normalize() }));
  const byName = (key) => Object.fromEntries(players.map((player) => [player.name, player[key] ?? 0]));
  return {
    ...rules,
    players: players.map(({ name }) => name),
    seats: byName("seat"),
    starting_scores: byName("score"),
    waits: byName("wait"),
    exempt: players.filter(({ exempt }) => exempt).map(({ name }) => name),
  };
}
