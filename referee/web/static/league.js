// The league: wins, reaction times and kinds of mistake, each as a table and a plot over time.

import { json } from "./api.js";
import { button, html, icon, playerColour, playerName, redraw, segments } from "./dom.js";
import "./notice.js";
import { lines, stacks } from "./plots.js";
import { addWords, text } from "./strings.js";
import "./way-home.js";
import { words } from "./words-league.js";

const MOST_LINES = 8; // There are no more colours.
const MOST_LINKS = 5;
const SIDE_BY_SIDE_PX = 760;

addWords(words);

const part = (id) => document.getElementById(id);
const chosen = { span: "all", kind: "exclusion", player: null };
let league, ranked, coloured;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const per100 = (count, rounds) => (rounds ? Math.round((1000 * count) / rounds) / 10 : 0);
const paint = (kind) => `var(--${kind}-mistake)`;

function choose(key, value) {
  chosen[key] = value;
  return key === "span" ? load() : draw();
}

function table(columns, cells, players = ranked) {
  const row = (player) => {
    const { name } = player;
    const onclick = () => choose("player", chosen.player === name ? null : name);
    const pick = { "data-key": `${columns[0]} ${name}`, "aria-pressed": chosen.player === name, onclick };
    const heading = html("th", { scope: "row" }, button(pick, playerName(coloured, name)));
    return html("tr", {}, heading, cells(player).map((cell) => html("td", {}, cell))); // prettier-ignore
  };
  const headings = [text.columns.name, ...columns].map((name) => html("th", { scope: "col" }, name));
  return html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, players.map(row)));
}

function panel(title, rows, caption, plot, more) {
  const whole = part("league").clientWidth;
  const width = Math.round(whole >= SIDE_BY_SIDE_PX ? whole * 0.55 : whole) - 32;
  const labels = league.over_time.map(({ date }) => text.dated(date, league.period));
  const said = [chosen.player, `${caption}, ${text.by(league.period)}`].filter(Boolean).join(" · ");
  const figure = [html("figcaption", { class: "hint" }, said), plot({ title: said, labels, width }), more];
  return html("section", { class: "panel" }, html("h2", {}, title), html("div", {}, rows), html("figure", {}, figure));
}

/** A line for each player in view. `values` gets their figures in each period, or nothing where they did not play. */
const series = (values) =>
  (chosen.player ? [chosen.player] : coloured).map((name) => ({
    name,
    colour: playerColour(coloured, name),
    values: values(league.over_time.map(({ players }) => players.find((player) => player.name === name))),
  }));

function wins() {
  const cells = ({ games_won, games, score }) => [
    html("b", {}, games_won > 0 && games_won === ranked[0].games_won && icon("cup"), text.amount(games_won)),
    text.amount(games),
    text.amount(score),
  ];
  const soFar = (periods) => periods.map((_, end) => sum(periods.slice(0, end + 1).map((own) => own?.games_won ?? 0)));
  const rows = [table(text.winColumns, cells), html("p", { class: "hint" }, text.pickPlayer)];
  return panel(text.winsTitle, rows, text.winsPlot, (plot) => lines(plot, series(soFar)));
}

function times() {
  const cell = ({ count, median, best }) =>
    count ? [text.seconds(median), html("small", {}, text.fastest(text.seconds(best)))] : text.none;
  const pace = (player) => player[chosen.kind].median ?? Number.MAX_VALUE;
  const quickest = ranked.toSorted((a, b) => pace(a) - pace(b));
  const rows = table(Object.values(text.cardKinds), (player) => [player.direct, player.exclusion].map(cell), quickest);
  const medians = (periods) => periods.map((own) => own?.[chosen.kind].median ?? null);
  const kinds = segments(null, text.cardKinds, chosen.kind, (kind) => choose("kind", kind));
  const plot = (frame) => lines({ ...frame, least: 0.1 }, series(medians));
  return panel(text.timesTitle, rows, text.timesPlot, plot, kinds);
}

function mistakes() {
  const inView = (players) => players.filter(({ name }) => [null, name].includes(chosen.player));
  const count = (players, kind) => sum(inView(players).map((player) => player.mistakes[kind]));
  const kinds = Object.keys(text.mistakes).filter((kind) => count(ranked, kind));
  const worst = Math.max(...ranked.map(({ faults, rounds }) => faults / rounds));
  const piece = (rounds) => ([kind, made]) =>
    made > 0 &&
    html("i", { "--colour": paint(kind), "--share": made / rounds / worst, title: `${text.mistakes[kind]}: ${made}` }); // prettier-ignore
  const cells = ({ faults, rounds, mistakes: own }) => [
    text.amount(faults),
    [text.amount(per100(faults, rounds)), html("span", { class: "bar" }, Object.entries(own).map(piece(rounds)))],
  ];
  const rate = (kind) => ({ players }) => per100(count(players, kind), sum(inView(players).map(({ rounds }) => rounds))); // prettier-ignore
  const bars = kinds.map((kind) => ({
    name: text.mistakes[kind],
    colour: paint(kind),
    values: league.over_time.map(rate(kind)),
  }));
  const key = (kind) => html("li", { "--colour": paint(kind) }, text.mistakes[kind], html("b", {}, count(ranked, kind)));
  const legend = html("ul", { class: "legend" }, kinds.length ? kinds.map(key) : text.noMistakes);
  const careful = ranked.toSorted((a, b) => a.faults / a.rounds - b.faults / b.rounds);
  const rows = table(text.mistakeColumns, cells, careful);
  return panel(text.mistakesTitle, rows, text.mistakesPlot, (plot) => stacks(plot, bars), legend);
}

function unnamed() {
  const link = ({ id, date }) => html("a", { href: `/games/${encodeURIComponent(id)}/` }, text.dated(date, "game"));
  const games = league.unnamed;
  return games.length > 0 && html("p", { class: "doubt" }, text.unnamed(games.length), games.slice(0, MOST_LINKS).map(link));
}

function draw() {
  const { players, games, unread, kept, for_review } = league;
  ranked = players.toSorted((a, b) => b.games_won - a.games_won || a.games - b.games || b.score - a.score);
  const regulars = players.toSorted((a, b) => b.games - a.games).slice(0, MOST_LINES);
  coloured = players.filter((player) => regulars.includes(player)).map(({ name }) => name);
  if (!players.some(({ name }) => name === chosen.player)) chosen.player = null;
  redraw(part("spans"), kept > 0 && segments(null, text.spans, chosen.span, (span) => choose("span", span))); // prettier-ignore
  redraw(
    part("league"),
    html("p", { class: "totals", role: "status" }, games > 0 && text.played(league), unread > 0 && html("small", {}, text.reading(unread))), // prettier-ignore
    unnamed(),
    games ? [wins(), times(), mistakes()] : !unread && html("p", { class: "panel empty" }, icon("cup"), kept ? text.noneThen : text.noGames), // prettier-ignore
    games > 0 && html("a", { class: "button", href: `api/attempts.csv?span=${chosen.span}`, download: "attempts.csv" }, icon("save"), text.attemptsCsv),
    for_review > 0 && html("p", { class: "hint" }, text.unchecked(for_review)),
  );
}

/** Games that the server has never counted come in a few at a time. */
async function load() {
  const { span } = chosen;
  let more = "";
  do {
    const answer = await json(`api/league?span=${span}${more}`);
    more = "&more=1";
    if (span !== chosen.span) return;
    league = answer;
    draw();
  } while (league.unread);
}

document.title = `${(part("title").textContent = text.league)} · referee`;
let width = innerWidth;
addEventListener("resize", () => league && width !== (width = innerWidth) && draw());
addEventListener("pageshow", ({ persisted }) => persisted && load());
load();
