// One player against the clock: each time beside their best, and at the end the cards that were slow or wrong.

import { figure, html } from "./dom.js";
import { face } from "./rounds.js";
import { text } from "./strings.js";

const SLOWEST_CARDS = 3;

export const isPractice = (game) => game.players.length === 1;

const isWrong = ({ faults, status }) => faults.length > 0 && status === "decided";
const timesOf = (rounds) => rounds.map(({ reaction }) => reaction).filter((time) => time !== null);

function median(times) {
  const sorted = times.toSorted((a, b) => a - b);
  return times.length ? (sorted[(times.length - 1) >> 1] + sorted[times.length >> 1]) / 2 : null;
}

/** `bests` are the player's best times on each kind of card in the league. */
export function againstBest({ rounds }, round, bests) {
  const earlier = rounds.filter((other) => other.kind === round.kind && other.number < round.number);
  const best = Math.min(bests[round.kind] ?? Infinity, ...timesOf(earlier));
  if (best === Infinity) return text.firstTime;
  return round.reaction < best ? html("b", { class: "best" }, text.newBest(best)) : text.yourBest(best);
}

export function practiceHeadline({ rounds }) {
  const usual = median(timesOf(rounds));
  return text.practised(rounds.filter((round) => round.winner && !isWrong(round)).length, rounds.length, usual);
}

export function practiceSummary({ rounds }, bests) {
  const by = (key) => [...new Set(rounds.map((round) => round[key]).filter(Boolean))].sort();
  const groups = (key) => by(key).map((value) => [value, rounds.filter((round) => round[key] === value)]);
  const seconds = (time) => (Number.isFinite(time) ? text.seconds(time) : text.none);
  function row(label, own, before) {
    const best = Math.min(...timesOf(own));
    const cells = [own.length, own.filter(isWrong).length, seconds(median(timesOf(own)))];
    cells.push([seconds(best), before && html("small", {}, best < before ? text.newBest(before) : text.bestEver(before))]);
    return html("tr", {}, html("th", { scope: "row" }, label), cells.map((cell) => html("td", {}, cell)));
  }
  const slowFirst = ([, one], [, other]) => median(timesOf(other)) - median(timesOf(one));
  const rows = [
    groups("kind").map(([kind, own]) => row(text.cardKinds[kind], own, bests[kind])),
    groups("answer").sort(slowFirst).map(([shape, own]) => row([figure(shape), text.figure(shape)], own)),
  ];
  const slow = rounds.filter((round) => round.reaction !== null && !isWrong(round)).sort((a, b) => b.reaction - a.reaction);
  const card = (round) =>
    html("li", { class: isWrong(round) && "wrong" }, face(round.card), isWrong(round) ? text.wrong : text.seconds(round.reaction));
  const headings = text.practiceColumns.map((name) => html("th", { scope: "col" }, name));
  return [
    html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, rows)),
    html(
      "div",
      {},
      html("h3", {}, text.toPractise),
      html("ul", { class: "cards" }, [...rounds.filter(isWrong), ...slow.slice(0, SLOWEST_CARDS)].map(card)),
    ),
  ];
}
