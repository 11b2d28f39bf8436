// The commands, and their help.
import { FILE_TYPES } from '../splat/file-types.js';
import type { Arguments, FlagGroup } from './arguments.js';
import * as flags from './flags.js';

export interface Command {
  usage: string;
  summary: string;
  description: string;
  /** The arguments of each example, without the command's name. */
  examples: string[];
  groups: FlagGroup[];
  /** `run` resolves to the exit code. */
  load(): Promise<{ run(args: Arguments): Promise<number> }>;
}

const SCENE_GROUPS = [flags.EDITS, flags.STEPS, flags.THINNING, flags.SCENE];
const ENDINGS = Object.values(FILE_TYPES).map(({ endings }) => `.${endings[0]}`);

export const COMMANDS: Record<string, Command> = {
  info: {
    usage: 'FILE',
    summary: 'Show what a file contains, and any problems with it',
    description: `Prints a file's type, counts, bounds, sparse accessors and problems, and for splats
the size and the error of each GPU layout. Exits with 1 if the file would not load.`,
    examples: ['scene.ply', 'scene.sog --json --no-loss'],
    groups: [flags.INFO, flags.READING],
    load: () => import('./info.js'),
  },
  convert: {
    usage: 'IN... OUT',
    summary: 'Convert, merge and edit splats, or repack a glTF',
    description: `Converts splats, merging several inputs. The ending of OUT selects the type:
${ENDINGS.join(', ')}, meta.json (a SOG as loose
files) or lod-meta.json (a streamed SOG, whose levels are the inputs, finest first).
If OUT is a .voxel.json, writes PlayCanvas's collision voxels, with a .voxel.bin.
Converting one lod-meta.json to another keeps its levels and its environment.
A glTF without splats is repacked as a plain .glb.
SH means spherical harmonics, the part of a splat's colour that depends on the view.`,
    examples: [
      'scene.ply scene.sog',
      'scene.ply small.spz --drop-floaters --simplify 25%',
      'scan.ply level.sog --straighten --height 1.8',
      'z-up.ply room.sog --source-axes RFU --upright --crop -4,0,-4,4,3,4',
      'scene.ply streamed/lod-meta.json --levels auto',
      'room.ply chair.spz both.ply --for chair.spz --translate 2,0,0',
      'room.ply chair.spz --each converted --type sog --json',
    ],
    groups: [
      flags.CONVERT,
      flags.COMPRESSION,
      ...SCENE_GROUPS,
      flags.SETTINGS,
      flags.LEVELS,
      flags.VOXELS,
      flags.READING,
    ],
    load: () => import('./convert.js'),
  },
  publish: {
    usage: 'IN... FOLDER',
    summary: 'Make a web site of a scene, for any static host',
    description: `Makes a site that any static host can serve, from any path: a page, a poster, the scene
in levels of detail, and the viewer. Prints the HTML that embeds it in another page.`,
    examples: ['scene.ply site', 'room.ply site --force --title Kitchen'],
    groups: [flags.PUBLISH, flags.START_CAMERA, ...SCENE_GROUPS, flags.READING],
    load: () => import('./publish.js'),
  },
  render: {
    usage: 'IN OUT',
    summary: 'Draw splats as a PNG or a WebP, with no GPU',
    description: `Draws splats with no GPU and no browser. OUT is a .png or a .webp, of 1280 × 720
by default. Without a camera, it stands the scene upright, and frames an object
or stands inside a place.`,
    examples: ['scene.ply poster.webp', 'scene.ply side.png --width 640 --camera-position 3,1,0'],
    groups: [flags.RENDER, flags.PICTURE, flags.CAMERA, flags.READING],
    load: () => import('./render.js'),
  },
  compare: {
    usage: 'ORIGINAL OTHER',
    summary: 'Measure how alike two scenes look',
    description: `Draws both scenes from the same cameras, and prints the PSNR and SSIM of the pictures.
Higher is closer. Without a camera, it uses twelve views of ORIGINAL, around an object
or inside a place, and also scores an object's close and far views separately.
The pictures are 768 × 768 by default.`,
    examples: [
      'scene.ply scene.sog',
      'scene.ply scene.sog --side-by-side worst.png',
      'scene.ply scene.sog --width 256 --json',
    ],
    groups: [flags.COMPARE, flags.PICTURE, flags.CAMERA, flags.READING],
    load: () => import('./compare.js'),
  },
  view: {
    usage: 'FILE',
    summary: 'Show a file, or a published folder, in the browser',
    description: `Serves the viewer and one asset on this computer only, and prints the address.
FILE may be a folder that publish wrote, which is then served as it is.
A lod-meta.json is streamed, unless --lod selects one level. Stop it with Ctrl-C.`,
    examples: ['scene.sog', 'site --port 8080', 'site --edit'],
    groups: [flags.VIEW, flags.READING],
    load: () => import('./view.js'),
  },
};

const row = (left: string, right: string, width: number): string => `  ${left.padEnd(width)}  ${right}`;

export const mainHelp = (): string => `Inspects, converts, publishes and shows Gaussian-splat and glTF files.

Usage:
${Object.entries(COMMANDS)
  .map(([name, { usage, summary }]) => row(`splatpack ${name} ${usage}`, summary, 32))
  .join('\n')}

${row('splatpack COMMAND --help', "List a command's options, with examples", 32)}
  splatpack --version

Reads PLY, compressed PLY, SPZ, .splat, .ksplat, SOG, streamed SOG, GLB and glTF.
Exits with 0 on success, 1 if the work failed, and 2 if the command was wrong.`;

function groupHelp({ title, flags }: FlagGroup): string {
  const rows = flags.map(({ name, short, placeholder = '', help }) =>
    row(`${short ? `-${short}, ` : ''}--${name} ${placeholder}`, help, 23),
  );
  return [`${title}:`, ...rows].join('\n');
}

export function commandHelp(name: string): string {
  const { usage, description, examples, groups } = COMMANDS[name];
  const shown = ['Examples:', ...examples.map((example) => `  splatpack ${name} ${example}`)].join('\n');
  return [`Usage: splatpack ${name} ${usage} [options]`, description, shown, ...groups.map(groupHelp)].join('\n\n');
}
