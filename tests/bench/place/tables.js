// Prints what the visits to a place measured. `results` has a list for each view, with an item for each side.
import { leanestPeer, report, verdict } from '../measure.js';

const decibels = (error) => -10 * Math.log10(error);
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const sideName = ({ name, budget }) => `${name}, ${budget.toLocaleString('en')}`;

/** For each side, a function that gives the mean of a figure over the views. */
const meansOf = (results) => results[0].map((_, side) => (figure) => mean(results.map((view) => figure(view[side]))));

function printTable(title, rows) {
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)];
  const widths = lines[0].map((_, column) => Math.max(...lines.map((cells) => cells[column].length)));
  console.log(`\n${title}`);
  for (const cells of lines)
    console.log(`  ${cells.map((cell, i) => cell[i === 0 ? 'padEnd' : 'padStart'](widths[i])).join('  ')}`);
}

/** Ours at a budget of 500,000 and of 2,000,000: the least dB, and the most MB fetched and on the GPU. */
const TARGETS = [
  { decibels: 28, fetched: 10, onGpu: 45, requests: 200 },
  { decibels: 36, fetched: 35, onGpu: 160 },
];
/** How much faster our frame at 500,000 is to be than PlayCanvas's at 2,000,000, where it reaches 28 dB. */
const FRAME_TARGET = 1.4;

/** The last item of each view's results is our site at the first budget, on a host that ignores `Range`. */
export function reportFinal(title, sides, results, hasTargets) {
  const means = meansOf(results);
  const rows = sides.map((side, i) => {
    const frame = (state) => ({
      decibels: decibels(means[i]((result) => result[state].error)),
      ms: means[i]((result) => result[state].ms),
      splats: means[i]((result) => result[state].splats),
      fragments: means[i]((result) => result[state].fragments),
    });
    const [fetched, onGpu, peak] = ['bytes', 'gpuBytes', 'peakGpuBytes'].map((key) => means[i]((r) => r[key]) / 1e6);
    const requests = means[i]((result) => result.requests);
    return { ...side, fetched, requests, onGpu, peak, ...frame('still'), moving: frame('moving') };
  });
  printTable(
    `${title}, once final`,
    rows.map((row) => ({
      'Side and budget': sideName(row),
      dB: row.decibels.toFixed(1),
      'MB fetched': row.fetched.toFixed(1),
      Requests: row.requests.toFixed(0),
      'MB on the GPU': row.onGpu.toFixed(1),
      'At its peak': row.peak.toFixed(1),
      'Splats drawn': Math.round(row.splats).toLocaleString('en'),
      'ms a frame': row.ms.toFixed(1),
      'M fragments': (row.fragments / 1e6).toFixed(1),
      'Moving: ms': row.moving.ms.toFixed(1),
      'its M fragments': (row.moving.fragments / 1e6).toFixed(1),
      'its dB': row.moving.decibels.toFixed(1),
    })),
  );

  const named = (name) => rows.filter((row) => row.name === name);
  const [site, own, playCanvas, superSplat] = ['site', 'own levels', 'PlayCanvas', 'SuperSplat'].map(named);
  for (const [i, ours] of site.entries()) {
    const target = hasTargets ? TARGETS[i] : {};
    const row = (key) => ({
      splatpack: ours[key],
      'splatpack on its own levels': own[i][key],
      PlayCanvas: playCanvas[i][key],
      SuperSplat: superSplat[i][key],
    });
    const work = `${title} at ${ours.budget.toLocaleString('en')}`;
    report(`${work}: fetched`, row('fetched'), { unit: 'MB', against: 'PlayCanvas', max: target.fetched });
    report(`${work}: on the GPU`, row('onGpu'), { unit: 'MB', against: 'PlayCanvas', max: target.onGpu });
    if (!hasTargets) continue;
    const verdicts = [verdict(`${target.decibels} dB`, ours.decibels >= target.decibels)];
    if (target.requests) verdicts.push(verdict(`${target.requests} requests`, ours.requests <= target.requests));
    console.log(`  The site: ${verdicts.join(' ')}`);
    const [us, them] = [own[i], playCanvas[i]];
    const level = Object.entries({ bytes: 'fetched', 'GPU memory': 'onGpu', time: 'ms' }).map(([word, key]) =>
      verdict(`PlayCanvas's ${word}`, us[key] <= them[key]),
    );
    console.log(`  Its own levels: ${verdict("PlayCanvas's dB", us.decibels >= them.decibels)} ${level.join(' ')}`);
  }
  for (const [state, of] of Object.entries({ still: (row) => row.ms, moving: (row) => row.moving.ms })) {
    const times = { splatpack: of(site[0]), PlayCanvas: of(playCanvas[1]), SuperSplat: of(superSplat[1]) };
    const target = hasTargets ? FRAME_TARGET : undefined;
    report(`${title}: a ${state} frame at 500,000, and theirs at 2,000,000`, times, { against: 'PlayCanvas', target });
  }
  const withoutRanges = means.at(-1)(({ bytes }) => bytes / 1e6);
  const max = Number((2 * site[0].fetched).toFixed(1));
  report(
    `${title} at 500,000: fetched from a host that ignores Range`,
    { splatpack: withoutRanges },
    { unit: 'MB', max },
  );
}

/** The picture after the camera has jumped, with nothing more fetched. */
export function reportJump(title, sides, results) {
  const means = meansOf(results);
  printTable(
    title,
    sides.map((side, i) => ({
      'Side and budget': sideName(side),
      dB: decibels(means[i](({ jumped }) => jumped.error)).toFixed(1),
      // SuperSplat's canvas is opaque, so its holes cannot be told from its splats.
      'Holes in the worst view, %':
        side.engine === 'supersplat' ? '' : (100 * Math.max(...results.map((view) => view[i].jumped.holes))).toFixed(2),
    })),
  );
}

const GOAL_DECIBELS = 25;

/** The first time at which the mean error over the views reaches the goal. A view that shows nothing yet holds it back. */
function secondsToGoal(loads) {
  const errorAt = (time) => (samples) => samples.findLast(({ seconds }) => seconds <= time)?.error ?? 1;
  const times = loads.flatMap((samples) => samples.map(({ seconds }) => seconds)).sort((a, b) => a - b);
  const last = decibels(mean(loads.map(errorAt(Number.POSITIVE_INFINITY))));
  const time = times.find((time) => decibels(mean(loads.map(errorAt(time)))) >= GOAL_DECIBELS);
  return time ?? `ends at ${last.toFixed(1)} dB`;
}

export function reportLoading(title, sides, results, hasTargets) {
  const row = (figure) =>
    Object.fromEntries(
      sides.map(({ name, isSite }, i) => [isSite ? 'splatpack' : name, figure(results.map((view) => view[i]))]),
    );
  const first = (figure) => (loads) =>
    loads.some((samples) => samples.length === 0)
      ? 'no picture in time'
      : mean(loads.map(([sample]) => figure(sample)));
  const print = (work, values, options) =>
    report(`${title} on a slow line: ${work}`, values, { against: leanestPeer(values), ...options });
  console.log();
  const kilobytes = row(first(({ bytes }) => bytes / 1000));
  print('sent by the first picture', kilobytes, { unit: 'KB', max: hasTargets ? 400 : undefined });
  print('the first picture', row(first(({ seconds }) => seconds)), { unit: 's' });
  print(`${GOAL_DECIBELS} dB`, row(secondsToGoal), { unit: 's', target: hasTargets ? 2 : undefined });
}
