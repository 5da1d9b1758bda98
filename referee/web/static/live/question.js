// The question about the latest doubtful round. One tap answers it, and the game goes on meanwhile.

import { button, html, icon, playerName } from "../common/dom.js";
import { causeText, say, sentence } from "../common/i18n.js";
import { notifyWithAction } from "../common/page.js";
import { cardFace } from "../game/rounds.js";
import { briefRulingText, penaltyText, roundTitle } from "../game/rulings.js";
import { listenButton } from "../game/sound.js";
import { replaySlot } from "./replay.js";

const GUARD_MS = 1000; // Long enough for a finger that was aiming at the previous question to land.

/** Disables a question for a moment after it appears. */
export class TapGuard {
  #shown;
  #timer = null;

  constructor(redraw) {
    this.redraw = redraw;
  }

  /** Whether the question with this `key` (null for none) has just appeared. The page's first one never has. */
  blocks(key) {
    if (this.#shown !== undefined && key !== this.#shown) {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => ((this.#timer = null), this.redraw()), GUARD_MS);
    }
    this.#shown = key;
    return this.#timer !== null;
  }
}

/** Saves the answer, and shows the new ruling with an Undo button. */
async function answer(game, correction, prefix) {
  if (!(await game.correct(correction))) return;
  const [{ at }, { revision }] = [correction, game.state];
  const round = game.roundAt(at);
  const receipt = roundTitle(round.number) + say("colon") + [prefix, briefRulingText(round)].filter(Boolean).join(" ");
  notifyWithAction(receipt, "receipt", say("undo"), () => game.correct({ type: "undo", at }, revision));
}

/** The question's title, and its answers as [label, whether it is the camera's guess, correction]. */
function choicesFor({ at, shouter, fault }, round, players) {
  const playerChoices = (guess, correction) =>
    [...players, null].map((name) => [
      name === null ? say("nobody") : playerName(players, name),
      name === guess,
      correction(name),
    ]);
  const faults = (name) => ({ type: "set_faults", at, players: [...new Set([...fault.others, name])].filter(Boolean) });
  if (shouter) {
    const guess = round.attempts.find(({ action }) => action === "shout")?.player ?? null;
    const title = say(shouter === "first" ? "who_shouted_first" : "who_shouted", { number: round.number });
    return [title, playerChoices(guess, (player) => ({ type: "set_shouter", at, player }))];
  }
  if (fault?.player) {
    const early = round.early?.includes(fault.player) ?? false;
    return [
      say("did_wait", { player: fault.player, number: round.number }),
      [
        [say("yes"), !early, faults(null)],
        [say("no"), early, faults(fault.player)],
      ],
    ];
  }
  if (fault) {
    const guess = round.attempts.find(({ figure }) => figure === fault.figure)?.player ?? null;
    return [say("who_took", { figure: fault.figure, number: round.number }), playerChoices(guess, faults)];
  }
  return [
    say("who_won", { number: round.number }),
    playerChoices(round.winner, (player) => ({ type: "set_winner", at, player })),
  ];
}

/** The first argument is a match's state, and `game` its `Game`. `whose` labels a question from an earlier game. */
export function question({ game: report, questions, match }, { game, challenge, hears, whose, tapGuard, replayed }) {
  const { at, carrier, shouter, fault } = questions.at(-1);
  const round = report.rounds.find(({ revealed_at }) => revealed_at === at);
  const [title, choices] = choicesFor({ at, shouter, fault: !carrier && fault }, round, report.players);
  const disabled = tapGuard.blocks(`${match} ${at} ${shouter}`);
  function choice([label, guess, correction]) {
    const { player } = correction;
    const prefix = shouter && (player ? `${say("set_shouter", { player })}.` : sentence(say("set_no_shouter")));
    const onclick = () => answer(game, guess && !shouter ? { type: "confirm", at } : correction, prefix);
    return button({ class: guess && "guess", disabled, onclick }, label);
  }
  const reasons = [
    carrier ? say("took_card_away", { player: carrier }) : causeText(round.causes[0]),
    ...round.faults.map((name) => penaltyText(round, name)),
  ];
  return html(
    "section",
    { class: "ask", "data-at": at, "data-match": match, "aria-label": title },
    replayed && replaySlot(round, match),
    cardFace(round.card),
    html(
      "p",
      {},
      whose && html("small", {}, whose),
      html("b", {}, title),
      html("span", {}, reasons.join(" ")),
      questions.length > 1 && html("small", {}, say("more_questions", { count: questions.length - 1 })),
    ),
    html(
      "div",
      { class: "answers" },
      choices.map(choice),
      hears && !carrier && listenButton(game, round, "look"),
      button({ class: "look", onclick: () => challenge(round) }, icon("replay"), say("look")),
    ),
  );
}
