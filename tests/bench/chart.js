// Draws the rows that benchmarks have saved, those with a target, as bars beside their peers'.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { benchPath } from './measure.js';

const [WIDTH, LABELS, BAR, ROW] = [820, 300, 330, 44];

const rows = readdirSync(benchPath(''))
  .filter((name) => name.endsWith('.row.json'))
  .map((name) => JSON.parse(readFileSync(benchPath(name), 'utf8')))
  .filter(({ target }) => target)
  .map((row) => ({ ...row, ours: row.times.splatpack, theirs: row.times[row.against] }))
  .sort((a, b) => b.theirs / b.ours - a.theirs / a.ours);

const duration = (ms) => (ms < 1000 ? `${ms.toPrecision(ms < 10 ? 2 : 3)} ms` : `${(ms / 1000).toFixed(1)} s`);

function drawRow({ work, against, ours, theirs }, index) {
  const top = 14 + index * ROW;
  const bar = (y, ms, fill, label) => {
    const length = ((BAR * ms) / Math.max(ours, theirs)).toFixed(1);
    return `<rect x="${LABELS}" y="${y}" width="${length}" height="14" rx="2" fill="${fill}"/><text x="${LABELS + Number(length) + 6}" y="${y + 11}">${label}</text>`;
  };
  return [
    `<text x="${LABELS - 10}" y="${top + 19}" text-anchor="end">${work}</text>`,
    bar(top, ours, '#e0457f', `splatpack ${duration(ours)}, ${(theirs / ours).toFixed(1)}×`),
    bar(top + 16, theirs, '#aab2c5', `${against} ${duration(theirs)}`),
  ].join('');
}

const height = 18 + rows.length * ROW;
const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="12" fill="#1c2030">
<title>Time taken by splatpack and by a peer; shorter is faster</title>
<rect width="100%" height="100%" fill="#fff"/>
${rows.map(drawRow).join('\n')}
</svg>
`;
writeFileSync(benchPath('chart.svg'), svg);
console.log(`The chart is in ${benchPath('chart.svg')}`);
