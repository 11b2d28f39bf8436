import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { createReadStream, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { loadSplats, streamGaussians } from 'splatpack';
import { randomGaussians } from '../../support/gaussians.js';
import { inChunks, vertexElement, writePly } from '../../support/ply.js';
import { serve } from '../../support/server.js';

const bytes = writePly([vertexElement(randomGaussians(3000, 1))]);
const untouched = bytes.slice();
const expected = await loadSplats(bytes);

const folder = mkdtempSync(join(tmpdir(), 'splatpack-'));
const path = join(folder, 'a scene #1.ply');
writeFileSync(path, bytes);
const server = await serve(
  { '/': folder },
  {
    intercept(request, response) {
      const packed = request.url === '/gzip' && gzipSync(bytes);
      if (packed)
        return response.writeHead(200, { 'content-encoding': 'gzip', 'content-length': packed.length }).end(packed);
      if (request.url !== '/dropped') return false;
      response
        .writeHead(200, { 'content-length': bytes.length })
        .write(bytes.subarray(0, 9000), () => response.destroy());
      return true;
    },
  },
);
const url = `${server.url}/${encodeURIComponent('a scene #1.ply')}`;
after(() => server.close().then(() => rmSync(folder, { recursive: true })));

/** Gives the start of the file, then waits for ever. */
function stalled(onCancel) {
  return new ReadableStream({ start: (controller) => controller.enqueue(bytes.slice(0, 200_000)), cancel: onCancel });
}

for (const worker of [false, true]) {
  describe(worker ? 'in a worker' : 'on this thread', () => {
    for (const [kind, source] of Object.entries({
      'an ArrayBuffer': () => bytes.buffer,
      'a view at an odd offset': () => new DataView(Uint8Array.from([7, ...bytes, 7]).buffer, 1, bytes.length),
      'a Blob': () => new Blob([bytes]),
      'a File': () => new File([bytes], 'scene.dat'),
      'a Response': () => new Response(bytes),
      'a ReadableStream': () => new Blob([bytes]).stream(),
      'an async iterable that reuses its buffer': () => inChunks(bytes, () => 7001),
      'a Node stream': () => createReadStream(path),
      'a path': () => path,
      'a file URL': () => pathToFileURL(path),
      'a URL string': () => url,
      'a URL': () => new URL(url),
      'a URL served with gzip': () => `${server.url}/gzip`,
    })) {
      test(`${kind} gives the same splats, with progress that rises to the file's size`, async () => {
        const steps = [];
        assert.deepEqual(await loadSplats(source(), { worker, onProgress: (step) => steps.push(step) }), expected);
        assert.deepEqual(steps.at(-1), { loaded: bytes.length, total: bytes.length });
        assert.ok(steps.every(({ loaded }, i) => loaded >= (steps[i - 1]?.loaded ?? 0)));
        assert.deepEqual(bytes, untouched);
      });
    }

    test("requests go through the caller's fetch", async () => {
      const asked = [];
      const fetch = async (address) => asked.push(address) && new Response(bytes);
      assert.deepEqual(await loadSplats('https://assets.invalid/a.ply', { worker, fetch }), expected);
      assert.deepEqual(asked, ['https://assets.invalid/a.ply']);
    });

    test('a file that cannot be read says why, without the secrets in its URL', async () => {
      const failure = (source) =>
        loadSplats(source, { worker }).then(assert.fail, (error) => `${error.code}: ${error.message}`);
      assert.match(await failure(`${server.url}/none.ply?token=secret`), /^read-failed: .*none\.ply".*404/);
      assert.match(await failure(`${server.url}/dropped`), /^read-failed/);
      assert.match(await failure(join(folder, 'none.ply')), /^read-failed: .*none\.ply.*no such file/);
      await assert.rejects(loadSplats(join(folder, 'none.ply')), ({ cause }) => cause.code === 'ENOENT');
      assert.match(await failure(folder), /^read-failed: .*directory/);
    });

    test("an abort rejects with the signal's reason and cancels a stalled source", async () => {
      const reason = new Error('enough');
      await assert.rejects(
        loadSplats(bytes, { worker, signal: AbortSignal.abort(reason) }),
        (error) => error === reason,
      );
      const controller = new AbortController();
      let cancelled = false;
      const source = stalled(() => {
        cancelled = true;
      });
      const onProgress = () => setTimeout(() => controller.abort(reason));
      await assert.rejects(
        loadSplats(source, { worker, signal: controller.signal, onProgress }),
        (error) => error === reason,
      );
      assert.ok(cancelled);
    });

    test("an error from the caller's own callback comes back as it is", async () => {
      const mine = new RangeError('mine');
      await assert.rejects(
        loadSplats(bytes, { worker, onProgress: () => assert.fail(mine) }),
        (error) => error === mine,
      );
    });

    test('each limit refuses by name, without waiting for the rest of the file', async () => {
      for (const [name, value] of Object.entries({
        splats: 2999,
        inputBytes: 250_000,
        outputBytes: 119_999,
        headerBytes: 100,
      })) {
        const refusal = { name: 'AssetError', code: 'limit-exceeded', message: new RegExp(`limits\\.${name}`) };
        await assert.rejects(loadSplats(stalled(), { worker, limits: { [name]: value } }), refusal);
      }
      const limits = { splats: 3000, inputBytes: bytes.length, outputBytes: 120_000 };
      assert.deepEqual(await loadSplats(bytes, { worker, limits }), expected);
    });

    test('a wrong argument is a TypeError', async () => {
      const text = (async function* () {
        yield 'ply\n';
      })();
      for (const [source, options] of [
        [42],
        [null],
        [{}],
        [text],
        [bytes, { limits: { splat: 1 } }],
        [bytes, { onProgress: 1 }],
      ]) {
        await assert.rejects(loadSplats(source, { worker, ...options }), TypeError);
      }
    });

    test('loads that run at once do not mix', async () => {
      const files = Array.from({ length: 12 }, (_, i) => writePly([vertexElement(randomGaussians(400 + i, i % 4, i))]));
      const together = await Promise.all(
        files.map((file) =>
          loadSplats(
            inChunks(file, () => 4000),
            { worker },
          ),
        ),
      );
      for (const [i, file] of files.entries()) assert.deepEqual(together[i], await loadSplats(file));
    });
  });
}

test('leaving streamGaussians early cancels its source', async () => {
  const long = writePly([vertexElement(randomGaussians(17_000))]).subarray(0, -1);
  let cancelled = false;
  const cancel = () => {
    cancelled = true;
  };
  for await (const _ of streamGaussians(
    new ReadableStream({ start: (controller) => controller.enqueue(long), cancel }),
  ))
    break;
  assert.ok(cancelled);
});

test('many loads on one signal make Node suspect no leak, and all end when it aborts', async () => {
  const controller = new AbortController();
  const loads = Array.from({ length: 15 }, () =>
    loadSplats(stalled(), { signal: controller.signal }).catch((reason) => reason),
  );
  assert.equal(getEventListeners(controller.signal, 'abort').length, 1);
  controller.abort('stop');
  assert.deepEqual(await Promise.all(loads), Array(15).fill('stop'));
});
