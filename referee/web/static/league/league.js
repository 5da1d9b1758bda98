// The league: wins, reaction times and kinds of mistake, each as a table and a plot over time.

import { json } from "../common/api.js";
import { button, byId, html, icon, playerColour, playerName, radioButtons, redraw } from "../common/dom.js";
import { amount, inSeconds, language, lookUp, say } from "../common/i18n.js";
import "../common/page.js";
import { linePlot, stackedBars } from "./plots.js";

const MAX_LINES = 8; // The number of player colours.
const MAX_LINKS = 5;
const SIDE_BY_SIDE_PX = 760;

const chosen = { span: "all", kind: "exclusion", player: null };
let league, ranked, coloured;

const DATE_FORMATS = {
  game: { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" },
  month: { month: "short", year: "numeric" },
  year: { year: "numeric" },
};

const dateLabel = (date, period) =>
  new Date(date).toLocaleString(language, DATE_FORMATS[period] ?? { day: "numeric", month: "short" });
const gameCount = (count) => say("game_count", { count });
const totals = ({ games, evenings, rounds }) =>
  [gameCount(games), say("evening_count", { count: evenings }), say("round_count", { count: rounds })].join(" · ");
const sum = (values) => values.reduce((total, value) => total + value, 0);
const per100 = (count, rounds) => (rounds ? Math.round((1000 * count) / rounds) / 10 : 0);
const mistakeColour = (kind) => `var(--${kind}-mistake)`;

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
    return html(
      "tr",
      {},
      heading,
      cells(player).map((cell) => html("td", {}, cell)),
    );
  };
  const headings = [lookUp("columns").name, ...columns].map((name) => html("th", { scope: "col" }, name));
  return html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, players.map(row)));
}

function panel(title, rows, caption, plot, more) {
  const whole = byId("league").clientWidth;
  const width = Math.round(whole >= SIDE_BY_SIDE_PX ? whole * 0.55 : whole) - 32;
  const labels = league.over_time.map(({ date }) => dateLabel(date, league.period));
  const description = [chosen.player, `${caption}, ${lookUp("periods")[league.period]}`].filter(Boolean).join(" · ");
  const figure = [
    html("figcaption", { class: "hint" }, description),
    plot({ title: description, labels, width }),
    more,
  ];
  return html("section", { class: "panel" }, html("h2", {}, title), html("div", {}, rows), html("figure", {}, figure));
}

/** A series for each player shown. `values` gets their statistics per period, undefined if they did not play. */
const series = (values) =>
  (chosen.player ? [chosen.player] : coloured).map((name) => ({
    name,
    colour: playerColour(coloured, name),
    values: values(league.over_time.map(({ players }) => players.find((player) => player.name === name))),
  }));

function wins() {
  const cells = ({ games_won, games, score }) => [
    html("b", {}, games_won > 0 && games_won === ranked[0].games_won && icon("cup"), amount(games_won)),
    amount(games),
    amount(score),
  ];
  const soFar = (periods) => periods.map((_, end) => sum(periods.slice(0, end + 1).map((own) => own?.games_won ?? 0)));
  const rows = [table(lookUp("win_columns"), cells), html("p", { class: "hint" }, say("pick_player"))];
  return panel(say("wins_title"), rows, say("wins_plot"), (plot) => linePlot(plot, series(soFar)));
}

function times() {
  const cell = ({ count, median, best }) =>
    count ? [inSeconds(median), html("small", {}, say("best_time", { time: inSeconds(best) }))] : say("no_value");
  const medianTime = (player) => player[chosen.kind].median ?? Number.MAX_VALUE;
  const quickest = ranked.toSorted((a, b) => medianTime(a) - medianTime(b));
  const rows = table(
    Object.values(lookUp("card_kinds")),
    (player) => [player.direct, player.exclusion].map(cell),
    quickest,
  );
  const medians = (periods) => periods.map((own) => own?.[chosen.kind].median ?? null);
  const kinds = radioButtons(null, lookUp("card_kinds"), chosen.kind, (kind) => choose("kind", kind));
  const plot = (frame) => linePlot({ ...frame, minStep: 0.1 }, series(medians));
  return panel(say("times_title"), rows, say("times_plot"), plot, kinds);
}

function mistakes() {
  const inView = (players) => players.filter(({ name }) => [null, name].includes(chosen.player));
  const count = (players, kind) => sum(inView(players).map((player) => player.mistakes[kind]));
  const kinds = Object.keys(lookUp("mistakes")).filter((kind) => count(ranked, kind));
  const worst = Math.max(...ranked.map(({ faults, rounds }) => faults / rounds));
  const piece =
    (rounds) =>
    ([kind, made]) =>
      made > 0 &&
      html("i", {
        "--colour": mistakeColour(kind),
        "--share": made / rounds / worst,
        title: `${lookUp("mistakes")[kind]}: ${made}`,
      });
  const cells = ({ faults, rounds, mistakes: own }) => [
    amount(faults),
    [amount(per100(faults, rounds)), html("span", { class: "bar" }, Object.entries(own).map(piece(rounds)))],
  ];
  const rate =
    (kind) =>
    ({ players }) =>
      per100(count(players, kind), sum(inView(players).map(({ rounds }) => rounds)));
  const bars = kinds.map((kind) => ({
    name: lookUp("mistakes")[kind],
    colour: mistakeColour(kind),
    values: league.over_time.map(rate(kind)),
  }));
  const key = (kind) =>
    html("li", { "--colour": mistakeColour(kind) }, lookUp("mistakes")[kind], html("b", {}, count(ranked, kind)));
  const legend = html("ul", { class: "legend" }, kinds.length ? kinds.map(key) : say("no_mistakes"));
  const byFaultRate = ranked.toSorted((a, b) => a.faults / a.rounds - b.faults / b.rounds);
  const rows = table(lookUp("mistake_columns"), cells, byFaultRate);
  return panel(say("mistakes_title"), rows, say("mistakes_plot"), (plot) => stackedBars(plot, bars), legend);
}

function unnamed() {
  const link = ({ id, date }) => html("a", { href: `/games/${encodeURIComponent(id)}/` }, dateLabel(date, "game"));
  const games = league.unnamed;
  return (
    games.length > 0 &&
    html(
      "p",
      { class: "doubt" },
      say("unnamed_games", { games: gameCount(games.length) }),
      games.slice(0, MAX_LINKS).map(link),
    )
  );
}

function draw() {
  const { players, games, unread, kept, for_review } = league;
  ranked = players.toSorted((a, b) => b.games_won - a.games_won || a.games - b.games || b.score - a.score);
  const regulars = players.toSorted((a, b) => b.games - a.games).slice(0, MAX_LINES);
  coloured = players.filter((player) => regulars.includes(player)).map(({ name }) => name);
  if (!players.some(({ name }) => name === chosen.player)) chosen.player = null;
  redraw(byId("spans"), kept > 0 && radioButtons(null, lookUp("spans"), chosen.span, (span) => choose("span", span)));
  redraw(
    byId("league"),
    html(
      "p",
      { class: "totals", role: "status" },
      games > 0 && totals(league),
      unread > 0 && html("small", {}, say("counting_games", { games: gameCount(unread) })),
    ),
    unnamed(),
    games
      ? [wins(), times(), mistakes()]
      : !unread && html("p", { class: "panel empty" }, icon("cup"), say(kept ? "no_games_in_span" : "league_empty")),
    games > 0 &&
      html(
        "a",
        { class: "button", href: `api/attempts.csv?span=${chosen.span}`, download: "attempts.csv" },
        icon("save"),
        say("attempts_csv"),
      ),
    for_review > 0 && html("p", { class: "hint" }, say("unchecked_rounds", { count: for_review })),
  );
}

/** The server counts new games a few at a time, so this repeats until none is left. */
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

document.title = `${(byId("title").textContent = say("league"))} · referee`;
let width = innerWidth;
addEventListener("resize", () => league && width !== (width = innerWidth) && draw());
addEventListener("pageshow", ({ persisted }) => persisted && load());
load();
