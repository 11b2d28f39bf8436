import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream, mkdtempSync, readdirSync, readFileSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadGltf, mergeGaussians, readGaussians, writeSplats } from 'splatpack';
import { root } from '../../support/data.js';
import { assertClose } from '../../support/gaussians.js';
import { vertexElement, writePly } from '../../support/ply.js';
import { samplePath } from '../../support/samples.js';
import { onPosix } from '../../support/systems.js';
import { edgeCase, packGlb } from '../gltf/builder.js';
import { latticeScene, scratchFolder } from '../write/support.js';
import { bin, splatpack } from './support.js';

const scratch = scratchFolder();
const scene = latticeScene(3000, 1);
const ply = await writeSplats(scene, { type: 'ply' });

/** A new folder that holds in.ply. */
function workFolder() {
  const folder = mkdtempSync(join(scratch, 'work-'));
  writeFileSync(join(folder, 'in.ply'), ply);
  return folder;
}

test('help and version succeed, and a wrong command exits with 2 and writes nothing', async () => {
  const folder = workFolder();
  assert.match((await splatpack(folder, 'convert', '--help')).stdout, /--drop-invisible/);
  assert.equal(
    (await splatpack(folder, '--version')).stdout.trim(),
    JSON.parse(readFileSync(join(root, 'package.json'))).version,
  );
  for (const [line, message] of [
    ['frob', /not a command/],
    ['convert in.ply', /at least one input/],
    ['convert in.ply out.obj', /does not give a type/],
    ['convert in.ply out.bin --type sog-folder', /--type takes one of/],
    ['convert in.ply out/ --type ply', /must name a file/],
    ['convert in.ply - --type ply', /must name a file/],
    ['convert in.ply out.ply --frob', /--frob/],
    ['convert in.ply out.ply --translate 1,2', /3 numbers/],
    ['convert in.ply out.ply --scale -1', /--scale must be a positive/],
    ['convert in.ply out.ply --scale 2 --scale 3', /--scale can be given only once/],
    ['convert in.ply out.ply --linear-opacity --no-linear-opacity', /contradict/],
    ['convert in.ply out.ply --lod 1', /--lod applies only to a lod-meta.json/],
    ['info in.ply --lod 0', /--lod applies only/],
    ['info in.ply --no-environment', /--no-environment applies only/],
    ['info in.ply --source-type obj', /--source-type must be one of/],
    ['convert in.ply out.ply --source-type obj', /--source-type must be one of/],
    ['convert in.ply out.ply --max-sh-degree 1.5', /--max-sh-degree must/],
    ['convert in.ply out.ply --crop 1,1,1,0,0,0', /--crop takes the minimum corner first/],
    ['convert in.ply out.spz --format-version 2', /For SPZ, --format-version must/],
    ['convert in.ply out.ply --palette-size 9', /does not apply/],
  ]) {
    const { code, stderr } = await splatpack(folder, ...line.split(' '));
    assert.equal(code, 2, line);
    assert.match(stderr, message);
  }
  assert.deepEqual(readdirSync(folder), ['in.ply']);
});

test('convert merges and edits, with negative numbers and angles in degrees', async () => {
  const folder = workFolder();
  const edits =
    '--crop -4,-inf,-4,4,inf,4 --min-opacity 0.5 --scale 2 --rotate 90,0,90 --translate -1,0,0 --max-sh-degree 0';
  const { code, stdout, stderr } = await splatpack(folder, ...`convert in.ply in.ply new/OUT.PLY ${edits}`.split(' '));
  assert.deepEqual([code, stdout], [0, '']);
  assert.match(stderr, /^Wrote new\/OUT.PLY: [\d.]+ kB; 6,000 splats in, \d+ out\n$/);
  const kept = await mergeGaussians([scene, scene], {
    crop: { min: [-4, -9, -4], max: [4, 9, 4] },
    dropInvisible: 0.5,
  });
  // A quarter turn about X, then one about Z, takes (x, y, z) to (z, x, y).
  const expected = kept.positions.map(
    (_, i) => 2 * kept.positions[i - (i % 3) + ((i + 2) % 3)] - (i % 3 === 0 ? 1 : 0),
  );
  const read = await readGaussians(join(folder, 'new/OUT.PLY'));
  assertClose(read.positions, expected, { absolute: 1e-5 });
  assert.equal(read.shDegree, 0);
});

test('nothing is overwritten without --force, nor by a conversion that fails', async () => {
  const folder = workFolder();
  writeFileSync(join(folder, 'out.splat'), 'mine');
  writeFileSync(join(folder, 'cut.ply'), ply.subarray(0, -9));
  const refused = await splatpack(folder, 'convert', 'in.ply', 'out.splat');
  assert.deepEqual([refused.code, /--force/.test(refused.stderr)], [1, true]);
  const failed = await splatpack(folder, 'convert', 'in.ply', 'cut.ply', 'out.splat', '--force');
  assert.deepEqual([failed.code, /truncated/.test(failed.stderr)], [1, true]);
  assert.equal(readFileSync(join(folder, 'out.splat'), 'utf8'), 'mine');
  assert.equal((await splatpack(folder, 'convert', 'in.ply', 'in.ply', '-f', '--type', 'spz')).code, 0);
  assert.equal(readFileSync(join(folder, 'in.ply'), 'latin1').slice(0, 4), 'NGSP');
  assert.deepEqual(readdirSync(folder).sort(), ['cut.ply', 'in.ply', 'out.splat']);
});

for (const ending of ['Ctrl-C', 'an input that stops short']) {
  test(`${ending} leaves no temporary file`, onPosix, async () => {
    const folder = workFolder();
    execFileSync('mkfifo', [join(folder, 'pipe')]);
    const watcher = watch(folder);
    const started = new Promise((resolve) => watcher.on('change', (_, name) => name.endsWith('.tmp') && resolve()));
    const child = spawn(process.execPath, [bin, 'convert', 'pipe', 'out.splat'], { cwd: folder, stdio: 'ignore' });
    const pipe = createWriteStream(join(folder, 'pipe')).on('error', () => {});
    pipe.write(ply.subarray(0, -9));
    await started.finally(() => watcher.close());
    if (ending === 'Ctrl-C') child.kill('SIGINT');
    else pipe.end();
    assert.deepEqual(await once(child, 'exit'), ending === 'Ctrl-C' ? [null, 'SIGINT'] : [1, null]);
    pipe.destroy();
    assert.deepEqual(readdirSync(folder).sort(), ['in.ply', 'pipe']);
  });
}

test('convert writes a streamed SOG, and one of its levels as loose files', async () => {
  const folder = workFolder();
  writeFileSync(join(folder, 'few.ply'), await writeSplats(latticeScene(90, 1), { type: 'ply' }));
  assert.equal((await splatpack(folder, 'convert', 'in.ply', 'few.ply', 'lod/lod-meta.json')).code, 0);
  assert.equal((await splatpack(folder, 'convert', 'lod/lod-meta.json', 'one/meta.json', '--lod', '1')).code, 0);
  assert.equal((await readGaussians(join(folder, 'one/meta.json'))).count, 90);
});

test('a glTF becomes a plain GLB, or a sparse one', async () => {
  const folder = workFolder();
  const values = Buffer.from(Float32Array.of(0, 1, 2, 3).buffer);
  const sparse = {
    count: 1,
    indices: { bufferView: 0, componentType: 5125 },
    values: { bufferView: 0, byteOffset: 4 },
  };
  const json = {
    asset: { version: '2.0' },
    buffers: [{ byteLength: 16, uri: 'data.bin' }],
    bufferViews: [{ buffer: 0, byteLength: 16 }],
    accessors: [{ type: 'VEC3', componentType: 5126, count: 500, sparse, min: [0, 0, 0], max: [1, 2, 3] }],
    meshes: [{ primitives: [{ mode: 0, attributes: { POSITION: 0 } }] }],
  };
  writeFileSync(join(folder, 'data.bin'), values);
  writeFileSync(join(folder, 'in.gltf'), JSON.stringify(json));
  assert.match((await splatpack(folder, 'info', 'in.gltf')).stdout, /sparse VEC3: 1 of 500 elements, over zeros/);
  await splatpack(folder, 'convert', 'in.gltf', 'plain.glb');
  await splatpack(folder, 'convert', 'plain.glb', 'sparse.glb', '--sparse');
  for (const name of ['plain', 'sparse']) {
    const gltf = await loadGltf(join(folder, `${name}.glb`));
    assert.deepEqual([...gltf.accessor(0).array.subarray(0, 4)], [1, 2, 3, 0]);
    assert.equal(gltf.sparse(0) !== null, name === 'sparse');
  }
});

test('info describes a file, as text and as JSON, and exits with 1 for a broken one', async () => {
  const folder = workFolder();
  const { stdout } = await splatpack(
    folder,
    'info',
    samplePath('streamed/lod-meta.json'),
    '--lod',
    '1',
    '--no-environment',
  );
  assert.match(stdout, /Splats +1,800\n.*GPU layout +compact +tight +large\n.*rotation, degrees.*No problems found/s);
  writeFileSync(join(folder, 'cut.ply'), ply.subarray(0, -9));
  const broken = await splatpack(folder, 'info', '--json', 'cut.ply');
  assert.deepEqual([broken.code, JSON.parse(broken.stdout).problems[0].code], [1, 'truncated']);
});

test('names and comments never reach the terminal as control characters', async () => {
  const folder = workFolder();
  const text = 'a\x1b[31m\x07\u009b\u202eb';
  writeFileSync(join(folder, `${text}.ply`), writePly([vertexElement(latticeScene(2, 0))], { comments: [text] }));
  for (const args of [
    ['info', `${text}.ply`],
    ['info', `${text}.ply`, '--json'],
    ['convert', 'in.ply', `${text}.ply`],
    ['info', text],
    [text],
  ]) {
    const { stdout, stderr } = await splatpack(folder, ...args);
    assert.match(stdout + stderr, /\[31m/);
    assert.doesNotMatch((stdout + stderr).replaceAll('\n', ''), /[\p{Cc}\u202e]/u);
  }
});

test('a terminal gets a progress bar, which is erased at the end', () => {
  const asTerminal = 'data:text/javascript,process.stderr.isTTY=true;process.stderr.write=(t)=>process.stdout.write(t)';
  const shown = execFileSync(process.execPath, ['--import', asTerminal, bin, 'convert', 'in.ply', 'out.spz'], {
    cwd: workFolder(),
    encoding: 'utf8',
  });
  assert.ok(shown.includes(`[${'#'.repeat(24)}] 100% writing\r\x1b[KWrote out.spz`), JSON.stringify(shown));
});

test('a pipe is read once, even by conversions that look at a file twice', onPosix, async () => {
  const folder = workFolder();
  for (const [input, output, ...flags] of [
    ['in.ply', 'out.glb'],
    ['in.ply', 'out.ply', '--min-opacity', '0.5'],
    [edgeCase('zero-base.glb'), 'model.glb'],
  ]) {
    const piped = [
      '-c',
      'cat "$0" | "$@"',
      input,
      process.execPath,
      bin,
      'convert',
      '-q',
      '/dev/stdin',
      `piped-${output}`,
    ];
    execFileSync('sh', [...piped, ...flags], { cwd: folder });
    await splatpack(folder, 'convert', input, output, ...flags);
    assert.deepEqual(readFileSync(join(folder, `piped-${output}`)), readFileSync(join(folder, output)));
  }
});

test('the main file of a SOG has the letter case that was asked for', async () => {
  const folder = workFolder();
  await splatpack(folder, 'convert', 'in.ply', 'loose/META.JSON', '--max-sh-degree', '0');
  assert.deepEqual(
    readdirSync(join(folder, 'loose')).filter((name) => /json$/i.test(name)),
    ['META.JSON'],
  );
});

test('convert warns of meshes that it leaves out, and blames a missing file, not --sparse', async () => {
  const folder = workFolder();
  const glb = await writeSplats(scene, { type: 'glb' });
  const { json, bufferView } = await loadGltf(glb);
  json.meshes[0].primitives.push({ attributes: { POSITION: 0 } });
  writeFileSync(join(folder, 'mixed.glb'), packGlb(json, bufferView(0)));
  for (const line of ['mixed.glb out.glb', 'in.ply mixed.glb out.splat']) {
    const mixed = await splatpack(folder, 'convert', ...line.split(' '));
    assert.deepEqual([mixed.code, mixed.stderr.match(/^warning: .*not the meshes/gm)?.length], [0, 1]);
  }
  const missing = await splatpack(folder, 'convert', 'absent.glb', 'other.glb', '--sparse');
  assert.deepEqual([missing.code, /read-failed/.test(missing.stderr)], [1, true]);
});

test("a fault of a file names the flag that cures it, and leaves the file's name as it is", async () => {
  const folder = workFolder();
  writeFileSync(join(folder, 'nameless'), Buffer.alloc(64, 7));
  const buffers = [{ byteLength: 4, uri: '../maxShDegree' }];
  const bufferViews = [{ buffer: 0, byteLength: 4 }];
  const accessors = [{ bufferView: 0, type: 'SCALAR', componentType: 5126, count: 1 }];
  writeFileSync(
    join(folder, 'up.gltf'),
    JSON.stringify({ asset: { version: '2.0' }, buffers, bufferViews, accessors }),
  );
  for (const [line, message] of [
    ['convert in.ply out.ply --max-splats 5', /Raise --max-splats if/],
    ['convert nameless out.ply', /Pass --source-type as 'splat' or 'ksplat'/],
    ['info in.ply --source-type spz', /Leave --source-type out/],
    ['convert up.gltf out.glb', /"..\/maxShDegree" lies outside .* with --root/],
    ['convert in.ply in.ply/a/out.ply', /^error: Could not write "in.ply\/a\/out.ply": ENOTDIR: not a directory\n$/],
  ]) {
    const { code, stdout, stderr } = await splatpack(folder, ...line.split(' '));
    assert.equal(code, 1, line);
    assert.match(stdout + stderr, message);
  }
});

test('under --strict, info fails for a file that would load with a warning', async () => {
  const folder = workFolder();
  writeFileSync(join(folder, 'long.ply'), Buffer.concat([ply, Buffer.alloc(99, 7)]));
  assert.equal((await splatpack(folder, 'info', 'long.ply', '--no-loss')).code, 0);
  assert.equal((await splatpack(folder, 'info', 'long.ply', '--no-loss', '--strict')).code, 1);
});

test('the bundled command line finds its glTF codecs', async () => {
  const folder = workFolder();
  for (const input of [samplePath('draco.glb'), edgeCase('meshopt-KHR-sparse.glb')]) {
    assert.equal((await splatpack(folder, 'convert', '-f', input, 'out.glb')).code, 0);
    const positions = async (path) => (await loadGltf(path)).meshes[0].primitives[0].attributes.POSITION.array;
    assert.deepEqual(await positions(join(folder, 'out.glb')), await positions(input));
  }
});

test('a streamed SOG that is cut again keeps its sky, unless that is left out or replaced', async () => {
  const folder = workFolder();
  writeFileSync(join(folder, 'sky.ply'), await writeSplats(latticeScene(7, 0), { type: 'ply' }));
  await splatpack(folder, 'convert', 'in.ply', 'a/lod-meta.json', '--environment', 'sky.ply');
  const written = async (...flags) => {
    await splatpack(folder, 'convert', '-f', 'a/lod-meta.json', 'b/lod-meta.json', ...flags);
    const { counts, environment } = JSON.parse(readFileSync(join(folder, 'b/lod-meta.json')));
    return [...counts, environment];
  };
  assert.deepEqual(await written(), [3000, 'env/meta.json']);
  assert.deepEqual(await written('--no-environment'), [3000, undefined]);
  assert.deepEqual(await written('--environment', 'sky.ply'), [3000, 'env/meta.json']);
});
