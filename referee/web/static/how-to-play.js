// Teaches the game, with cards to try on the screen.

import { json } from "./api.js";
import { LANGUAGES } from "./catalogue.js";
import { button, figure, html, redraw, segments } from "./dom.js";
import "./notice.js";
import { face } from "./rounds.js";
import { addWords, language, setLanguage, text } from "./strings.js";
import "./way-home.js";
import { words } from "./words-how-to-play.js";

const OWN_COLOURS = { ghost: "white", bottle: "green", mouse: "grey", book: "blue", chair: "red" };

addWords(words);

const part = (id) => document.getElementById(id);
const cards = await json("api/cards");
const isDirect = ({ card, answer }) => card.some(({ shape }) => shape === answer);
const showing = (...items) => cards.find(({ card }) => card.every(({ shape, colour }) => items.includes(`${colour} ${shape}`)));
const examples = [showing("white ghost", "red book"), showing("blue ghost", "red mouse")];

/** The card on trial, the figure that was tapped, and how the earlier ones went. */
let trial = { asked: null, tapped: null, tries: 0, right: 0 };

/** The two kinds take turns at first, and then come as in the box, where two cards in three must be worked out. */
function deal() {
  const direct = trial.tries < 4 ? trial.tries % 2 === 0 : Math.random() < 1 / 3;
  const pile = cards.filter((one) => isDirect(one) === direct && one !== trial.asked);
  trial = { ...trial, asked: pile[Math.floor(Math.random() * pile.length)], tapped: null };
  draw();
}

function tap(shape) {
  if (trial.tapped) return;
  trial = { ...trial, tapped: shape, tries: trial.tries + 1, right: trial.right + (shape === trial.asked.answer) };
  draw();
}

/** The five figures. With a card, its answer is picked out and each other says what on the card rules it out. */
function strip(asked, onclick) {
  function cell([shape, colour]) {
    const right = shape === asked?.answer;
    const flaw = asked && !right && !isDirect(asked) && (asked.card.some((item) => item.shape === shape) ? text.figures[shape] : text.colours[colour]);
    const parts = [figure(shape), html("span", {}, right ? `${text.figures[shape]} ✓` : flaw ? `${flaw} ✗` : text.figures[shape])];
    const state = right ? "right" : onclick && shape === trial.tapped ? "wrong" : asked && "out";
    return onclick ? button({ class: state, "data-key": shape, onclick: () => onclick(shape) }, parts) : html("div", { class: state }, parts);
  }
  return html("div", { class: "strip" }, Object.entries(OWN_COLOURS).map(cell));
}

const section = (kind, title, ...content) => html("section", { class: `panel ${kind}` }, html("h2", {}, title), content);
const said = (lines) => lines.map((line) => html("p", {}, line));
const beside = (asked, ...content) => html("div", { class: "example" }, face(asked.card), html("div", {}, content));

function draw() {
  const { asked, tapped, tries, right } = trial;
  const choose = (code) => (setLanguage((localStorage.language = code)), draw());
  const told = tapped && [html("b", {}, `${tapped === asked.answer ? text.yesRight : text.notQuite} ${text.answerIs(asked.answer)}. `), text.briefWhy(asked)];
  document.title = `${(part("title").textContent = text.howToPlay)} · referee`;
  redraw(part("languages"), segments(null, LANGUAGES, language, choose));
  redraw(
    part("lesson"),
    section("", text.lesson.table[0], said(text.lesson.table.slice(1)), strip()),
    [text.lesson.direct, text.lesson.exclusion].map(([title, ...lines], index) =>
      section("", title, beside(examples[index], said(lines)), strip(examples[index])),
    ),
    section(
      "trial",
      text.tryIt,
      beside(
        asked,
        html("p", { role: "status" }, told || text.tapAnswer),
        tapped && button({ class: "primary", "data-key": "next", onclick: deal }, text.nextCard),
        tries > 0 && html("p", { class: "hint" }, text.practised(right, tries, null)),
      ),
      strip(tapped && asked, tap),
    ),
    ["winning", "fair", "shouting", "boxes"].map((key) => section("", text.lesson[key][0], said(text.lesson[key].slice(1)))),
  );
}

deal();
