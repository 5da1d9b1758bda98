// The scoreboard, to be read from across the table. It draws what the server sent, which holds no open round's card.

import { button, figure, html, icon, playerColour } from "./dom.js";
import { isReplayed, replaySlot } from "./instant-replay.js";
import { phoneTrouble } from "./phone-camera.js";
import { againstBest, isPractice, practiceHeadline, practiceSummary } from "./practice.js";
import { face, race } from "./rounds.js";
import { openShare, shareButton } from "./share.js";
import { statistics } from "./statistics.js";
import { language, text } from "./strings.js";
import { stopwatch, waitBars } from "./waits.js";

const SHORT_NAME = 9; // So many letters fit a tile at full size.

const logo = () => html("span", { class: "face back" }, icon("ghost"));

/** A line of large type that shrinks with its length. */
const headline = (words, attributes = {}) => html("h2", { "--letters": [...words].length, ...attributes }, words);

/** Of these, only the server knows the particulars, which it gives in English. */
const PARTICULAR = ["record", "video", "microphone", "engine", "table"];

function trouble([kind, message]) {
  const translated = ["set_aside", "refused", "finished"].includes(kind);
  const detail = message && (translated || language === "en" || PARTICULAR.includes(kind));
  return html(
    "p",
    { class: kind },
    html("b", {}, text.troubles[kind]),
    detail && html("span", { lang: !translated && "en" }, message),
  );
}

export const troubles = (messages) => Object.entries(messages).map((one) => phoneTrouble(one[0]) || trouble(one));

export function progress({ game, in_play, phase }) {
  if (phase === "end" && game.over) return null;
  const number = in_play?.number ?? game.rounds.length;
  return [number > 0 && phase !== "end" && html("b", {}, text.round(number)), html("span", {}, text.left(game.pile))];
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
      html("span", {}, name, Object.hasOwn(waits, name) && html("small", {}, text.waitsFor(waits[name]))),
      html("b", {}, scores[name]),
    );
  const longest = Math.max(...players.map((name) => [...name].length));
  const sizes = { "--count": players.length, "--fit": Math.max(Math.min(SHORT_NAME / longest, 1), 0.65) };
  return html("ul", { "aria-label": text.scores, class: longest > SHORT_NAME && "long", ...sizes }, players.map(tile));
}

export const reminder = ({ missing }) =>
  missing.length > 0 && html("p", { class: "reminder", role: "status" }, missing.map(figure), text.putBack(missing));

function margin(round) {
  const { margin, attempts, answer, winner, revealed_at, flip_seen = true } = round;
  if (margin?.race && margin.player === winner) return race(round);
  const right = attempts.find(({ player, figure }) => player === winner && figure === answer);
  return right && flip_seen && text.within(right.at - revealed_at);
}

function verdict({ game, match }, round, bests) {
  const { players, next_flipper } = game;
  const doubted = round.status === "review" && round.in_doubt !== "penalty";
  const timed = isPractice(game) && round.reaction !== null;
  const winner = round.winner ?? (isPractice(game) && round.faults.length ? text.wrong : text.nobody);
  const colour = round.winner ? playerColour(players, round.winner) : "var(--dim)";
  return html(
    "section",
    { class: `verdict ${round.status}`, "data-round": round.number },
    isReplayed(round) && replaySlot(round, match),
    html(
      "div",
      { class: "solution" },
      html("div", {}, face(round.card), round.answer && html("span", { class: "answer" }, figure(round.answer))),
      html("h3", {}, round.answer ? text.figure(round.answer) : text.card(null)),
      round.answer && html("p", {}, text.briefWhy(round)),
    ),
    html(
      "div",
      { class: "outcome" },
      headline(timed ? text.seconds(round.reaction) : `${winner}${doubted ? text.questionMark : ""}`, { "--colour": colour }),
      html("p", { class: "margin" }, timed ? againstBest(game, round, bests) : !doubted && (round.winner ? margin(round) : text.underPile)),
      round.in_doubt === "penalty"
        ? html("p", { class: "unsure" }, text.penaltyInDoubt)
        : round.faults.map((name) => html("p", { class: "penalty" }, text.penalty(round, name))),
      !isPractice(game) && html("p", { class: "flipper" }, icon("card"), text.flips(next_flipper)),
    ),
  );
}

function ending({ game, match, record, ran_out, in_play, filmed }, actions, host, inApp, bests) {
  const id = record.split(/[/\\]/).at(-1).replace(/\.jsonl$/, "");
  const act = (command, label, kind) => button({ class: kind, onclick: () => actions.send(command) }, label);
  const colour = game.leaders.length === 1 ? playerColour(game.players, game.leaders[0]) : "var(--accent)";
  const [last, alone] = [game.rounds.at(-1), isPractice(game)];
  const share = () => openShare(actions.game.pinned(match), actions.game.closest ?? last, { whole: filmed });
  return html(
    "section",
    { class: "ending" },
    headline(alone ? practiceHeadline(game) : (game.over ? text.wins : text.leads)(game.leaders), { "--colour": colour }),
    game.statistics.for_review > 0 && html("p", { class: "badge review" }, text.notFinal),
    last && html("p", { class: "last" }, face(last.card), html("b", {}, text.round(last.number)), text.ruling(last)),
    in_play && html("p", { class: "hint" }, text.stillOpen(in_play.number)),
    actions &&
      html(
        "div",
        { class: "choices" },
        act("rematch", alone ? text.practiseAgain : text.rematch, "primary"),
        host && act("setup", text.newTable),
        !ran_out && act("resume", text.resume),
        host && last && shareButton(share),
        inApp && last && html("a", { class: "button", href: `/games/${encodeURIComponent(id)}/` }, text.lookBack),
      ),
    html("div", { class: "panel statistics" }, alone && last ? practiceSummary(game, bests) : statistics(game)),
  );
}

/** The middle of the page. Without `actions`, the server has gone or the page only watches. An empty `.aim` is for the live picture. */
export function stage(state, actions, host, inApp, bests) {
  const { phase, game, in_play } = state;
  const scene = (kind, picture, ...words) =>
    html("section", { class: `scene ${kind}` }, picture, html("div", {}, words));
  const aim = () => (host && actions ? html("div", { class: "aim" }) : logo());
  if (phase === "setup") return scene("waiting", logo(), html("p", {}, text.setUpElsewhere));
  if (phase === "end") return ending(state, actions, host, inApp, bests);
  if (phase === "paused") {
    const resume = button({ class: "primary", onclick: () => actions.send("resume") }, icon("play"), text.resume);
    return scene("paused", aim(), headline(text.paused), actions && resume);
  }
  if (in_play?.checking) return scene("open", logo(), headline(text.checking));
  if (in_play) return scene("open", logo(), state.timed && isPractice(game) ? stopwatch() : headline(text.inPlay), waitBars(state));
  if (game.rounds.length) return verdict(state, game.rounds.at(-1), bests);
  const colour = playerColour(game.players, game.next_flipper);
  return scene("waiting", aim(), headline(text.flipsFirst(game.next_flipper), { "--colour": colour }));
}
