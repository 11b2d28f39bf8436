// Turns results.json into Markdown: the tables of docs/performance.md, and a verdict on each target.
import { betterDecimation, controlledRuns, MIN_PSNRS, PERCENTS, RUN, runOf } from './results.js';

const fixed = (value, digits) => (Number.isFinite(value) ? value.toFixed(digits) : '');
const megabytes = (run) => fixed(run?.bytes / 1e6, 2);
const decibels = (value) => fixed(value, 1);
const signed = (value) => (value > 0 ? '+' : '') + decibels(value);
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** The first column is text, and the others are aligned to the right. */
function table(heads, rows) {
  const widths = heads.map((_, column) => Math.max(3, ...[heads, ...rows].map((row) => `${row[column]}`.length)));
  const pad = (cell, column) => (column === 0 ? `${cell}`.padEnd(widths[0]) : `${cell}`.padStart(widths[column]));
  const rule = widths.map((width, column) => '-'.repeat(width - 1) + (column === 0 ? '-' : ':'));
  return [heads, rule, ...rows].map((row) => `| ${row.map(pad).join(' | ')} |`).join('\n');
}

/** Figures that are missing are NaN, so that no target is met by a run that failed. */
function figuresOf([name, { runs, count, isHeldOut }]) {
  const controlled = controlledRuns(runs);
  const [full, plain] = [runOf(runs, RUN.full), runOf(runs, RUN.plain)];
  const atPeersBytes = PERCENTS.map((percent) => {
    const [peer, ours] = [betterDecimation(runs, percent), runOf(runs, RUN.maxBytes(percent))];
    const [far, close] = ['far', 'close'].map((kind) => ours?.[kind] - peer?.[kind]);
    return { percent, peer, ours, far, close, share: ours?.bytes / ours?.maxBytes };
  });
  const atPsnrs = MIN_PSNRS.map((psnr) => runOf(runs, RUN.minPsnr(psnr)));
  const simplifySeconds = runOf(runs, RUN.simplified)?.seconds;
  const slowest = controlled.length > 0 ? Math.max(...controlled.map(({ seconds }) => seconds)) : Number.NaN;
  return {
    title: isHeldOut ? `${name} (held out)` : name,
    isHeldOut,
    full,
    plain,
    atPeersBytes,
    atPsnrs,
    shareAt40: runOf(runs, RUN.minPsnr(40))?.bytes / full?.bytes,
    lostSplats: count - plain?.count,
    meanSeconds: mean(controlled.map(({ seconds }) => seconds)),
    slowest,
    simplifySeconds,
  };
}

const sameBytesTable = (scenes) =>
  table(
    [
      'Scene',
      'Peer keeps',
      'Its MB',
      'Our MB',
      'Its far dB',
      'Our far dB',
      'Its close dB',
      'Our close dB',
      'Close gain',
    ],
    scenes.flatMap(({ title, atPeersBytes }) =>
      atPeersBytes.map(({ percent, peer, ours, close }, index) => [
        index === 0 ? title : '',
        `${percent}%`,
        ...[peer, ours].map(megabytes),
        ...[peer?.far, ours?.far, peer?.close, ours?.close].map(decibels),
        signed(close),
      ]),
    ),
  );

const qualityTable = (scenes) =>
  table(
    ['Scene', ...MIN_PSNRS.flatMap((psnr) => [`${psnr}: MB`, 'Close dB']), "40: share of the peer's full SOG"],
    scenes.map(({ title, atPsnrs, shareAt40 }) => [
      title,
      ...atPsnrs.flatMap((run) => [megabytes(run), decibels(run?.close)]),
      fixed(shareAt40, 2),
    ]),
  );

const plainTable = (scenes) =>
  table(
    ['Scene', 'Its MB', 'Our MB', 'Its far dB', 'Our far dB', 'Its close dB', 'Our close dB'],
    scenes.map(({ title, full, plain }) => [
      title,
      ...[full, plain].map(megabytes),
      ...[full?.far, plain?.far, full?.close, plain?.close].map(decibels),
    ]),
  );

const timeTable = (scenes) =>
  table(
    ['Scene', 'Plain `convert`', 'With a target, mean', 'With a target, slowest', '`--simplify 50% --quality best`'],
    scenes.map(({ title, plain, meanSeconds, slowest, simplifySeconds }) => [
      title,
      ...[plain?.seconds, meanSeconds, slowest, simplifySeconds].map((seconds) => fixed(seconds, 1)),
    ]),
  );

/** Each target is its words, the figure that it is judged by, and whether that figure meets it. */
function targetsOf(scenes) {
  const pairs = scenes.flatMap(({ atPeersBytes }) => atPeersBytes);
  const shares = pairs.map(({ share }) => 100 * share);
  const margins = scenes.flatMap(({ atPsnrs }) => atPsnrs.map((run) => run?.close - run?.minPsnr));
  const plainGains = scenes.flatMap(({ full, plain }) => [plain?.far - full?.far, plain?.close - full?.close]);
  const atLeast = (words, value, min) => [`${words}: at least ${min}`, value, value >= min];
  const atMost = (words, value, max, shown = max) => [`${words}: at most ${shown}`, value, value <= max];
  return [
    atLeast('Smallest gain in close views, dB', Math.min(...pairs.map(({ close }) => close)), 4),
    atLeast('Mean gain in close views, dB', mean(pairs.map(({ close }) => close)), 6),
    atLeast('Smallest gain in far views, dB', Math.min(...pairs.map(({ far }) => far)), 0),
    atMost('Largest file, % of `maxBytes`', Math.max(...shares), 100),
    atLeast('Smallest file, % of `maxBytes`', Math.min(...shares), 97),
    atLeast('Lowest close dB, less `minPsnr`', Math.min(...margins), -1),
    atMost(
      "`minPsnr: 40` over the peer's full SOG, geometric mean",
      Math.exp(mean(scenes.map(({ shareAt40 }) => Math.log(shareAt40)))),
      1 / 3,
      'a third',
    ),
    atMost('Slowest time over that of `best`', Math.max(...scenes.map((one) => one.slowest / one.simplifySeconds)), 2),
    atMost('Plain `convert`, splats lost', Math.max(...scenes.map(({ lostSplats }) => lostSplats)), 0),
    atMost(
      "Plain `convert`, largest bytes over the peer's",
      Math.max(...scenes.map(({ full, plain }) => plain?.bytes / full?.bytes)),
      1,
    ),
    atLeast('Plain `convert`, smallest gain in dB', Math.min(...plainGains), 0),
  ];
}

function targetTable(scenes) {
  const groups = [scenes.filter(({ isHeldOut }) => !isHeldOut), scenes.filter(({ isHeldOut }) => isHeldOut)];
  const [tuned, heldOut] = groups.map(targetsOf);
  const cell = ([, value, isMet], group) =>
    group.length > 0 && Number.isFinite(value)
      ? `${Number(value.toFixed(2))}, ${isMet ? 'met' : 'MISSED'}`
      : 'not measured';
  return table(
    ['Target', 'Scenes', 'Held-out scenes'],
    tuned.map((target, row) => [target[0], cell(target, groups[0]), cell(heldOut[row], groups[1])]),
  );
}

export function reportOf({ machine, scenes }) {
  const figures = Object.entries(scenes).map(figuresOf);
  const failures = Object.entries(scenes).flatMap(([scene, { runs }]) =>
    Object.entries(runs).flatMap(([name, { error }]) => (error ? `- ${scene}, ${name}: ${error}` : [])),
  );
  const parts = [
    `Measured on ${machine}.`,
    "### At the bytes of splat-transform's decimated SOG",
    sameBytesTable(figures),
    '### With `minPsnr`',
    qualityTable(figures),
    "### A plain `convert`, beside splat-transform's default",
    plainTable(figures),
    '### Processor seconds',
    timeTable(figures),
    '### Targets',
    targetTable(figures),
    ...(failures.length > 0 ? ['### Runs that failed', failures.join('\n')] : []),
  ];
  return `${parts.join('\n\n')}\n`;
}
