// Puts a round of the server's report into sentences. The phrases are the catalogue's "rulings", which sheets and
// replays use too (referee/replay/sentences.py).

import { clock, colourName, figureName, inSeconds, itemName, language, listed, say, sentence } from "../common/i18n.js";

export const roundTitle = (number) => (number ? say("round", { number }) : say("void_round"));
export const cardName = (card) => (card ? card.map(itemName).join(", ") : say("card_unread_short"));
export const isDirect = ({ card, answer }) => card.some(({ shape }) => shape === answer);

/** Why the answer is what it is. The `brief` form does not list what is on the card. */
export function whyText({ card, answer }, { brief = false } = {}) {
  const direct = card.find(({ shape }) => shape === answer);
  if (direct) return say("why_direct", { figure: answer, colour: colourName(direct.colour) });
  const shown = [...card.map(({ shape }) => figureName(shape)), ...card.map(({ colour }) => colourName(colour))];
  return say(brief ? "why_exclusion_short" : "why_exclusion", { shown: listed(shown), figure: answer });
}

export const attemptText = ({ player, action, figure }) =>
  say("done", { player, deed: say(`did_${action}`, { figure }) });

/** How long after the flip a time is. If the flip was not seen, it is the time in the video instead. */
export const sinceFlip = (at, { revealed_at, flip_seen = true }) =>
  flip_seen ? `+${inSeconds(Math.max(at - revealed_at, 0))}` : clock(at, 2);

/** The winner's margin over the nearest rival for the answer, or null if there was no race. */
export function marginText({ margin, winner }) {
  if (!margin?.race) return null;
  const { player, rival, seconds, clear, measured } = margin;
  if (!clear || seconds <= 0 || winner !== player)
    return say("photo_finish", { rival: winner === rival ? player : rival });
  return say(measured ? "ms_ahead" : "ms_ahead_at_least", { ms: Math.round(seconds * 1000), rival });
}

/** What a player at fault pays. */
export function penaltyText({ payments, early = [] }, player) {
  const payment = payments.find(({ from }) => from === player);
  const pays = say(payment ? (payment.to ? "pays" : "pays_pile") : "pays_nothing", {
    player,
    other_player: payment?.to,
  });
  return early.includes(player) ? `${sentence(say("too_early"))} ${pays}` : pays;
}

/** Who wins the card, and who pays. */
export function briefRulingText(round) {
  const outcome = round.winner ? `${say("wins", { player: round.winner })}.` : say("under_pile");
  const penalties = round.faults.map((player) => penaltyText(round, player));
  return [outcome, ...penalties, ...(round.cut_short ? [say("cut_short")] : [])].join(" ");
}

/** In English this is the report's own `reason`, from referee/rules/rounds.py, which also says what each fault was. */
export function rulingText(round) {
  if (language === "en") return round.reason;
  return round.number ? briefRulingText(round) : sentence(say("void_round"));
}

/** What the camera had called before a correction. */
export function cameraCallText({ card, winner, faults }) {
  const ruling = [say(winner ? "wins" : "nobody_wins", { player: winner })];
  ruling.push(...faults.map((player) => say("at_fault", { player })));
  return [say("camera_call", { call: cardName(card) }), ...ruling.map(sentence)].join(" ");
}

/** Who has won the game, or who leads it if it is not over. */
export const leadersText = ({ over, leaders }) =>
  say(over ? "wins_game" : "leads_game", { names: listed(leaders), count: leaders.length });
