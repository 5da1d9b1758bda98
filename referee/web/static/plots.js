// Plots over time: a line for each series, or their stacked bars. A series has a `name`, a `colour` and `values`.

import { svg } from "./dom.js";
import { text } from "./strings.js";

const [HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [220, 36, 8, 10, 24];
const MOST_TICKS = 5;
const LABEL_PX = 110; // A date needs this much room.
const APART_PX = 1.6; // Lines are set apart by this much, so that equal values do not hide each other.

/** Round numbers from 0 to at least `most`, `least` or more apart. */
function ticks(most, least) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most / MOST_TICKS, least)));
  const step = [1, 2, 5, 10].map((times) => times * unit).find((step) => most / step <= MOST_TICKS);
  return Array.from({ length: Math.max(Math.ceil(most / step), 1) + 1 }, (_, index) => index * step);
}

function frame({ title, labels, width, least = 1 }, most, marks) {
  const levels = ticks(most, least);
  const slot = (width - LEFT - RIGHT) / labels.length;
  const x = (index) => LEFT + slot * (index + 0.5);
  const y = (value) => HEIGHT - BOTTOM - ((HEIGHT - TOP - BOTTOM) * value) / levels.at(-1);
  const every = Math.ceil(LABEL_PX / slot);
  const label = (words, index) => {
    const middle = Math.min(Math.max(x(index), LABEL_PX / 2), width - LABEL_PX / 2 + RIGHT);
    const clear = (labels.length - 1 - index) % every === 0;
    return clear && svg("text", { x: middle, y: HEIGHT - 6, "text-anchor": "middle" }, words);
  };
  return svg(
    "svg",
    { class: "plot", viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": title },
    levels.map((level) => [
      svg("line", { x1: LEFT, x2: width - RIGHT, y1: y(level), y2: y(level) }),
      svg("text", { x: LEFT - 8, y: y(level) + 4, "text-anchor": "end" }, text.amount(level)),
    ]),
    labels.map(label),
    marks(x, y, slot),
  );
}

const tip = (plot, name, index, value) => svg("title", {}, `${name}, ${plot.labels[index]}: ${text.amount(value)}`);

/** A value that is null is passed over. */
export function lines(plot, series) {
  const line = (x, y) => ({ name, colour, values }, order) => {
    const shift = (order - (series.length - 1) / 2) * APART_PX;
    const known = [...values.entries()].filter(([, value]) => value !== null);
    return svg(
      "g",
      { "--colour": colour },
      svg("polyline", { points: known.map(([index, value]) => [x(index), y(value) + shift]).join(" ") }),
      known.map(([index, value]) =>
        svg("circle", { cx: x(index), cy: y(value) + shift, r: 3 }, tip(plot, name, index, value)),
      ),
    );
  }; // prettier-ignore
  return frame(plot, Math.max(0, ...series.flatMap(({ values }) => values)), (x, y) => series.map(line(x, y)));
}

export function stacks(plot, series) {
  const below = (order, index) => series.slice(0, order).reduce((sum, { values }) => sum + values[index], 0);
  const most = Math.max(...plot.labels.map((_, index) => below(series.length, index)));
  return frame(plot, most, (x, y, slot) => {
    const width = Math.min(slot * 0.7, 44);
    const bar = ({ name, colour }, order) => (value, index) => {
      const box = { x: x(index) - width / 2, y: y(below(order + 1, index)), width, height: y(0) - y(value) };
      return value > 0 && svg("rect", { ...box, "--colour": colour }, tip(plot, name, index, value));
    }; // prettier-ignore
    return series.map((one, order) => one.values.map(bar(one, order)));
  });
}
