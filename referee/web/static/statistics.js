// The chart of the score over time, and each player's figures.

import { html, playerColour, playerName, svg } from "./dom.js";
import { text } from "./strings.js";

const CHART = { width: 360, height: 190, left: 24, right: 12, top: 10, bottom: 22 };
const MOST_TICKS = 8;
const APART_PX = 1.6; // Lines are set apart by this much, so that equal scores do not hide each other.

function ticks(top) {
  const step = [1, 2, 5, 10, 20, 50].find((step) => top / step <= MOST_TICKS) ?? Math.ceil(top / MOST_TICKS);
  return Array.from({ length: Math.floor(top / step) + 1 }, (_, index) => index * step);
}

function chart(timeline, players) {
  const { width, height, left, right, top, bottom } = CHART;
  const rounds = Math.max(timeline.length - 1, 1);
  const best = Math.max(1, ...timeline.flatMap(({ scores }) => Object.values(scores)));
  const x = (round) => left + ((width - left - right) * round) / rounds;
  const y = (score) => height - bottom - ((height - top - bottom) * score) / best;

  function line(player, index) {
    const shift = (index - (players.length - 1) / 2) * APART_PX;
    const points = timeline.map(({ round, scores }) => [x(round), y(scores[player]) + shift]);
    const [cx, cy] = points.at(-1);
    return svg(
      "g",
      { "--colour": playerColour(players, player) },
      svg("title", {}, text.standing(player, timeline.at(-1).round, timeline.at(-1).scores[player])),
      svg("polyline", { points: points.join(" ") }),
      svg("circle", { cx, cy, r: 3.5 }),
    );
  }
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": text.scoreOverTime },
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
    html("td", {}, count ? [text.seconds(median), html("small", {}, text.best(best, count))] : text.none);
  const row = ({ name, wins, faults, direct, exclusion }) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, playerName(players, name)),
      [wins, faults].map((count) => html("td", {}, count)),
      [direct, exclusion].map(times),
    );
  const headings = Object.values(text.columns).map((name) => html("th", { scope: "col" }, name));
  return [
    html(
      "header",
      {},
      html("h2", {}, text.statistics),
      html("a", { class: "button quiet", href: "api/game.csv", download: "game.csv" }, text.csv),
    ),
    html("figure", {}, html("figcaption", { class: "hint" }, text.scoreOverTime), chart(statistics.timeline, players)),
    html(
      "div",
      {},
      html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, statistics.players.map(row))),
      html("p", { class: "hint" }, text.timesNote),
    ),
  ];
}
