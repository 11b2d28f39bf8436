// The library's messages name its options. Here they come to name flags.
const FLAG_OF_OPTION: Record<string, string> = {
  compressionLevel: '--compression-level',
  dropInvisible: '--min-opacity',
  dropFloaters: '--drop-floaters',
  'dropFloaters.strength': '--floater-strength',
  fileSplats: '--file-splats',
  gltfScale: '--gltf-scale',
  inriaLayout: '--inria-layout',
  leafSplats: '--leaf-splats',
  'limits.splats': '--max-splats',
  linearOpacity: '--linear-opacity',
  maxOpacity: '--max-opacity',
  'simplify.maxOpacity': '--max-opacity',
  maxShDegree: '--max-sh-degree',
  paletteSize: '--palette-size',
  plyAxes: '--ply-axes',
  plyValues: '--ply-values',
  shBits: '--sh-bits',
  sourceAxes: '--source-axes',
  sourceType: '--source-type',
};

const REWRITES: [RegExp, string][] = [
  [/\{ (?:type|sourceType): '([\w-]+)' \}/g, '--source-type $1'],
  [/\{ plyValues: '(\w+)' \}/g, '--ply-values $1'],
  [/^type(?= must)|(?<=Leave )type(?= out)/g, '--source-type'],
  [/^(axes|lod|scale|translate)(?= must)/, '--$1'],
  [/^(crop|erase) must be \{ center.*/, '--$1-sphere takes a centre, then a radius of zero or more.'],
  [/^(crop|erase) must be .*/, '--$1 takes the least corner first, then the greatest.'],
  [/^rotate must be .*/, '--rotate takes three angles, or a quaternion that is not zero.'],
  [/^dropInvisible must be .*/, '--min-opacity takes a number, zero or more.'],
  [/levels: 'auto'/, '--levels auto'],
  [/\bsimplify(?= and)/, '--simplify'],
  [/^The version of (\w+)/, 'For $1, --format-version'],
  [/the (root|lod|upright) option/g, '--$1'],
  [/Load its meshes with loadGltf\(\)/, 'Alone, it can be repacked as a .glb'],
  // Cures that only a program can take.
  [/ (Pass resolve\(uri\)|Load it by URL|Raise limits\.(?!splats)\w)[^.]*\./g, ''],
];

/** What is in double quotes is the user's own text, and stays as it is. */
export function withFlagNames(message: string): string {
  const rewrite = (text: string): string =>
    REWRITES.reduce((result, [from, to]) => result.replace(from, to), text).replace(/\w+(\.\w+)?/g, (word) =>
      Object.hasOwn(FLAG_OF_OPTION, word) ? FLAG_OF_OPTION[word] : word,
    );
  return message
    .split(/("[^"]*")/)
    .map((part, i) => (i % 2 ? part : rewrite(part)))
    .join('');
}
