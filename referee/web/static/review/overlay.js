// Draws what the camera saw over the video: figures, named hands, the card and each grab.

import { ROUNDING_S } from "../common/api.js";
import { playerColour, svg } from "../common/dom.js";
import { say } from "../common/i18n.js";
import { attemptText } from "../game/rulings.js";

const MAX_GAP_S = 0.3; // Hands are interpolated between views that are at most this far apart.
const STALE_S = 1; // While the table is in view, the record has a view more often than this.
const GRAB_SHOWN_S = 1; // Long enough to read.
const FIGURE_MM = 32; // The radius of a ring that clears the largest figure.
const ZOOM_MM = 320; // The width of the ring of figures, with the hands that reach in.
const [LETTER_PX, LINE_PX] = [8, 13]; // Approximate text size, used to keep labels inside the picture.

const latest = (marks, time) => marks.findLastIndex((mark) => mark.at <= time + ROUNDING_S);
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export class Overlay {
  /** `marks` is the server's { views, cards, grabs }. */
  constructor(marks, video) {
    Object.assign(this, { marks, video });
  }

  get empty() {
    return Object.values(this.marks).every((marks) => !marks.length);
  }

  /** The centre and the width in pixels of the action at about that time, or of the middle of the picture. */
  action(time) {
    const view = this.marks.views[Math.max(latest(this.marks.views, time), 0)];
    const places = Object.values(view?.figures ?? {});
    const { width, height } = this.video;
    if (!places.length) return { centre: [width / 2, height / 2], size: Math.min(width, height) / 2 };
    const middle = (axis) => places.reduce((sum, place) => sum + place[axis], 0) / places.length;
    return { centre: [middle(0), middle(1)], size: ZOOM_MM * view.px_per_mm };
  }

  /** SVG elements in the picture's pixels. `unit` is the number of those per screen pixel. */
  draw(time, game, unit) {
    const { players } = game.state;
    const index = latest(this.marks.views, time);
    const view = time - this.marks.views[index]?.at < STALE_S ? this.marks.views[index] : null;
    const radius = view ? FIGURE_MM * view.px_per_mm : 24 * unit;
    const round = game.roundAt(time);
    const open = round?.number && time <= (round.closed_at ?? Infinity) + ROUNDING_S;
    const read = open && this.marks.cards.find((card) => Math.abs(card.at - round.revealed_at) <= ROUNDING_S);
    const corners = (view?.card.length ? view.card : read?.corners) ?? [];
    const grabs = this.marks.grabs.filter(({ at }) => at <= time + ROUNDING_S && time < at + GRAB_SHOWN_S);

    const label = ([x, y], words, colour, rise) => {
      const half = Math.min(words.length * LETTER_PX * unit, this.video.width) / 2;
      const inside = [Math.min(Math.max(x, half), this.video.width - half), Math.max(y, (rise + LINE_PX) * unit)];
      return svg("text", { transform: `translate(${inside}) scale(${unit})`, y: -rise, "--colour": colour }, words);
    };
    const ring = ([cx, cy], r, kind, colour) => svg("circle", { cx, cy, r, class: kind, "--colour": colour });
    const figures = Object.entries(view?.figures ?? {}).filter(([name]) => !grabs.some((g) => g.figure === name));
    return [
      corners.length > 0 && svg("polygon", { points: corners.join(" "), class: "card" }),
      figures.map(([name, place]) =>
        open && name === round.answer
          ? [ring(place, radius, "answer", "white"), label([place[0], place[1] + radius], say("answer"), "white", -16)]
          : ring(place, radius, "figure", "white"),
      ),
      grabs.map(({ player, figure, place }) => [
        ring(place, radius, "grab", playerColour(players, player)),
        label(
          [place[0], place[1] + radius],
          attemptText({ player, action: "grab", figure }),
          playerColour(players, player),
          -16,
        ),
      ]),
      (view ? this.#hands(index, time) : []).map(({ player, place }) => [
        ring(place, 5 * unit, "hand", playerColour(players, player)),
        label(place, player, playerColour(players, player), 11),
      ]),
    ];
  }

  /** Hands are drawn in the frame where they were seen, and between two close sightings. Nothing is extrapolated. */
  #hands(index, time) {
    const [before, after] = this.marks.views.slice(index, index + 2);
    if (time - before.at <= ROUNDING_S) return before.hands;
    if (!after || after.at - before.at > MAX_GAP_S) return [];
    const fraction = (time - before.at) / (after.at - before.at);
    return before.hands.flatMap(({ player, place }) => {
      const own = after.hands.filter((hand) => hand.player === player).map((hand) => hand.place);
      const [next] = own.sort((a, b) => distance(a, place) - distance(b, place));
      return next ? { player, place: place.map((value, axis) => value + fraction * (next[axis] - value)) } : [];
    });
  }
}
