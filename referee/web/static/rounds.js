// Shows the scores, the list of rounds, and one round's evidence and ruling.

import { button, drawing, figure, html, icon, playerName } from "./dom.js";
import { clock, sentence, sinceFlip, text } from "./strings.js";

const CLOSE_S = 0.25; // A second hand this near was racing for the answer, and the players will want to see it.

export const linkTo = (round) => `#at=${round.revealed_at}`;

/** The doubtful rounds, the decided ones and the void ones. */
export function groups({ rounds, voided }) {
  const having = (status) => rounds.filter((round) => round.status === status);
  return { review: having("review"), decided: having("decided"), void: voided };
}

function statusOf({ number, status, corrections }) {
  if (!number) return "void";
  if (status === "review" || !corrections.length) return status;
  return corrections.every(({ type }) => type === "confirm") ? "confirmed" : "corrected";
}

export const face = (card) =>
  html("span", { class: "face", role: "img", "aria-label": text.card(card) }, card ? card.map(drawing) : "?");

export function scoreboard(state) {
  const { players, scores, leaders, over } = state;
  const open = groups(state).review.length;
  const score = (name) => html("li", {}, playerName(players, name), html("b", {}, scores[name]));
  return [
    html("ul", { "aria-label": text.scores }, players.map(score)),
    html(
      "span",
      { class: `badge ${open ? "review" : "decided"}` },
      open ? text.provisional(open) : over ? text.wins(leaders) : text.settled,
    ),
  ];
}

/** A hand that was there first, and left without the figure, makes a round close whatever the margin. */
export const isClose = ({ margin }) => Boolean(margin?.race) && !(margin.clear && margin.seconds > CLOSE_S);

/** Who else went for the answer, and how far behind they were. */
export function race({ margin, winner }) {
  if (!margin?.race) return null;
  const measured = margin.clear && margin.seconds > 0 && winner === margin.player;
  return measured ? text.ahead(margin) : text.photoFinish({ rival: winner === margin.rival ? margin.player : margin.rival });
}

const closeFinish = (round) => isClose(round) && html("span", { class: "close" }, icon("bolt"), race(round));

export function roundList(state, selected, open) {
  function entry(round) {
    const status = statusOf(round);
    const attributes = {
      href: linkTo(round),
      class: status,
      "data-key": round.revealed_at,
      "aria-current": round === selected,
      onclick: (event) => round === selected && !event.ctrlKey && !event.metaKey && open(round),
    };
    return html(
      "a",
      attributes,
      face(round.card),
      html("b", {}, text.round(round.number)),
      html("time", {}, clock(round.revealed_at)),
      html("span", { class: "outcome" }, round.winner ? playerName(state.players, round.winner) : text.nobody),
      ["corrected", "confirmed"].includes(status) &&
        icon(status === "confirmed" ? "check" : "pen", { "aria-hidden": false, "aria-label": text.statuses[status] }),
      closeFinish(round),
    );
  }
  return Object.entries(groups(state)).map(
    ([name, rounds]) => rounds.length > 0 && [html("h3", { class: name }, text.groups[name]), rounds.map(entry)],
  );
}

export const roundHeading = (round) => [
  html("h2", {}, text.round(round.number)),
  html("span", { class: `badge ${statusOf(round)}` }, text.statuses[statusOf(round)]),
];

/** The card, what happened when, and the ruling. With `show`, each moment is a button that calls it with the time. */
export function roundStory(round, show) {
  function moment(at, what, when) {
    const parts = [what, html("time", {}, when)];
    return html("li", {}, show ? button({ "data-key": at, onclick: () => show(at) }, parts) : html("div", {}, parts));
  }
  const attempt = ({ at, player, action, figure: shape, uncertainty }) =>
    moment(
      at,
      [figure(shape), html("span", {}, (action === "grab" ? text.took : text.shouted)(player, shape))],
      [sinceFlip(at, round), uncertainty > 0 && html("small", {}, text.giveOrTake(uncertainty))],
    );
  return [
    round.causes.map((doubt) => html("p", { class: "doubt" }, text.reason(doubt))),
    html(
      "div",
      { class: "question" },
      face(round.card),
      html(
        "p",
        {},
        html("b", {}, round.card ? text.answerIs(round.answer) : sentence(text.card(null))),
        round.card && html("span", { class: "hint" }, text.why(round)),
      ),
    ),
    html(
      "ol",
      { class: "moments" },
      moment(round.revealed_at, [icon("card"), html("span", {}, round.flip_seen === false ? text.lying : text.flipped)], clock(round.revealed_at)),
      round.attempts.map(attempt),
    ),
    html("p", { class: "ruling", role: "status" }, text.ruling(round)),
    closeFinish(round),
  ];
}

/** What the camera had called, on a round that a person has corrected. */
export const cameraCall = (round) =>
  round.corrections.length > 0 &&
  html("p", { class: "hint camera" }, round.camera_call ? text.cameraCall(round.camera_call) : text.addedByHand);
