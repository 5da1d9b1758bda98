// Plots over time: a line for each series, or their stacked bars. A series has a `name`, a `colour` and `values`.

import { svg } from "../common/dom.js";
import { amount } from "../common/i18n.js";

const [HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [220, 36, 8, 10, 24];
const MAX_TICKS = 5;
const LABEL_PX = 110; // A date needs this much room.
const LINE_OFFSET_PX = 1.6; // Offset between lines, so that equal values do not hide each other.

/** Round numbers from 0 to at least `max`, at least `minStep` apart. */
function ticks(max, minStep) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(max / MAX_TICKS, minStep)));
  const step = [1, 2, 5, 10].map((times) => times * unit).find((step) => max / step <= MAX_TICKS);
  return Array.from({ length: Math.max(Math.ceil(max / step), 1) + 1 }, (_, index) => index * step);
}

function axes({ title, labels, width, minStep = 1 }, max, marks) {
  const levels = ticks(max, minStep);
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
      svg("text", { x: LEFT - 8, y: y(level) + 4, "text-anchor": "end" }, amount(level)),
    ]),
    labels.map(label),
    marks(x, y, slot),
  );
}

const tooltip = (plot, name, index, value) => svg("title", {}, `${name}, ${plot.labels[index]}: ${amount(value)}`);

/** Null values are skipped. */
export function linePlot(plot, series) {
  const line =
    (x, y) =>
    ({ name, colour, values }, order) => {
      const shift = (order - (series.length - 1) / 2) * LINE_OFFSET_PX;
      const known = [...values.entries()].filter(([, value]) => value !== null);
      return svg(
        "g",
        { "--colour": colour },
        svg("polyline", { points: known.map(([index, value]) => [x(index), y(value) + shift]).join(" ") }),
        known.map(([index, value]) =>
          svg("circle", { cx: x(index), cy: y(value) + shift, r: 3 }, tooltip(plot, name, index, value)),
        ),
      );
    };
  return axes(plot, Math.max(0, ...series.flatMap(({ values }) => values)), (x, y) => series.map(line(x, y)));
}

export function stackedBars(plot, series) {
  const below = (order, index) => series.slice(0, order).reduce((sum, { values }) => sum + values[index], 0);
  const max = Math.max(...plot.labels.map((_, index) => below(series.length, index)));
  return axes(plot, max, (x, y, slot) => {
    const width = Math.min(slot * 0.7, 44);
    const bar =
      ({ name, colour }, order) =>
      (value, index) => {
        const box = { x: x(index) - width / 2, y: y(below(order + 1, index)), width, height: y(0) - y(value) };
        return value > 0 && svg("rect", { ...box, "--colour": colour }, tooltip(plot, name, index, value));
      };
    return series.map((one, order) => one.values.map(bar(one, order)));
  });
}
