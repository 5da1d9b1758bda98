// Practice for one player: each time is compared with their best, and the end lists slow or wrong cards.

import { figure, html } from "../common/dom.js";
import { decimal, figureLabel, inSeconds, lookUp, say } from "../common/i18n.js";
import { cardFace } from "../game/rounds.js";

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
  if (best === Infinity) return say("first_time");
  return round.reaction < best
    ? html("b", { class: "best" }, say("new_best", { seconds: decimal(best) }))
    : say("your_best", { seconds: decimal(best) });
}

export function practiceHeadline({ rounds }) {
  const time = median(timesOf(rounds));
  const right = rounds.filter((round) => round.winner && !isWrong(round)).length;
  const score = say("right_of", { right, total: rounds.length });
  return time === null ? score : `${score} · ${decimal(time)}\u00a0s`;
}

export function practiceSummary({ rounds }, bests) {
  const by = (key) => [...new Set(rounds.map((round) => round[key]).filter(Boolean))].sort();
  const groups = (key) => by(key).map((value) => [value, rounds.filter((round) => round[key] === value)]);
  const seconds = (time) => (Number.isFinite(time) ? inSeconds(time) : say("no_value"));
  function row(label, group, before) {
    const best = Math.min(...timesOf(group));
    const cells = [group.length, group.filter(isWrong).length, seconds(median(timesOf(group)))];
    cells.push([
      seconds(best),
      before &&
        html(
          "small",
          {},
          best < before
            ? say("new_best", { seconds: decimal(before) })
            : say("best_ever", { seconds: decimal(before) }),
        ),
    ]);
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, label),
      cells.map((cell) => html("td", {}, cell)),
    );
  }
  const slowFirst = ([, one], [, other]) => median(timesOf(other)) - median(timesOf(one));
  const rows = [
    groups("kind").map(([kind, group]) => row(lookUp("card_kinds")[kind], group, bests[kind])),
    groups("answer")
      .sort(slowFirst)
      .map(([shape, group]) => row([figure(shape), figureLabel(shape)], group)),
  ];
  const slow = rounds
    .filter((round) => round.reaction !== null && !isWrong(round))
    .sort((a, b) => b.reaction - a.reaction);
  const card = (round) =>
    html(
      "li",
      { class: isWrong(round) && "wrong" },
      cardFace(round.card),
      isWrong(round) ? say("wrong") : inSeconds(round.reaction),
    );
  const headings = lookUp("practice_columns").map((name) => html("th", { scope: "col" }, name));
  return [
    html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, rows)),
    html(
      "div",
      {},
      html("h3", {}, say("to_practise")),
      html("ul", { class: "cards" }, [...rounds.filter(isWrong), ...slow.slice(0, SLOWEST_CARDS)].map(card)),
    ),
  ];
}
