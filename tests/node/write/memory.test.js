// Scenes that are too large for a type, or for the memory that there is.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { convertSplats, writeSplats } from 'splatpack';
import { WasmJob } from '../../../dist/runtime/wasm.js';
import { root } from '../../support/data.js';
import { vertexElement, writePly } from '../../support/ply.js';
import { convert, latticeScene } from './support.js';

/** A PLY at degree 3 that promises `count` splats, and ends after its header. */
async function* promising(count) {
  const numbered = (name, length) => Array.from({ length }, (_, i) => `${name}_${i}`);
  const names = [
    ...'xyz',
    'opacity',
    ...Object.entries({ f_dc: 3, f_rest: 45, scale: 3, rot: 4 }).flatMap((e) => numbered(...e)),
  ];
  const properties = names.map((name) => `property float ${name}\n`).join('');
  yield Buffer.from(`ply\nformat binary_little_endian 1.0\nelement vertex ${count}\n${properties}end_header\n`);
}

test('a scene past the limit of its type is refused before any splat is read', async () => {
  // The figures of docs/writing.md.
  for (const [type, fits, tooMany] of [
    ['compressed-ply', 31e6, 32e6],
    ['ksplat', 30e6, 31e6],
    ['sog', 22e6, 23e6],
    ['glb', 17e6, 18e6],
  ]) {
    await assert.rejects(convert(promising(fits), { type }), { code: 'truncated' });
    await assert.rejects(convert(promising(tooMany), { type }), { code: 'limit-exceeded', message: /maxShDegree/ });
  }
});

test('a heap that cannot grow gives out-of-memory, and the next conversion works', () => {
  const program = `
    import { writeSplats } from 'splatpack';
    const scene = (count) => {
      const ones = (width) => new Float32Array(width * count).fill(1);
      return { count, positions: ones(3), rotations: ones(4), scales: ones(3), colors: ones(3), opacities: ones(1) };
    };
    for (const type of ['compressed-ply', 'ksplat', 'sog']) {
      // The first fills the heap as it is held, the second as it is put in order.
      for (const count of [500000, 330000, 9]) {
        console.log(await writeSplats(scene(count), { type }).then(() => 'written', (error) => error.code));
      }
    }`;
  const flags = [`--wasm-max-mem-pages=${24 * 16}`, '--input-type=module'];
  const printed = execFileSync(process.execPath, [...flags, '--eval', program], { cwd: root, encoding: 'utf8' });
  assert.equal(printed, 'out-of-memory\nout-of-memory\nwritten\n'.repeat(3));
});

test('every type gives the same bytes from the upper half of the heap', async (t) => {
  const scene = latticeScene(300, 1);
  const types = ['ply', 'compressed-ply', 'spz', 'splat', 'ksplat', 'sog', 'glb'];
  const writeAll = () => Promise.all(types.map((type) => writeSplats(scene, { type, translate: [1, 2, 3] })));
  const expected = await writeAll();
  // Jobs share an instance, so those that nobody reads push the others' memory up. Each has room for many columns.
  const wide = vertexElement(latticeScene(1, 0));
  for (let i = 0; i < 1000; i++) wide.properties.push({ name: `column_${i}`, type: 'double', values: [0] });
  const file = writePly([wide]);
  const read = t.mock.method(WasmJob.prototype, 'copy');
  const hasReadUpperHalf = () => read.mock.calls.some((call) => call.arguments[0] > 2 ** 31);
  const unread = [];
  do {
    unread.push(convertSplats(file, { type: 'ply' }).getReader());
    await unread.at(-1).read();
  } while (!hasReadUpperHalf());
  read.mock.resetCalls();
  assert.deepEqual(await writeAll(), expected);
  assert.ok(hasReadUpperHalf());
  for (const reader of unread) await reader.cancel();
});
