// Everything that the page says. The reasons for rulings come from the server.

const listed = (names) => new Intl.ListFormat("en").format(names);
const cards = (count) => `${count} ${count === 1 ? "card" : "cards"}`;

export const text = {
  title: (name) => `${name} · referee`,
  offline: "referee does not answer, so nothing was changed. Start referee review again, then reload this page.",
  dismiss: "Dismiss",
  seconds: (value) => `${value.toFixed(2)} s`,
  figures: { ghost: "ghost", bottle: "bottle", mouse: "mouse", book: "book", chair: "chair" },
  colours: { white: "white", green: "green", grey: "grey", blue: "blue", red: "red" },
  item: ({ shape, colour }) => `${text.colours[colour]} ${text.figures[shape]}`,
  card: (card) => (card ? card.map(text.item).join(", ") : "card unread"),
  nobody: "Nobody",

  scores: "Scores",
  provisional: (count) => `${count} to check`,
  settled: "All decided",
  wins: (names) => `${listed(names)} ${names.length === 1 ? "wins" : "share the win"}`,

  video: "Video",
  noVideo: "No pictures. The rounds can still be corrected.",
  position: "Position in the video",
  play: "Play",
  pause: "Pause",
  frameBack: "Previous frame",
  frameOn: "Next frame",
  speed: "Speed",
  rates: { 0.1: "0.1×", 0.25: "¼×", 0.5: "½×", 1: "1×" },
  overlays: "Overlays",
  zoom: "Zoom",
  sound: "Sound",
  took: (player, figure) => `${player} took the ${text.figures[figure]}`,
  shouted: (player, figure) => `${player} shouted “${text.figures[figure]}”`,
  keys: [
    ["Space", "play"],
    ["← →", "one frame"],
    ["Shift ← →", "one second"],
    ["− +", "speed"],
    ["R", "slow replay"],
    ["P N", "round"],
    ["O", "overlays"],
    ["Z", "zoom"],
  ],

  rounds: "Rounds",
  groups: { review: "To check", decided: "Decided", void: "Void" },
  round: (number) => (number ? `Round ${number}` : "Void round"),
  noRounds: "This record has no rounds yet.",
  statuses: { review: "To check", decided: "Decided", corrected: "Corrected", confirmed: "Confirmed", void: "Void" },
  copyLink: "Copy link",
  copied: "The link to this round is copied.",
  noSuchRound: "The link names no round of this game.",
  answer: "Answer",
  answerIs: (figure) => `Answer: the ${text.figures[figure]}`,
  flipped: "Card flipped",
  after: (seconds) => `+${seconds.toFixed(2)} s`,
  giveOrTake: (seconds) => `± ${Math.round(seconds * 1000)} ms`,
  replay: "Replay slowly",
  cameraCall: ({ card, winner, faults }) =>
    `The camera's call: ${text.card(card)}; ${winner ?? "nobody"} wins; ` +
    `${faults.length ? `${listed(faults)} at fault` : "no faults"}.`,
  addedByHand: "The camera saw no round here.",
  report: "Save a report of this call",
  reportHolds:
    "A ZIP file with these seconds of video, without sound, the players' names, the correction, any table " +
    "profile and the software's versions. Nothing is sent.",
  packing: "Packing the report…",

  winner: "Winner",
  faults: "At fault",
  confirm: "Confirm",
  changeCard: "Change card",
  void: "Void",
  undo: "Undo",
  undoes: (type) => `Undo ${text.corrections[type]}`,
  corrections: {
    confirm: "confirmation",
    set_card: "card",
    set_winner: "winner",
    set_faults: "faults",
    void: "void",
    add_round: "added round",
  },
  nextToCheck: "Next to check",
  addRound: "Add a missed round",
  flipTime: "When was the card flipped? (seconds)",
  pickCard: "Which two objects are on the card?",
  pickOrNot: "Pick two objects, or none if you cannot tell.",
  pickTwo: "Pick two objects.",
  asksFor: (card, answer) => sentence(`${text.card(card)}: the answer is the ${text.figures[answer]}`),
  save: "Save",
  cancel: "Cancel",

  statistics: "Statistics",
  csv: "Download CSV",
  scoreOverTime: "Score after each round",
  standing: (player, round, score) => `${player}, round ${round}: ${cards(score)}`,
  columns: { name: "Player", wins: "Wins", faults: "Faults", direct: "Direct", exclusion: "Exclusion" },
  best: (seconds, count) => `best ${seconds.toFixed(2)} of ${count}`,
  none: "–",
  timesNote: "Median time from the flip to a right answer. Rounds to check are scored but not timed.",
};

/** A time as 1:23.4, with that many decimals. */
export function clock(seconds, decimals = 1) {
  const rounded = Number(seconds.toFixed(decimals));
  return `${Math.floor(rounded / 60)}:${(rounded % 60).toFixed(decimals).padStart(decimals + 3, "0")}`;
}

export const sentence = (clause) => `${clause[0].toUpperCase()}${clause.slice(1)}${clause.endsWith(".") ? "" : "."}`;
