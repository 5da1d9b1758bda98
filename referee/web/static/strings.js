// Everything that the pages say: the catalogue in the chosen language, and the words that only the review page has.

import { catalogue } from "./catalogue.js";

export { sentence } from "./catalogue.js";

const reviewWords = {
  title: (name) => `${name} · referee`,
  provisional: (count) => `${count} to check`,
  settled: "All decided",
  noVideo: "No pictures. The rounds can still be corrected.",
  position: "Position in the video",
  play: "Play",
  speed: "Speed",
  rates: { 0.1: "0.1×", 0.25: "¼×", 0.5: "½×", 1: "1×" },
  overlays: "Overlays",
  zoom: "Zoom",
  sound: "Sound",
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
  noRounds: "This record has no rounds yet.",
  copyLink: "Copy link",
  copied: "The link to this round is copied.",
  noSuchRound: "The link names no round of this game.",
  answer: "Answer",
  report: "Save a report of this call",
  reportHolds:
    "A ZIP file with these seconds of video, without sound, the players' names, the correction, any table " +
    "profile and the software's versions. Nothing is sent.",
  packing: "Packing the report…",
  nextToCheck: "Next to check",
};

export const text = { ...reviewWords, ...catalogue("en") };

export function setLanguage(language) {
  Object.assign(text, catalogue(language));
  document.documentElement.lang = language;
}

/** A time as 1:23.4, with that many decimals. */
export function clock(seconds, decimals = 1) {
  const rounded = Number(seconds.toFixed(decimals));
  return `${Math.floor(rounded / 60)}:${(rounded % 60).toFixed(decimals).padStart(decimals + 3, "0")}`;
}

/** How long after the round's flip a time is. If the flip was not seen, that is unknown, and it is the video's time. */
export const sinceFlip = (at, { revealed_at, flip_seen = true }) =>
  flip_seen ? text.after(Math.max(at - revealed_at, 0)) : clock(at, 2);
