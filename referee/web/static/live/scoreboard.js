// The scoreboard, large enough to read across the table. The server never sends it the card of a round in play.

import { button, figure, html, icon, playerColour } from "../common/dom.js";
import { amount, decimal, figureLabel, figureName, inSeconds, language, listed, lookUp, say } from "../common/i18n.js";
import { cardFace } from "../game/rounds.js";
import { cardName, leadersText, marginText, penaltyText, roundTitle, rulingText, whyText } from "../game/rulings.js";
import { openShareDialog, shareButton } from "../game/share.js";
import { statistics } from "../game/statistics.js";
import { phoneProblem } from "../setup/camera.js";
import { againstBest, isPractice, practiceHeadline, practiceSummary } from "./practice.js";
import { isReplayed, replaySlot } from "./replay.js";

const SHORT_NAME = 9; // The letters that fit a tile at full size.

const logo = () => html("span", { class: "face back" }, icon("ghost"));

/** A line of large type that shrinks with its length. */
const headline = (words, attributes = {}) => html("h2", { "--letters": [...words].length, ...attributes }, words);

/** Problems whose details are shown in every language, although the server gives them in English. */
const ENGLISH_DETAILS = ["record", "video", "microphone", "table"];

function problem([kind, message]) {
  const translated = ["set_aside", "refused", "finished"].includes(kind);
  const detail = message && (translated || language === "en" || ENGLISH_DETAILS.includes(kind));
  return html(
    "p",
    { class: kind },
    html("b", {}, lookUp("problems")[kind]),
    detail && html("span", { lang: !translated && "en" }, message),
  );
}

export const problemList = (messages) => Object.entries(messages).map((one) => phoneProblem(one[0]) || problem(one));

export function progress({ game, in_play, phase }) {
  if (phase === "end" && game.over) return null;
  const number = in_play?.number ?? game.rounds.length;
  return [
    number > 0 && phase !== "end" && html("b", {}, roundTitle(number)),
    html("span", {}, say("cards_left", { cards: say("card_count", { count: game.pile }) })),
  ];
}

export function standings({ game, in_play, phase }) {
  const { players, scores, next_flipper, waits } = game;
  const tile = (name) =>
    html(
      "li",
      {
        "--colour": playerColour(players, name),
        class: phase !== "end" && !in_play && name === next_flipper && "next",
      },
      html(
        "span",
        {},
        name,
        Object.hasOwn(waits, name) && html("small", {}, say("waits_for", { seconds: amount(waits[name]) })),
      ),
      html("b", {}, scores[name]),
    );
  const longest = Math.max(...players.map((name) => [...name].length));
  const sizes = { "--count": players.length, "--fit": Math.max(Math.min(SHORT_NAME / longest, 1), 0.65) };
  return html(
    "ul",
    { "aria-label": say("scores"), class: longest > SHORT_NAME && "long", ...sizes },
    players.map(tile),
  );
}

export const putBackText = (figures) =>
  say("put_back", { objects: listed(figures.map((shape) => figureName(shape, "object"))) });

export const reminder = ({ missing }) =>
  missing.length > 0 && html("p", { class: "reminder", role: "status" }, missing.map(figure), putBackText(missing));

function winningMargin(round) {
  const { margin, attempts, answer, winner, revealed_at, flip_seen = true } = round;
  if (margin?.race && margin.player === winner) return marginText(round);
  const right = attempts.find(({ player, figure }) => player === winner && figure === answer);
  return right && flip_seen && say("answered_in", { seconds: decimal(right.at - revealed_at) });
}

function verdict({ game, match }, round, bests) {
  const { players, next_flipper } = game;
  const inDoubt = round.status === "review" && round.in_doubt !== "penalty";
  const timed = isPractice(game) && round.reaction !== null;
  const winner = round.winner ?? (isPractice(game) && round.faults.length ? say("wrong") : say("nobody"));
  const colour = round.winner ? playerColour(players, round.winner) : "var(--dim)";
  return html(
    "section",
    { class: `verdict ${round.status}`, "data-round": round.number },
    isReplayed(round) && replaySlot(round, match),
    html(
      "div",
      { class: "solution" },
      html("div", {}, cardFace(round.card), round.answer && html("span", { class: "answer" }, figure(round.answer))),
      html("h3", {}, round.answer ? figureLabel(round.answer) : cardName(null)),
      round.answer && html("p", {}, whyText(round, { brief: true })),
    ),
    html(
      "div",
      { class: "outcome" },
      headline(timed ? inSeconds(round.reaction) : `${winner}${inDoubt ? say("question_mark") : ""}`, {
        "--colour": colour,
      }),
      html(
        "p",
        { class: "margin" },
        timed ? againstBest(game, round, bests) : !inDoubt && (round.winner ? winningMargin(round) : say("under_pile")),
      ),
      round.in_doubt === "penalty"
        ? html("p", { class: "unsure" }, say("penalty_in_doubt"))
        : round.faults.map((name) => html("p", { class: "penalty" }, penaltyText(round, name))),
      !isPractice(game) && html("p", { class: "flipper" }, icon("card"), say("flips", { player: next_flipper })),
    ),
  );
}

function ending({ game, match, record, ran_out, in_play, filmed }, actions, host, inApp, bests) {
  const id = record
    .split(/[/\\]/)
    .at(-1)
    .replace(/\.jsonl$/, "");
  const act = (command, label, kind) => button({ class: kind, onclick: () => actions.send(command) }, label);
  const colour = game.leaders.length === 1 ? playerColour(game.players, game.leaders[0]) : "var(--accent)";
  const [last, alone] = [game.rounds.at(-1), isPractice(game)];
  const share = () => openShareDialog(actions.game.pinned(match), actions.game.closest ?? last, { whole: filmed });
  return html(
    "section",
    { class: "ending" },
    headline(alone ? practiceHeadline(game) : leadersText(game), { "--colour": colour }),
    game.statistics.for_review > 0 && html("p", { class: "badge review" }, say("not_final")),
    last && html("p", { class: "last" }, cardFace(last.card), html("b", {}, roundTitle(last.number)), rulingText(last)),
    in_play && html("p", { class: "hint" }, say("still_open", { number: in_play.number })),
    actions &&
      html(
        "div",
        { class: "choices" },
        act("rematch", say(alone ? "practise_again" : "rematch"), "primary"),
        host && act("setup", say("change_players_or_rules")),
        !ran_out && act("resume", say("resume")),
        host && last && shareButton(share),
        inApp && last && html("a", { class: "button", href: `/games/${encodeURIComponent(id)}/` }, say("review_game")),
      ),
    html("div", { class: "panel statistics" }, alone && last ? practiceSummary(game, bests) : statistics(game)),
  );
}

/**
 * The middle of the page. `actions` is missing if the server is gone or the link is read-only.
 * The caller puts the camera's picture into any empty `.aim`.
 */
export function centrePanel(state, actions, host, inApp, bests) {
  const { phase, game, in_play } = state;
  const scene = (kind, picture, ...words) =>
    html("section", { class: `scene ${kind}` }, picture, html("div", {}, words));
  const aim = () => (host && actions ? html("div", { class: "aim" }) : logo());
  if (phase === "setup") return scene("waiting", logo(), html("p", {}, say("set_up_elsewhere")));
  if (phase === "end") return ending(state, actions, host, inApp, bests);
  if (phase === "paused") {
    const resume = button({ class: "primary", onclick: () => actions.send("resume") }, icon("play"), say("resume"));
    return scene("paused", aim(), headline(say("paused")), actions && resume);
  }
  if (in_play?.checking) return scene("open", logo(), headline(say("checking")));
  if (in_play)
    return scene(
      "open",
      logo(),
      state.timed && isPractice(game) ? stopwatch() : headline(say("in_play")),
      waitBars(state),
    );
  if (game.rounds.length) return verdict(state, game.rounds.at(-1), bests);
  const colour = playerColour(game.players, game.next_flipper);
  return scene("waiting", aim(), headline(say("flips_first", { player: game.next_flipper }), { "--colour": colour }));
}

/** A countdown bar for each player who must wait after the flip. */
function waitBars({ game: { waits, players }, timed }) {
  const bar = ([name, wait]) =>
    html(
      "li",
      { "data-wait": wait, class: timed.early.includes(name) && "early", "--colour": playerColour(players, name) },
      html("b", {}, name),
      html(
        "span",
        {},
        timed.early.includes(name)
          ? say("too_early_put_back")
          : [html("i", {}, say("wait")), html("em", {}, say("go"))],
      ),
    );
  return timed && Object.keys(waits).length > 0 && html("ul", { class: "waits" }, Object.entries(waits).map(bar));
}

const stopwatch = () => html("output", { class: "stopwatch", "aria-live": "off" });

/** Animates the wait bars and the stopwatch by the page's clock, which each server state synchronises. */
export class FlipClock {
  #flippedAt = null;
  #ticking = false;

  constructor(onWaitOver) {
    this.onWaitOver = onWaitOver;
  }

  follow({ timed, now }) {
    this.#flippedAt = timed ? performance.now() / 1000 - (now - timed.since) : null;
    if (!timed || this.since !== timed.since) [this.since, this.finished] = [timed?.since, new Set()];
  }

  /** Call it after drawing. */
  tick() {
    const parts = this.#flippedAt === null ? [] : [...document.querySelectorAll("[data-wait]:not(.early), .stopwatch")];
    const seconds = performance.now() / 1000 - this.#flippedAt;
    for (const part of parts) {
      const wait = Number(part.dataset.wait);
      if (!wait) part.value = `${decimal(seconds, 1)} s`;
      else part.style.setProperty("--done", Math.min(seconds / wait, 1));
      if (seconds >= wait && !this.finished.has(wait)) (this.finished.add(wait), this.onWaitOver());
      part.classList.toggle("go", this.finished.has(wait));
    }
    if (!parts.length || this.#ticking) return;
    this.#ticking = true;
    requestAnimationFrame(() => ((this.#ticking = false), this.tick()));
  }
}
