import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { inflateSync } from 'node:zlib';
import { compareSplats, loadSplats, readGaussians, renderSplats, writeSplats } from 'splatpack';
import { buildTargets } from '../../scripts/lib/cmake.js';
import { nativePrefixPath, toolchain } from '../../scripts/lib/toolchain.js';
import { splatpack } from '../node/cli/support.js';
import { convert, scratchFolder } from '../node/write/support.js';
import { dataPath, needsData, root } from '../support/data.js';
import { randomGaussians } from '../support/gaussians.js';
import { nativeKind, nativeTool } from '../support/native.js';
import { vertexElement, writePly } from '../support/ply.js';
import { toy } from '../support/toy.js';

const { main, env } = toolchain();
const scratch = scratchFolder();
const SETTINGS = ['-GNinja', '-DCMAKE_CXX_COMPILER=clang++'];
const run = (command, ...args) => execFileSync(command, args, { cwd: root, env, encoding: 'utf8' });
const rowsOf = (png) => inflateSync(png.subarray(png.indexOf('IDAT') + 4));

// The core itself is compiled only in the native build, where the next test links the example to it.
test('a C++ project that adds ours as a subdirectory compiles against it', () => {
  const folder = join(root, 'build/native-example');
  run('cmake', '-S', 'examples/native', '-B', folder, ...SETTINGS, `-DCMAKE_PREFIX_PATH=${main}`);
  run('cmake', '--build', folder, '--target', 'CMakeFiles/pack_ply.dir/pack_ply.cpp.o');
  assert.match(run('ninja', '-C', folder, '-t', 'query', 'pack_ply'), /libsplatpack_core\.a/);
});

test('the C++ example gives the bits that WASM gives', async () => {
  const folder = buildTargets('native', ['pack_ply']);
  const bytes = writePly([vertexElement(randomGaussians(5000, 1))]);
  writeFileSync(join(folder, 'scene.ply'), bytes);
  assert.equal(run(join(folder, 'pack_ply'), join(folder, 'scene.ply'), join(folder, 'color.bin')), '5000 splats\n');
  assert.deepEqual(readFileSync(join(folder, 'color.bin')), Buffer.from((await loadSplats(bytes)).color.buffer));
});

test('a program finds the installed package, and converts a real file as WASM does', needsData(), async () => {
  const [prefix, folder] = [join(scratch, 'installed'), join(scratch, 'shrink')];
  run('cmake', '--install', buildTargets(nativeKind, ['splatpack_api', 'splatpack_tool']), '--prefix', prefix);
  // The program sees nothing of the checkout, and must link the sanitizers if the library has them.
  cpSync(join(root, 'examples/cpp'), folder, { recursive: true });
  const flags = `-DCMAKE_CXX_FLAGS=${nativeKind === 'native' ? '-fsanitize=address,undefined' : ''}`;
  // conda's linker looks for a library's own dependencies only under its sysroot, unless it is told.
  const linking = `-DCMAKE_EXE_LINKER_FLAGS=-Wl,-rpath-link,${join(nativePrefixPath().split(';')[0], 'lib')}`;
  run('cmake', '-S', folder, '-B', folder, ...SETTINGS, flags, linking, `-DCMAKE_PREFIX_PATH=${prefix}`);
  run('cmake', '--build', folder);

  const scene = dataPath('splats/converted/playbot5.sog');
  const [small, picture] = [join(folder, 'small.spz'), join(folder, 'small.png')];
  assert.equal(run(join(folder, 'shrink'), scene, small, picture), '3000 splats in, 750 out\n');
  const expected = await convert(scene, { type: 'spz', simplify: { ratio: 0.25 } });
  assert.deepEqual(await readGaussians(small), await readGaussians(expected));
  const drawn = await renderSplats(small, { width: 160, height: 120, encoding: 'png' });
  assert.deepEqual(rowsOf(readFileSync(picture)), rowsOf(Buffer.from(drawn)));
  assert.match(run(join(prefix, 'bin/splatpack'), '--help'), /^Usage: splatpack convert/);
});

describe('the native tool', () => {
  const native = nativeTool(scratch);
  const codesIn = (stderr) =>
    [...stderr.matchAll(/\(([a-z]+(?:-[a-z]+)*)(?: at [^)]*)?\)$/gm)].map((match) => match[1]).sort();
  let runs = 0;

  /** Has both programs convert, and gives the paths of the two outputs. They must succeed, and warn alike. */
  async function convertWithBoth(inputs, name, ...flags) {
    const outputs = ['native', 'wasm'].map((side) => join(scratch, `${side}-${runs}-${name}`));
    runs++;
    const [ours, theirs] = await Promise.all([
      native('convert', ...inputs, outputs[0], ...flags),
      splatpack(scratch, 'convert', ...inputs, outputs[1], ...flags),
    ]);
    assert.deepEqual([ours.code, theirs.code], [0, 0], `${inputs}: ${ours.stderr}${theirs.stderr}`);
    assert.deepEqual(codesIn(ours.stderr), codesIn(theirs.stderr), `${inputs}`);
    return outputs;
  }

  async function assertSameSplats([a, b], options) {
    assert.deepEqual(await readGaussians(a, options), await readGaussians(b, options));
  }

  test('reads the sample files as WASM does', needsData(), async () => {
    const within = (folder, pattern) =>
      readdirSync(dataPath(folder)).flatMap((name) => (pattern.test(name) ? dataPath(`${folder}/${name}`) : []));
    const files = [
      ...within('splats/converted', /\./),
      ...within('splats/splat-transform', /\./),
      ...within('awkward', /\.(ply|splat)$/),
      ...[
        'brush/init.ply',
        'jsplat/unitCube-ascii.ply',
        'playcanvas-engine/test.ply',
        'playbot/6_0/meta.json',
        'converted/lod-with-env/lod-meta.json',
      ].map((path) => dataPath(`splats/${path}`)),
    ];
    assert.ok(files.length > 30);
    for (const file of files) {
      const [a, b] = await convertWithBoth([file], 'out.ply');
      assert.ok(readFileSync(a).equals(readFileSync(b)), file);
    }
  });

  test('reads a published site as WASM does', async () => {
    writeFileSync(join(scratch, 'place.ply'), await writeSplats(toy(3500), { type: 'ply' }));
    const sizes = ['--leaf-splats', '16', '--file-splats', '1024'];
    assert.equal((await splatpack(scratch, 'publish', 'place.ply', 'site', ...sizes)).code, 0);
    for (const lod of ['0', '1']) {
      const [a, b] = await convertWithBoth(['site/scene.json'], 'out.ply', '--lod', lod);
      assert.ok(readFileSync(a).equals(readFileSync(b)), `level ${lod}`);
    }
  });

  test('refuses whole numbers and wide colours as WASM does', async () => {
    const vertex = vertexElement(randomGaussians(50));
    writeFileSync(join(scratch, 'wide.ply'), writePly([vertex]));
    Object.assign(
      vertex.properties.find(({ name }) => name === 'opacity'),
      { type: 'uchar', values: Array(50).fill(9) },
    );
    writeFileSync(join(scratch, 'whole.ply'), writePly([vertex]));
    for (const [input, code] of Object.entries({ 'whole.ply': 'suspect-values', 'wide.ply': 'visible-loss' })) {
      const line = ['convert', input, 'never.splat'];
      for (const result of [await native(...line), await splatpack(scratch, ...line)])
        assert.deepEqual([result.code, codesIn(result.stderr)], [1, [code]], result.stderr);
    }
  });

  test('writes every type as WASM does', async () => {
    writeFileSync(join(scratch, 'in.ply'), writePly([vertexElement(randomGaussians(700, 2))], { comments: ['Ünï'] }));
    const edits = ['--scale', '2', '--translate', '1,2,3', '--crop', '-99,-99,-99,99,99,0', '--allow-loss'];
    for (const name of ['a.compressed.ply', 'a.spz', 'a.splat', 'a.ksplat', 'a.glb', 'a.sog', 'a/meta.json']) {
      await assertSameSplats(await convertWithBoth(['in.ply', 'in.ply'], name, ...edits));
    }
  });

  test('simplifies and makes levels as WASM does', async () => {
    // Refitting is slow under the sanitizers.
    const count = nativeKind === 'native' ? 7000 : 300_000;
    writeFileSync(join(scratch, 'toy.ply'), await writeSplats(toy(count), { type: 'ply' }));
    await assertSameSplats(await convertWithBoth(['toy.ply'], 'a.ply', '--drop-floaters', '--simplify', '20%'));
    if (nativeKind !== 'native') {
      await assertSameSplats(await convertWithBoth(['toy.ply'], 'a.ply', '--simplify', '10%', '--quality', 'best'));
    }
    const indexes = await convertWithBoth(['toy.ply'], 'a/lod-meta.json', '--levels', 'auto');
    const [index, other] = indexes.map((path) => JSON.parse(readFileSync(path, 'utf8')));
    assert.deepEqual(index, other);
    assert.ok(index.counts.length > 2);
    for (const lod of index.counts.keys()) await assertSameSplats(indexes, { lod });
  });

  test('compares as WASM does', async () => {
    const [a, b, picture] = ['whole.ply', 'part.ply', 'both.png'].map((name) => join(scratch, name));
    writeFileSync(a, await writeSplats(toy(400), { type: 'ply' }));
    writeFileSync(b, await writeSplats(toy(200), { type: 'ply' }));
    const line = ['compare', a, b, '--width', '24', '--side-by-side', picture];
    const { stdout } = await native(...line);
    const scores = await compareSplats(a, b, { width: 24, sideBySide: true });
    const expected = [scores, scores.close, scores.far].flatMap(({ psnr, ssim }) => [psnr.toFixed(2), ssim.toFixed(4)]);
    assert.deepEqual(stdout.match(/[\d.]+/g), expected);
    assert.deepEqual(rowsOf(readFileSync(picture)), rowsOf(Buffer.from(scores.sideBySide)));
    assert.match((await native(...line)).stderr, /exists\. Add --force/);
    assert.match((await native('compare', a, b, '--scale', '2')).stderr, /--scale is not a flag of compare/);
  });

  test('names a bad file and a bad flag, and writes nothing', async () => {
    writeFileSync(join(scratch, 'cut\x1b.spz'), (await writeSplats(toy(99), { type: 'spz' })).subarray(0, -9));
    const cut = await native('convert', 'cut\x1b.spz', 'never.ply');
    assert.equal(cut.code, 1);
    assert.match(cut.stderr, /^error: cut\uFFFD\.spz: .*\(truncated\)/);
    for (const flags of [
      ['--simplify', '0%'],
      ['--simplify', 'half'],
      ['--palette-size', '9'],
      ['--levels', 'auto'],
    ]) {
      const { code, stderr } = await native('convert', 'absent.ply', 'never.ply', ...flags);
      assert.deepEqual([code, stderr.includes(flags[0])], [2, true], stderr);
    }
    assert.ok(!existsSync(join(scratch, 'never.ply')));
  });
});
