// Draws results.json as an SVG with one panel for each scene: bytes on a logarithmic axis, against dB in close views.
import { COLORS, svgFile, text } from '../svg.js';
import { betterDecimation, controlledRuns, PEER, PERCENTS, RUN, runOf } from './results.js';

const [COLUMNS, WIDTH, HEIGHT, LEGEND_HEIGHT] = [4, 236, 200, 48];
/** The plotted area within a panel. */
const [LEFT, RIGHT, TOP, BOTTOM] = [40, WIDTH - 12, 24, HEIGHT - 30];
const MEGABYTE_TICKS = [1e-3, 0.01, 0.1, 1, 10, 100].flatMap((power) => [power, 2 * power, 5 * power]);

/** A linear map from one range to another, rounded to tenths of a pixel. */
const scale = (min, max, from, to) => (value) =>
  Math.round(10 * (from + ((to - from) * (value - min)) / (max - min))) / 10;

const gridLine = (x1, y1, x2, y2) => `<path d="M${x1} ${y1}L${x2} ${y2}" stroke="#e3e6ee"/>`;

/** A hollow dot is a file that holds every splat. */
const dot = (x, y, color, isHollow) =>
  `<circle cx="${x}" cy="${y}" r="3" fill="${isHollow ? '#fff' : color}" stroke="${color}" stroke-width="1.5"/>`;

function panelOf([name, { runs, isHeldOut }]) {
  const sides = [
    { color: COLORS.peer, whole: runOf(runs, RUN.full), others: PERCENTS.map((p) => betterDecimation(runs, p)) },
    { color: COLORS.ours, whole: runOf(runs, RUN.plain), others: controlledRuns(runs) },
  ].map((side) => ({
    ...side,
    points: [side.whole, ...side.others].filter(Boolean).sort((a, b) => a.bytes - b.bytes),
  }));
  const shapes = [text(LEFT, 14, isHeldOut ? `${name} (held out)` : name, 'font-size="12" font-weight="bold"')];
  const all = sides.flatMap(({ points }) => points);
  if (all.length === 0) return shapes;

  const logs = all.map(({ bytes }) => Math.log10(bytes));
  const toX = scale(Math.min(...logs) - 0.15, Math.max(...logs) + 0.15, LEFT, RIGHT);
  const xOf = (bytes) => toX(Math.log10(bytes));
  const low = 5 * Math.floor(Math.min(...all.map(({ close }) => close)) / 5);
  const high = 5 * Math.floor(Math.max(...all.map(({ close }) => close)) / 5) + 5;
  const yOf = scale(low, high, BOTTOM, TOP);
  for (let psnr = low; psnr <= high; psnr += 5) {
    shapes.push(
      gridLine(LEFT, yOf(psnr), RIGHT, yOf(psnr)),
      text(LEFT - 5, yOf(psnr) + 3, `${psnr}`, 'text-anchor="end"'),
    );
  }
  for (const tick of MEGABYTE_TICKS) {
    const x = xOf(1e6 * tick);
    if (x >= LEFT && x <= RIGHT)
      shapes.push(gridLine(x, TOP, x, BOTTOM), text(x, BOTTOM + 13, `${tick}`, 'text-anchor="middle"'));
  }
  for (const { color, whole, points } of sides) {
    const corners = points.map(({ bytes, close }) => `${xOf(bytes)},${yOf(close)}`).join(' ');
    shapes.push(`<polyline points="${corners}" fill="none" stroke="${color}" stroke-width="1.5"/>`);
    shapes.push(...points.map((run) => dot(xOf(run.bytes), yOf(run.close), color, run === whole)));
  }
  return shapes;
}

export function chartOf({ scenes }) {
  const panels = Object.entries(scenes).map((scene, index) => {
    const [x, y] = [WIDTH * (index % COLUMNS), LEGEND_HEIGHT + HEIGHT * Math.floor(index / COLUMNS)];
    return `<g transform="translate(${x} ${y})">\n${panelOf(scene).join('\n')}\n</g>`;
  });
  const height = LEGEND_HEIGHT + HEIGHT * Math.ceil(panels.length / COLUMNS);
  const legend = [
    text(
      LEFT,
      18,
      'SOG files: size in MB (across) against PSNR in close views in dB (up). Higher and further left is better.',
      'font-size="12"',
    ),
    dot(LEFT + 3, 33, COLORS.ours),
    text(LEFT + 12, 37, 'splatpack with maxBytes or minPsnr'),
    dot(LEFT + 223, 33, COLORS.peer),
    text(LEFT + 232, 37, `${PEER}, decimated to 25% and 50%`),
    dot(LEFT + 473, 33, COLORS.peer, true),
    text(LEFT + 482, 37, "Each side's default, with every splat"),
  ];
  const title = `The bytes and picture quality of SOG files from splatpack and ${PEER}`;
  return svgFile(title, COLUMNS * WIDTH, height, [...legend, ...panels]);
}
