// The latest call that is in doubt. One tap answers it, and the game does not wait.

import { button, html, icon, playerName } from "./dom.js";
import { listenButton } from "./listen.js";
import { offerAction } from "./notice.js";
import { face } from "./rounds.js";
import { text } from "./strings.js";

const DEAF_MS = 1000; // A finger that was on its way to the last question has landed by then.

/** Keeps a question that has only just appeared from taking taps. */
export class Newness {
  #shown;
  #timer = null;

  constructor(redraw) {
    this.redraw = redraw;
  }

  /** Whether the question of that `key`, which is null for none, is new. The one that a page opens with is not. */
  of(key) {
    if (this.#shown !== undefined && key !== this.#shown) {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => ((this.#timer = null), this.redraw()), DEAF_MS);
    }
    this.#shown = key;
    return this.#timer !== null;
  }
}

/** Records the answer, and says what follows from it. */
async function answer(game, correction, said) {
  if (!(await game.correct(correction))) return;
  const [{ at }, { revision }] = [correction, game.state];
  const round = game.roundAt(at);
  const receipt = [`${text.round(round.number)}${text.colon}`, said, text.briefRuling(round)].filter(Boolean).join(" ");
  offerAction(receipt, "receipt", text.undo, () => game.correct({ type: "undo", at }, revision));
}

/** Of the match in `state`, whose `Game` is `game`. `whose` names it, if it is an earlier one. */
export function question({ game: report, questions, match }, { game, challenge, hears, whose, newness }) {
  const { at, carrier, shouter } = questions.at(-1);
  const round = report.rounds.find(({ revealed_at }) => revealed_at === at);
  const guess = shouter ? (round.attempts.find(({ action }) => action === "shout")?.player ?? null) : round.winner;
  const asked = ({ instead: text.whoShouted, first: text.whoShoutedFirst }[shouter] ?? text.whoWon)(round.number);
  const disabled = newness.of(`${match} ${at} ${shouter}`);
  function choose(player) {
    if (shouter) return answer(game, { type: "set_shouter", at, player }, text.shoutedFirst(player));
    return answer(game, player === guess ? { type: "confirm", at } : { type: "set_winner", at, player });
  }
  const choice = (player) =>
    button(
      { class: player === guess && "guess", disabled, onclick: () => choose(player) },
      player === null ? text.nobody : playerName(report.players, player),
    );
  const reasons = [
    carrier ? text.carried(carrier) : text.reason(round.causes[0]),
    ...round.faults.map((name) => text.penalty(round, name)),
  ];
  return html(
    "section",
    { class: "ask", "data-at": at, "data-match": match, "aria-label": asked },
    face(round.card),
    html(
      "p",
      {},
      whose && html("small", {}, whose),
      html("b", {}, asked),
      html("span", {}, reasons.join(" ")),
      questions.length > 1 && html("small", {}, text.moreQuestions(questions.length - 1)),
    ),
    html(
      "div",
      {},
      [...report.players, null].map(choice),
      hears && !carrier && listenButton(game, round, "look"),
      button({ class: "look", onclick: () => challenge(round) }, icon("replay"), text.watch),
    ),
  );
}
