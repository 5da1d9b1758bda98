// The home page's list of past games.

import { json } from "../common/api.js";
import { button, dialogHeader, html, icon, openDialog, playerName } from "../common/dom.js";
import { language, listed, say } from "../common/i18n.js";
import { leadersText } from "../game/rulings.js";

export const gameSummary = (players, count) =>
  [listed(players), say("round_count", { count })].filter(Boolean).join(" · ");

/** The players' scores, highest first. */
export const scoreChips = (players, scores, leaders = []) =>
  html(
    "span",
    { class: "chips" },
    [...players]
      .sort((a, b) => scores[b] - scores[a])
      .map((name) =>
        html(
          "span",
          { class: leaders.includes(name) && "leader" },
          playerName(players, name),
          html("b", {}, scores[name]),
        ),
      ),
  );

function gameDate(date) {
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
    { "aria-label": say("remove_game") },
    html(
      "div",
      { class: "dialog-body" },
      dialogHeader(say("remove_game")),
      !game.damaged && html("p", {}, gameSummary(game.players, game.rounds)),
      html("p", { class: "hint" }, say("remove_note")),
      html(
        "div",
        { class: "actions" },
        button({ onclick: () => dialog.close(), autofocus: true }, say("cancel")),
        button({ class: "danger", onclick: remove }, say("remove")),
      ),
    ),
  );
}

function gameResult({ players, scores, leaders, rounds, over, unfinished, for_review, video, excluded }) {
  const decided = rounds > 0 && leaders.length > 0 && !unfinished;
  const facts = [
    players.length === 1
      ? say("practice")
      : decided && (over ? leadersText({ over, leaders }) : say("led", { names: listed(leaders) })),
    say("round_count", { count: rounds }),
    video,
  ];
  return [
    scoreChips(players, scores, decided ? leaders : []),
    html(
      "span",
      { class: "facts" },
      html("span", { class: "hint" }, facts.filter(Boolean).join(" · ")),
      for_review > 0 && html("span", { class: "badge review" }, say("count_to_check", { count: for_review })),
      unfinished && html("span", { class: "badge void" }, say("unfinished")),
      excluded && html("span", { class: "badge void" }, say("not_in_league")),
    ),
  ];
}

/** The list of games. Without `carryOn`, none can be resumed from here. Only the `host` can remove one. */
export function pastGames({ games, total }, { host, carryOn, more, reload }) {
  const row = (game) =>
    html(
      "li",
      {},
      html(
        "a",
        { href: `/games/${encodeURIComponent(game.id)}/` },
        gameDate(new Date(game.date)),
        html("div", {}, game.damaged ? html("span", { class: "badge review" }, say("damaged")) : gameResult(game)),
      ),
      game.resumable && carryOn && button({ onclick: () => carryOn(game.id) }, say("carry_on")),
      host &&
        button(
          {
            class: "quiet",
            "aria-label": say("remove_game"),
            title: say("remove_game"),
            onclick: () => askToRemove(game, reload),
          },
          icon("bin"),
        ),
    );
  return [
    html("h2", {}, say("past_games")),
    total ? html("ul", {}, games.map(row)) : html("p", { class: "blank" }, say("no_games")),
    total > games.length &&
      button({ "data-key": "more", onclick: more }, say("older_games", { count: total - games.length })),
  ];
}
