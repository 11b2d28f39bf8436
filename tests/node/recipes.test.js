// The programs of docs/recipes.md, run as the page has them.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { after, before, describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { inspect } from 'splatpack';
import { removeTemporaryFolder } from '../../scripts/lib/shell.js';
import { root } from '../support/data.js';
import { randomGaussians } from '../support/gaussians.js';
import { vertexElement, writePly } from '../support/ply.js';
import { blocks } from './manual/pages.js';

// The folder is inside the project, so that the programs can import the package by name.
mkdirSync(join(root, 'build'), { recursive: true });
const folder = mkdtempSync(join(root, 'build/recipes-'));
after(() => removeTemporaryFolder(folder));

const [serverRecipe, batchRecipe] = blocks('js').filter(({ page }) => page === 'docs/recipes.md');
writeFileSync(join(folder, 'server.mjs'), serverRecipe.code);
writeFileSync(join(folder, 'batch.mjs'), batchRecipe.code);

const ply = Buffer.from(writePly([vertexElement(randomGaussians(300, 3))]));
const declaring = (count) => Buffer.from(ply.toString('latin1').replace('vertex 300', `vertex ${count}`), 'latin1');

async function assertIsTheSceneAsSog(path) {
  const { type, splats } = await inspect(join(folder, path), { measureLoss: false });
  assert.deepEqual([type, splats.count], ['sog', 300]);
}

describe('the upload server', { timeout: 120_000 }, () => {
  let server;
  let url;
  before(async () => {
    server = spawn(process.execPath, ['server.mjs', '0'], { cwd: folder, stdio: ['ignore', 'pipe', 'inherit'] });
    const [line] = await once(createInterface(server.stdout), 'line');
    url = `http://127.0.0.1:${JSON.parse(line).port}`;
  });
  after(() => server.kill() && once(server, 'exit'));

  const uploads = () => readdirSync(join(folder, 'uploads'));

  /** Resolves once the whole body has been sent and the whole answer has come. */
  async function post(body, path = '/') {
    const sent = request(url, { method: 'POST', path }).end(body);
    const [[response]] = await Promise.all([once(sent, 'response'), once(sent, 'finish')]);
    return { status: response.statusCode, ...JSON.parse(Buffer.concat(await response.toArray())) };
  }

  async function untilPartialFiles(count, signal) {
    while (uploads().filter((name) => name.endsWith('.part')).length !== count) await setTimeout(10, null, { signal });
  }

  test('stores an upload as a SOG, under a name of its own', async () => {
    const { status, path, warnings } = await post(Buffer.concat([ply, Buffer.alloc(9)]), '/../scene.ply');
    assert.deepEqual([status, warnings[0].code], [201, 'trailing-data']);
    assert.match(path, /^uploads\/[\da-f-]{36}\.sog$/);
    await assertIsTheSceneAsSog(path);
  });

  test('says why it refuses a file, even while the file is still arriving, and keeps none of it', async () => {
    const stored = uploads();
    // More than the sockets' buffers hold.
    const tail = Buffer.alloc(16 << 20);
    for (const [body, status, code, message] of [
      [Buffer.concat([declaring(2_000_001), tail]), 413, 'limit-exceeded', /^(?!.*Raise).*2000001/],
      [ply.subarray(0, -10), 400, 'truncated', /./],
      ['{ "asset": { "version": "2.0" } }', 400, 'wrong-type', /./],
    ]) {
      const answer = await post(body);
      assert.deepEqual([answer.status, answer.code], [status, code]);
      assert.match(answer.message, message);
    }
    assert.deepEqual(uploads(), stored);
  });

  test('takes two uploads at once, and cleans up when their clients disconnect', async ({ signal }) => {
    const stored = uploads();
    const unfinished = [0, 1].map(() => request(url, { method: 'POST' }).on('error', () => {}));
    for (const upload of unfinished) upload.write(ply.subarray(0, 5000));
    await untilPartialFiles(2, signal);
    assert.equal((await post(ply)).status, 503);
    for (const upload of unfinished) upload.destroy();
    await untilPartialFiles(0, signal);
    assert.deepEqual(uploads(), stored);
    assert.equal((await post(ply)).status, 201);
  });
});

test('the batch converts subfolders, goes on after a failure, and skips finished files', async () => {
  for (const path of ['scans/inner', 'converted']) mkdirSync(join(folder, path), { recursive: true });
  const files = { 'bad.ply': ply.subarray(0, -10), 'done.ply': ply, 'inner/good.PLY': ply, 'notes.txt': 'Notes' };
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, 'scans', name), bytes);
  writeFileSync(join(folder, 'converted/done.sog'), 'finished');

  const { status, stderr } = spawnSync(process.execPath, ['batch.mjs', 'scans', 'converted'], { cwd: folder });
  assert.equal(status, 1);
  assert.match(String(stderr), /^bad\.ply failed: /m);
  const written = readdirSync(join(folder, 'converted'), { recursive: true });
  assert.deepEqual(written.sort(), ['done.sog', 'inner', join('inner', 'good.sog')]);
  assert.equal(readFileSync(join(folder, 'converted/done.sog'), 'utf8'), 'finished');
  await assertIsTheSceneAsSog('converted/inner/good.sog');
});
