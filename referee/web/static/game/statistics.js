// A game's statistics: the chart of the score over time, and a table of the players.

import { html, playerColour, playerName, svg } from "../common/dom.js";
import { decimal, inSeconds, lookUp, say } from "../common/i18n.js";

const CHART = { width: 360, height: 190, left: 24, right: 12, top: 10, bottom: 22 };
const MAX_TICKS = 8;
const LINE_OFFSET_PX = 1.6; // Offset between lines, so that equal scores do not hide each other.

function ticks(top) {
  const step = [1, 2, 5, 10, 20, 50].find((step) => top / step <= MAX_TICKS) ?? Math.ceil(top / MAX_TICKS);
  return Array.from({ length: Math.floor(top / step) + 1 }, (_, index) => index * step);
}

function chart(timeline, players) {
  const { width, height, left, right, top, bottom } = CHART;
  const rounds = Math.max(timeline.length - 1, 1);
  const best = Math.max(1, ...timeline.flatMap(({ scores }) => Object.values(scores)));
  const x = (round) => left + ((width - left - right) * round) / rounds;
  const y = (score) => height - bottom - ((height - top - bottom) * score) / best;

  function line(player, index) {
    const shift = (index - (players.length - 1) / 2) * LINE_OFFSET_PX;
    const points = timeline.map(({ round, scores }) => [x(round), y(scores[player]) + shift]);
    const [cx, cy] = points.at(-1);
    return svg(
      "g",
      { "--colour": playerColour(players, player) },
      svg(
        "title",
        {},
        say("standing", {
          player,
          number: timeline.at(-1).round,
          cards: say("card_count", { count: timeline.at(-1).scores[player] }),
        }),
      ),
      svg("polyline", { points: points.join(" ") }),
      svg("circle", { cx, cy, r: 3.5 }),
    );
  }
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": say("score_over_time") },
    ticks(best).map((score) => [
      svg("line", { x1: left, x2: width - right, y1: y(score), y2: y(score) }),
      svg("text", { x: left - 8, y: y(score) + 4, "text-anchor": "end" }, score),
    ]),
    ticks(rounds)
      .slice(1)
      .map((round) => svg("text", { x: x(round), y: height - 4, "text-anchor": "middle" }, round)),
    players.map(line),
  );
}

export function statistics({ players, statistics }) {
  const times = ({ count, median, best }) =>
    html(
      "td",
      {},
      count
        ? [inSeconds(median), html("small", {}, say("best_of", { seconds: decimal(best), count }))]
        : say("no_value"),
    );
  const row = ({ name, wins, faults, direct, exclusion }) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, playerName(players, name)),
      [wins, faults].map((count) => html("td", {}, count)),
      [direct, exclusion].map(times),
    );
  const headings = Object.values(lookUp("columns")).map((name) => html("th", { scope: "col" }, name));
  return [
    html(
      "header",
      {},
      html("h2", {}, say("statistics")),
      html("a", { class: "button quiet", href: "api/game.csv", download: "game.csv" }, say("download_csv")),
    ),
    html(
      "figure",
      {},
      html("figcaption", { class: "hint" }, say("score_over_time")),
      chart(statistics.timeline, players),
    ),
    html(
      "div",
      {},
      html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, statistics.players.map(row))),
      html("p", { class: "hint" }, say("times_note")),
    ),
  ];
}
