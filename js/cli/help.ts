import { COMPARE_HELP, RENDER_HELP } from './picture-help.js';

export const HELP = `Inspects, converts, publishes and shows Gaussian-splat and glTF files.

Usage:
  splatpack info FILE           Say what a file holds, and what is wrong with it
  splatpack convert IN... OUT   Convert, merge and edit splats, or repack a glTF
  splatpack publish IN FOLDER   Make a web site of a scene, for any static host
  splatpack render IN OUT       Draw splats as a PNG or a WebP, with no GPU
  splatpack compare A B         Score pictures of B against pictures of A
  splatpack view FILE           Show a file, or a published folder, in the browser

  splatpack COMMAND --help      List a command's options
  splatpack --version

Reads PLY, compressed PLY, SPZ, .splat, .ksplat, SOG, streamed SOG, GLB and glTF.
Exits with 0 on success, 1 if the work failed, and 2 if the command was wrong.`;

const READING = `Reading:
  --source-type TYPE     The input's type, for a .splat or .ksplat under another name
  --source-axes XYZ      The axes that the input really has, such as RDF or RUB
  --gltf-scale KIND      linear or log: how a glTF stores its splats' scales; default: a guess
  --ply-values KIND      linear for a PLY that has sizes and opacities themselves; default: standard
  --lod N                The level of a lod-meta.json; default 0, the finest
  --no-environment       Leave out the environment of a lod-meta.json
  --root FOLDER          Where a file's companions may lie; default: its own folder
  --max-splats N         Raise the limit of 67,108,864 splats
  --strict               A broken rule is an error, even if the file can be read
  -q, --quiet            No progress bar and no summary`;

const EDITS = `Edits, in the first input's own numbers. Within a step they are made in this order:
  --crop x,y,z,X,Y,Z     Keep centres from the least corner to the greatest; "inf" is allowed
  --crop-sphere X,Y,Z,R  Keep centres within R of a point
  --erase x,y,z,X,Y,Z    Drop the centres in a box
  --erase-sphere X,Y,Z,R  Drop those in a sphere
  --filter COLUMN=A..B   Keep splats with a value in this range: size=..0.5, y=0.., segment_id!=3
  --drop-invisible       Drop invalid splats, and those with an opacity under 1/255
  --min-opacity A        The same, with another threshold
  --scale S              Scale about the origin
  --rotate X,Y,Z         Turn by degrees about X, then Y, then Z; or give a quaternion x,y,z,w
  --translate X,Y,Z      Shift

Steps, made in the order of the line:
  --for INPUT            Start a step for one input alone, by its name or its place from 1
  --then                 Start a further step for the whole scene
  --upright              State every edit as the scene is drawn, with Y up

After the last step, in this order:
  --drop-floaters        Drop splats that hang in the air, alone or in small clumps
  --floater-strength S   The same; 2 drops those at half the usual distance, 0.5 at twice
  --simplify 25% | N     Merge the splats down to a share or a count
  --quality fast|best    best then refits them to pictures of the original; default: fast
  --max-opacity A        Of a merged splat: 1 (default) to 1.5625, which PLY and SOG 3 hold`;

export const COMMAND_HELP = {
  info: `Usage: splatpack info FILE [options]

Prints a file's type, counts, bounds, sparse accessors and problems, and for splats
the size and the error of each GPU layout. Exits with 1 if the file would not load.

  --json                 Print the report as JSON
  --no-loss              Skip measuring the layouts' errors, which takes most of the time

${READING}`,

  convert: `Usage: splatpack convert IN... OUT [options]

Converts splats, merging several inputs. The name of OUT gives its type:
.ply, .compressed.ply, .spz, .splat, .ksplat, .sog, .glb, meta.json (a SOG as loose
files) or lod-meta.json (a streamed SOG, whose levels are the inputs, finest first).
A lod-meta.json that is the one input of another keeps its levels and its environment.
A glTF without splats is repacked as a plain .glb.

  -f, --force            Overwrite files that exist
  --type TYPE            ply, compressed-ply, spz, splat, ksplat, sog or glb, whatever OUT's name
  --sparse               glTF: store accessors sparse wherever that is smaller

${EDITS}
  --axes XYZ             Write these axes, not the ones that the type is known by
  --max-sh-degree N      Drop SH above this degree

Types:
  --format-version N     SPZ: 4 (default) or 3. SOG: 2 (default) or 3
  --compression-level N  SPZ 4: 1 to 22 (default 3). .ksplat: 0, 1 (default) or 2
  --sh-bits N            SPZ: bits kept of each SH value, 1 to 8
  --ply-axes             SPZ: PLY's numbers and no record of axes, for Babylon and splat-transform
  --palette-size N       SOG: the most entries in the SH palette
  --linear-opacity       PLY: always add opacity_linear; --no-linear-opacity: never
  --inria-layout         PLY: the original trainer's 62 floats and nothing else
  --levels auto          Streamed SOG: make the levels from the inputs, at --quality
  --environment FILE     Streamed SOG: a scene that is drawn at every level
  --leaf-splats N        Streamed SOG: splats in a leaf (default 8192)
  --file-splats N        Streamed SOG: splats in a file (default 262144)

${READING}`,

  publish: `Usage: splatpack publish IN... FOLDER [options]

Makes a site that any static host can serve, from any path: a page, a poster, the scene
in levels of detail, and the viewer. Prints the tag that shows it on another page.

  -f, --force            Overwrite a site that exists
  --title TEXT           Default: the name of the first input
  --background rrggbb    Of the page and the poster; default: 14161f
  --auto-rotate          Turn the scene while nobody steers
  --inside               For a room: the visitor starts in its middle, and flies

Start camera, with the scene upright and Y up. Default: framed from the front.
  --camera-position X,Y,Z
  --camera-target X,Y,Z  Default: the middle of the scene
  --fov DEGREES          Across the screen's shorter side; default: 45

${EDITS}
  --max-sh-degree N      Drop SH above this degree

Levels, which are made at --quality:
  --environment FILE     A scene that is drawn at every level
  --palette-size N       The most entries in each file's SH palette
  --leaf-splats N        Splats in a leaf (default 8192)
  --file-splats N        Splats in a file (default 262144)

${READING}`,

  render: `${RENDER_HELP}\n\n${READING}`,

  compare: `${COMPARE_HELP}\n\n${READING}`,

  view: `Usage: splatpack view FILE [options]

Serves the viewer and one asset on this computer only, and prints the address.
FILE may be a folder that publish wrote, which is then served as it is.
Stop it with Ctrl-C.

  --port N               Default: any free port

A lod-meta.json is streamed, unless --lod names one level to show.

${READING}`,
};
