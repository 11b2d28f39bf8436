import { type Box, type Point, transformBox } from '../math/matrix.js';
import {
  type Axes,
  type Bounds,
  type Deviation,
  type GltfReport,
  type Inspection,
  inspect,
  type LayoutLoss,
  type SplatsReport,
  type SurveyFindings,
} from '../node/index.js';
import { uprightMatrix } from '../splat/axes.js';
import type { Arguments, Flag } from './arguments.js';
import { READING, type Reading } from './flags.js';
import { expectLevels } from './inputs.js';
import { forCommandLine, formatProblem } from './problems.js';
import { formatBytes, printable, printableJson, withProgress } from './terminal.js';

type Row = string[];

/** Longer lists are shown in full only by --json. */
const MAX_LISTED = 20;

const whole = (value: number): string => value.toLocaleString('en-US');
const short = (value: number, digits = 2): string => String(Number(value.toPrecision(digits)));

const formatPoint = (point: Point, digits = 6): string => `(${point.map((value) => short(value, digits)).join(', ')})`;
const formatBounds = ({ min, max }: Box): string => `${formatPoint(min)} to ${formatPoint(max)}`;

function table(rows: Row[]): string {
  const cells = rows.map((row) => row.map(printable));
  const width = (column: number): number => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  return cells
    .map((row) =>
      row
        .map((cell, i) => cell.padEnd(width(i)))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

function listed(rows: Row[]): Row[] {
  const rest = rows.length - MAX_LISTED;
  return rest > 0 ? [...rows.slice(0, MAX_LISTED), ['', `and ${whole(rest)} more`]] : rows;
}

function describeAxes(axes: Axes, survey: SplatsReport['survey']): string {
  if (survey && survey.axes !== axes) return `${axes} by its type, but it stands upright as ${survey.axes}`;
  return survey?.suspectedAxes ? `${axes}; if it looks wrong, try --source-axes ${survey.suspectedAxes}` : axes;
}

/** Cameras, and edits with --upright, are in the upright space. */
function surveyRows({ axes, kind, start, eyeHeight }: SurveyFindings, bounds: Bounds): Row[] {
  return [
    ['Upright bounds', `${formatBounds(transformBox(uprightMatrix(axes), bounds))} with Y up, as cameras use them`],
    ['Kind', `${kind}${eyeHeight ? `, with eyes ${short(eyeHeight, 3)} above its ground` : ''}`],
    ['Start', `${formatPoint(start.position, 4)}, facing ${formatPoint(start.target, 4)}`],
  ];
}

function splatRows({
  count,
  shDegree,
  axes,
  antialiased,
  colorSpace,
  bounds,
  core,
  lod,
  survey,
  metadata,
}: SplatsReport): Row[] {
  return [
    ['Splats', whole(count)],
    ['SH degree', String(shDegree)],
    ['Axes', describeAxes(axes, survey)],
    ['Colour', `${colorSpace}${antialiased ? ', antialiased' : ''}`],
    ...(bounds ? [['Bounds', `${formatBounds(bounds)} in the file's coordinates`]] : []),
    ...(core ? [['Core', `${formatBounds(core)} in the file's coordinates`]] : []),
    ...(bounds && survey ? surveyRows(survey, bounds) : []),
    ...(lod
      ? [
          ['Levels', `${lod.levelSplats.map(whole).join(' / ')} splats; this is level ${lod.level}`],
          [
            'Tree',
            `${whole(lod.leafCount)} leaves, ${whole(lod.fileCount)} files${lod.environment ? ', an environment' : ''}`,
          ],
        ]
      : []),
    ...listed(metadata.comments.map((comment) => ['Comment', comment])),
  ];
}

function layoutRows(layouts: NonNullable<SplatsReport['layouts']>): Row[] {
  const reports = Object.values(layouts);
  const lossRow = (label: string, name: keyof LayoutLoss, factor = 1): Row[] => {
    const cell = ({ mean, worst }: Deviation): string => `${short(mean * factor)} / ${short(worst * factor)}`;
    const cells = reports.flatMap(({ loss }) => (loss ? cell(loss[name]) : []));
    return cells.length > 0 ? [[label, ...cells]] : [];
  };
  const losses = [
    ...lossRow('  position', 'position'),
    ...lossRow('  rotation, degrees', 'rotation'),
    ...lossRow('  scale, %', 'scale', 100),
    ...lossRow('  colour', 'color'),
    ...lossRow('  opacity', 'opacity'),
    ...lossRow('  SH', 'sh'),
  ];
  return [
    ['GPU layout', ...Object.keys(layouts)],
    ['Size', ...reports.map(({ bytes }) => formatBytes(bytes))],
    ['  of which SH', ...reports.map(({ shBytes }) => formatBytes(shBytes))],
    ...(losses.length > 0 ? [['Error, mean / worst'], ...losses] : []),
  ];
}

function gltfRows({ generator, extensionsUsed, counts, bounds, sparse }: GltfReport): Row[] {
  const sparseRows = sparse.map(({ accessor, type, count, sparseCount, hasBase }) => [
    `Accessor ${accessor}`,
    `sparse ${type}: ${whole(sparseCount)} of ${whole(count)} elements, over ${hasBase ? 'a base' : 'zeros'}`,
  ]);
  const label = (name: string): string =>
    name[0].toUpperCase() + name.slice(1).replace(/[A-Z]/, (c) => ` ${c.toLowerCase()}`);
  return [
    ...(generator ? [['Generator', generator]] : []),
    ...(extensionsUsed.length > 0 ? [['Extensions', extensionsUsed.join(', ')]] : []),
    ...Object.entries(counts).flatMap(([name, count]) => (count > 0 ? [[label(name), whole(count)]] : [])),
    ...(bounds ? [['Scene bounds', formatBounds(bounds as Bounds)]] : []),
    ['Sparse accessors', whole(sparse.length)],
    ...listed(sparseRows),
  ];
}

function describeFile(
  file: string,
  { type, version, bytes, splats, gltf, problems }: Inspection,
  flags: Flag[],
): string {
  const variant = version === null ? '' : `, ${type === 'ksplat' ? 'level' : 'version'} ${version}`;
  const facts = [
    ['File', file],
    ['Type', `${type ?? 'unknown'}${variant}`],
    ['Size', formatBytes(bytes)],
    ...(splats ? splatRows(splats) : []),
    ...(gltf ? gltfRows(gltf) : []),
  ];
  const findings = problems
    .map((problem) => formatProblem(forCommandLine(problem, flags), problem.severity))
    .join('\n');
  const layouts = splats?.layouts ? [table(layoutRows(splats.layouts))] : [];
  return [table(facts), ...layouts, findings || 'No problems found.'].join('\n\n');
}

export async function run(args: Arguments): Promise<number> {
  const file = args.onlyFile();
  const { sourceType: type, ...options } = args.options<Reading>(READING);
  await expectLevels(args, [file]);
  const inspection = await withProgress(args.has('quiet'), 'measuring', (onProgress) =>
    inspect(file, { ...options, type, onProgress, measureLoss: !args.has('no-loss') }),
  );
  console.log(args.has('json') ? printableJson(inspection) : describeFile(file, inspection, args.flags));
  return inspection.problems.some(({ severity }) => severity === 'error') ? 1 : 0;
}
