// The home page's list of games.

import { json } from "./api.js";
import { button, dialogHeading, html, icon, openDialog, playerName } from "./dom.js";
import { language, text } from "./strings.js";

/** The leaders come first. */
export const scoreChips = (players, scores, leaders = []) =>
  html(
    "span",
    { class: "chips" },
    [...players]
      .sort((a, b) => scores[b] - scores[a])
      .map((name) =>
        html("span", { class: leaders.includes(name) && "leader" }, playerName(players, name), html("b", {}, scores[name])),
      ),
  );

function when(date) {
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return html(
    "time",
    { datetime: date.toISOString() },
    html("b", {}, date.toLocaleDateString(language, { weekday: "short", day: "numeric", month: "short", year })),
    html("span", {}, date.toLocaleTimeString(language, { timeStyle: "short" })),
  );
}

function askToRemove(game, removed) {
  async function remove() {
    await json("api/games/remove", { id: game.id });
    dialog.close();
    await removed();
  }
  const dialog = openDialog(
    { "aria-label": text.removeGame },
    html(
      "div",
      { class: "sheet" },
      dialogHeading(text.removeGame, text.dismiss),
      !game.damaged && html("p", {}, text.gameOf(game.players, game.rounds)),
      html("p", { class: "hint" }, text.removeNote),
      html(
        "div",
        { class: "actions" },
        button({ onclick: () => dialog.close(), autofocus: true }, text.cancel),
        button({ class: "danger", onclick: remove }, text.remove),
      ),
    ),
  );
}

function result({ players, scores, leaders, rounds, over, unfinished, for_review, video, excluded }) {
  const decided = rounds > 0 && leaders.length > 0 && !unfinished;
  const facts = [players.length === 1 ? text.practice : decided && (over ? text.wins : text.led)(leaders), text.roundCount(rounds), video];
  return [
    scoreChips(players, scores, decided ? leaders : []),
    html(
      "span",
      { class: "facts" },
      html("span", { class: "hint" }, facts.filter(Boolean).join(" · ")),
      for_review > 0 && html("span", { class: "badge review" }, text.toCheck(for_review)),
      unfinished && html("span", { class: "badge void" }, text.unfinished),
      excluded && html("span", { class: "badge void" }, text.notInLeague),
    ),
  ];
}

/** Without `carryOn`, no game can be carried on from here. Only the `host` removes games. */
export function pastGames({ games, total }, { host, carryOn, more, reload }) {
  const row = (game) =>
    html(
      "li",
      {},
      html(
        "a",
        { href: `/games/${encodeURIComponent(game.id)}/` },
        when(new Date(game.date)),
        html("div", {}, game.damaged ? html("span", { class: "badge review" }, text.damaged) : result(game)),
      ),
      game.resumable && carryOn && button({ onclick: () => carryOn(game.id) }, text.carryOnShort),
      host &&
        button(
          { class: "quiet", "aria-label": text.removeGame, title: text.removeGame, onclick: () => askToRemove(game, reload) },
          icon("bin"),
        ),
    );
  return [
    html("h2", {}, text.pastGames),
    total ? html("ul", {}, games.map(row)) : html("p", { class: "blank" }, text.noGames),
    total > games.length && button({ "data-key": "more", onclick: more }, text.olderGames(total - games.length)),
  ];
}
