// Draws every row that the benchmarks' last runs have saved, won or lost, as bars in two columns.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { benchPath, formatValue } from './measure.js';
import { COLORS, svgFile, text } from './svg.js';

/** What a user of a page feels comes first. The other benchmarks follow by name. */
const LEADING = ['page', 'frame', 'modifier', 'placements', 'morphs', 'size'];

const [MARGIN, COLUMN, GUTTER, LONGEST_BAR] = [16, 440, 28, 170];
const [LINE, BAR] = [13, 10];
/** Characters of small print that fit a column. */
const LINE_LENGTH = 84;

function readSections() {
  mkdirSync(benchPath('rows'), { recursive: true });
  const names = readdirSync(benchPath('rows')).map((file) => basename(file, '.json'));
  const ordered = new Set([...LEADING.filter((name) => names.includes(name)), ...names.sort()]);
  return [...ordered].flatMap((name) => JSON.parse(readFileSync(benchPath(`rows/${name}.json`), 'utf8')));
}

const wrap = (words) => words.match(new RegExp(`\\S.{0,${LINE_LENGTH - 1}}(?=\\s|$)`, 'g')) ?? [];

/** A column that is filled from the top. */
class Column {
  shapes = [];
  y = MARGIN;

  addSection({ title, conditions, rows }) {
    this.y += 14;
    this.shapes.push(text(0, this.y, title, 'font-size="14" font-weight="bold"'));
    this.y += 2;
    for (const line of wrap(conditions)) {
      this.y += LINE - 1;
      this.shapes.push(text(0, this.y, line, 'font-size="9.5" fill="#5a6275"'));
    }
    for (const row of rows) this.#addRow(row);
    this.y += 22;
  }

  #addRow({ work, values, unit, against }) {
    this.y += LINE + 6;
    this.shapes.push(text(0, this.y, work, 'font-size="11" font-weight="bold"'));
    const ratio = values[against] / values.splatpack;
    if (Number.isFinite(ratio)) {
      const style = `text-anchor="end" font-weight="bold" fill="${ratio >= 1 ? COLORS.won : COLORS.lost}"`;
      this.shapes.push(text(COLUMN, this.y, `${ratio.toFixed(ratio < 10 ? 2 : 1)}×`, style));
    }
    this.y += 1;
    const largest = Math.max(...Object.values(values).filter(Number.isFinite));
    for (const [name, value] of Object.entries(values)) {
      const label = `${formatValue(value, unit)} · ${name}`;
      this.#addBar(name, value > 0 ? (LONGEST_BAR * value) / largest : 0, name === against ? `${label} ◂` : label);
    }
  }

  #addBar(name, length, label) {
    this.y += LINE;
    const fill = name === 'splatpack' ? COLORS.ours : name.startsWith('splatpack') ? COLORS.oursOtherwise : COLORS.peer;
    this.shapes.push(
      `<rect y="${this.y - BAR + 1}" width="${length.toFixed(1)}" height="${BAR}" rx="2" fill="${fill}"/>`,
      text(length > 0 ? Math.round(length + 5) : 0, this.y, label),
    );
  }
}

const LEGEND = 'Shorter bars are better. A ratio is the figure marked ◂ over ours: under 1×, we lose.';
const columns = [new Column(), new Column()];
for (const section of readSections()) (columns[0].y <= columns[1].y ? columns[0] : columns[1]).addSection(section);

const width = 2 * MARGIN + 2 * COLUMN + GUTTER;
const height = Math.max(...columns.map(({ y }) => y)) + 2 * LINE;
const drawColumn = ({ shapes }, index) =>
  `<g transform="translate(${MARGIN + index * (COLUMN + GUTTER)} ${LINE + 6})">\n${shapes.join('\n')}\n</g>`;
const shapes = [text(MARGIN, MARGIN + 4, LEGEND, 'font-size="11"'), ...columns.map(drawColumn)];
const svg = svgFile('The time and bytes that splatpack and its peers take', width, height, shapes);
writeFileSync(benchPath('chart.svg'), svg);
console.log(`The chart is in ${benchPath('chart.svg')}`);
