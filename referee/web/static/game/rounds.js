// The scores, the list of rounds, and one round's attempts and ruling.

import { button, figure, html, icon, itemIcon, playerName } from "../common/dom.js";
import { causeText, clock, lookUp, say } from "../common/i18n.js";
import {
  attemptText,
  cameraCallText,
  cardName,
  leadersText,
  marginText,
  roundTitle,
  rulingText,
  sinceFlip,
  whyText,
} from "./rulings.js";

const CLOSE_S = 0.25; // A rival within this margin makes a close finish, which the players will want to see.

export const linkTo = (round) => `#at=${round.revealed_at}`;

/** The rounds to review, the decided ones and the void ones. */
export function groupRounds({ rounds, voided }) {
  const withStatus = (status) => rounds.filter((round) => round.status === status);
  return { review: withStatus("review"), decided: withStatus("decided"), void: voided };
}

function statusOf({ number, status, corrections }) {
  if (!number) return "void";
  if (status === "review" || !corrections.length) return status;
  return corrections.every(({ type }) => type === "confirm") ? "confirmed" : "corrected";
}

export const cardFace = (card) =>
  html("span", { class: "face", role: "img", "aria-label": cardName(card) }, card ? card.map(itemIcon) : "?");

export function scoreboard(state) {
  const { players, scores, over } = state;
  const open = groupRounds(state).review.length;
  const score = (name) => html("li", {}, playerName(players, name), html("b", {}, scores[name]));
  return [
    html("ul", { "aria-label": say("scores") }, players.map(score)),
    html(
      "span",
      { class: `badge ${open ? "review" : "decided"}` },
      open ? say("count_to_check", { count: open }) : over ? leadersText(state) : say("all_decided"),
    ),
  ];
}

/** A round is also close, whatever the margin, if a rival arrived first and left without the figure. */
export const isClose = ({ margin }) => Boolean(margin?.race) && !(margin.clear && margin.seconds > CLOSE_S);

const closeFinish = (round) => isClose(round) && html("span", { class: "close" }, icon("bolt"), marginText(round));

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
      cardFace(round.card),
      html("b", {}, roundTitle(round.number)),
      html("time", {}, clock(round.revealed_at)),
      html("span", { class: "outcome" }, round.winner ? playerName(state.players, round.winner) : say("nobody")),
      ["corrected", "confirmed"].includes(status) &&
        icon(status === "confirmed" ? "check" : "pen", {
          "aria-hidden": false,
          "aria-label": lookUp("statuses")[status],
        }),
      closeFinish(round),
    );
  }
  return Object.entries(groupRounds(state)).map(
    ([name, rounds]) =>
      rounds.length > 0 && [html("h3", { class: name }, lookUp("round_groups")[name]), rounds.map(entry)],
  );
}

export const roundHeading = (round) => [
  html("h2", {}, roundTitle(round.number)),
  html("span", { class: `badge ${statusOf(round)}` }, lookUp("statuses")[statusOf(round)]),
];

/** The card, the attempts and the ruling. With `show`, each moment is a button that calls it with its time. */
export function roundDetails(round, show) {
  function moment(at, label, when) {
    const parts = [label, html("time", {}, when)];
    return html("li", {}, show ? button({ "data-key": at, onclick: () => show(at) }, parts) : html("div", {}, parts));
  }
  const attempt = ({ at, player, action, figure: shape, uncertainty }) =>
    moment(
      at,
      [figure(shape), html("span", {}, attemptText({ player, action, figure: shape }))],
      [sinceFlip(at, round), uncertainty > 0 && html("small", {}, `± ${Math.round(uncertainty * 1000)} ms`)],
    );
  return [
    round.causes.map((doubt) => html("p", { class: "doubt" }, causeText(doubt))),
    html(
      "div",
      { class: "question" },
      cardFace(round.card),
      html(
        "p",
        {},
        html("b", {}, say(round.card ? "answer_is" : "card_unread", { figure: round.answer })),
        round.card && html("span", { class: "hint" }, whyText(round)),
      ),
    ),
    html(
      "ol",
      { class: "moments" },
      moment(
        round.revealed_at,
        [icon("card"), html("span", {}, say(round.flip_seen === false ? "card_already_up" : "card_flipped"))],
        clock(round.revealed_at),
      ),
      round.attempts.map(attempt),
    ),
    html("p", { class: "ruling", role: "status" }, rulingText(round)),
    closeFinish(round),
  ];
}

/** The camera's original call, for a corrected round. */
export const cameraCall = (round) =>
  round.corrections.length > 0 &&
  html("p", { class: "hint camera" }, round.camera_call ? cameraCallText(round.camera_call) : say("added_by_hand"));
