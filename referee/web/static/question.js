// The latest call that is in doubt. One tap answers it, and the game does not wait.

import { button, html, icon, playerName } from "./dom.js";
import { replaySlot } from "./instant-replay.js";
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

/** The question, and each answer as its label, whether it is the camera's guess, and the correction that it makes. */
function choicesFor({ at, shouter, fault }, round, players) {
  const anybody = (guess, correction) =>
    [...players, null].map((name) => [name === null ? text.nobody : playerName(players, name), name === guess, correction(name)]);
  const faults = (name) => ({ type: "set_faults", at, players: [...new Set([...fault.others, name])].filter(Boolean) });
  if (shouter) {
    const guess = round.attempts.find(({ action }) => action === "shout")?.player ?? null;
    const asked = shouter === "first" ? text.whoShoutedFirst : text.whoShouted;
    return [asked(round.number), anybody(guess, (player) => ({ type: "set_shouter", at, player }))];
  }
  if (fault?.player) {
    const early = round.early?.includes(fault.player) ?? false;
    return [text.didWait(fault.player, round.number), [[text.yes, !early, faults(null)], [text.no, early, faults(fault.player)]]];
  }
  if (fault) {
    const guess = round.attempts.find(({ figure }) => figure === fault.figure)?.player ?? null;
    return [text.whoTook(fault.figure, round.number), anybody(guess, faults)];
  }
  return [text.whoWon(round.number), anybody(round.winner, (player) => ({ type: "set_winner", at, player }))];
}

/** Of the match in `state`, whose `Game` is `game`. `whose` names it, if it is an earlier one. */
export function question({ game: report, questions, match }, { game, challenge, hears, whose, newness, replayed }) {
  const { at, carrier, shouter, fault } = questions.at(-1);
  const round = report.rounds.find(({ revealed_at }) => revealed_at === at);
  const [asked, choices] = choicesFor({ at, shouter, fault: !carrier && fault }, round, report.players);
  const disabled = newness.of(`${match} ${at} ${shouter}`);
  function choice([label, guess, correction]) {
    const said = shouter && text.shoutedFirst(correction.player);
    const onclick = () => answer(game, guess && !shouter ? { type: "confirm", at } : correction, said);
    return button({ class: guess && "guess", disabled, onclick }, label);
  }
  const reasons = [
    carrier ? text.carried(carrier) : text.reason(round.causes[0]),
    ...round.faults.map((name) => text.penalty(round, name)),
  ];
  return html(
    "section",
    { class: "ask", "data-at": at, "data-match": match, "aria-label": asked },
    replayed && replaySlot(round, match),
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
      { class: "answers" },
      choices.map(choice),
      hears && !carrier && listenButton(game, round, "look"),
      button({ class: "look", onclick: () => challenge(round) }, icon("replay"), text.watch),
    ),
  );
}
