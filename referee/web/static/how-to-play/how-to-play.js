// Teaches the game, with cards to try on the screen.

import { json } from "../common/api.js";
import { button, byId, figure, html, radioButtons, redraw } from "../common/dom.js";
import { colourName, figureName, language, LANGUAGES, lookUp, say, setLanguage } from "../common/i18n.js";
import "../common/page.js";
import { cardFace } from "../game/rounds.js";
import { isDirect, whyText } from "../game/rulings.js";

const OWN_COLOURS = { ghost: "white", bottle: "green", mouse: "grey", book: "blue", chair: "red" };

const cards = await json("api/cards");
const cardWith = (...items) =>
  cards.find(({ card }) => card.every(({ shape, colour }) => items.includes(`${colour} ${shape}`)));
const examples = [cardWith("white ghost", "red book"), cardWith("blue ghost", "red mouse")];

/** The quiz: its current card, the figure that was tapped, and the score so far. */
let quiz = { example: null, tapped: null, tries: 0, right: 0 };

/** Direct and exclusion cards alternate at first. After that one in three is direct, as in the deck. */
function deal() {
  const direct = quiz.tries < 4 ? quiz.tries % 2 === 0 : Math.random() < 1 / 3;
  const pile = cards.filter((one) => isDirect(one) === direct && one !== quiz.example);
  quiz = { ...quiz, example: pile[Math.floor(Math.random() * pile.length)], tapped: null };
  draw();
}

function tap(shape) {
  if (quiz.tapped) return;
  quiz = { ...quiz, tapped: shape, tries: quiz.tries + 1, right: quiz.right + (shape === quiz.example.answer) };
  draw();
}

/** The five figures. Given a card, it marks the answer, and says for each other figure what rules it out. */
function figureStrip(example, onclick) {
  function cell([shape, colour]) {
    const right = shape === example?.answer;
    const ruledOutBy =
      example &&
      !right &&
      !isDirect(example) &&
      (example.card.some((item) => item.shape === shape) ? figureName(shape) : colourName(colour));
    const parts = [
      figure(shape),
      html("span", {}, right ? `${figureName(shape)} ✓` : ruledOutBy ? `${ruledOutBy} ✗` : figureName(shape)),
    ];
    const state = right ? "right" : onclick && shape === quiz.tapped ? "wrong" : example && "out";
    return onclick
      ? button({ class: state, "data-key": shape, onclick: () => onclick(shape) }, parts)
      : html("div", { class: state }, parts);
  }
  return html("div", { class: "strip" }, Object.entries(OWN_COLOURS).map(cell));
}

const section = (kind, title, ...content) =>
  html("section", { class: `panel ${kind}` }, html("h2", {}, title), content);
const paragraphs = (lines) => lines.map((line) => html("p", {}, line));
const withCard = (example, ...content) =>
  html("div", { class: "example" }, cardFace(example.card), html("div", {}, content));

function draw() {
  const { example, tapped, tries, right } = quiz;
  const choose = (code) => (setLanguage((localStorage.language = code)), draw());
  const feedback = tapped && [
    html(
      "b",
      {},
      `${say(tapped === example.answer ? "yes_right" : "not_quite")} ${say("answer_is", { figure: example.answer })}. `,
    ),
    whyText(example, { brief: true }),
  ];
  document.title = `${(byId("title").textContent = say("how_to_play"))} · referee`;
  redraw(byId("languages"), radioButtons(null, LANGUAGES, language, choose));
  redraw(
    byId("lesson"),
    section("", lookUp("lessons").table[0], paragraphs(lookUp("lessons").table.slice(1)), figureStrip()),
    [lookUp("lessons").direct, lookUp("lessons").exclusion].map(([title, ...lines], index) =>
      section("", title, withCard(examples[index], paragraphs(lines)), figureStrip(examples[index])),
    ),
    section(
      "trial",
      say("try_it"),
      withCard(
        example,
        html("p", { role: "status" }, feedback || say("tap_answer")),
        tapped && button({ class: "primary", "data-key": "next", onclick: deal }, say("next_card")),
        tries > 0 && html("p", { class: "hint" }, say("right_of", { right, total: tries })),
      ),
      figureStrip(tapped && example, tap),
    ),
    ["winning", "fair", "shouting", "boxes"].map((key) =>
      section("", lookUp("lessons")[key][0], paragraphs(lookUp("lessons")[key].slice(1))),
    ),
  );
}

deal();
