import assert from 'node:assert/strict';
import { test } from 'node:test';
import { AssetError } from 'splatpack';
import { Retry } from '../../../dist/runtime/retry.js';

/** Fails one try with this reply, and gives whether another is worth making. */
async function failWith(retry, status, headers, code = 'read-failed') {
  await retry.begin(async () => new Response(null, { status, headers }))('https://splats.invalid/', {});
  return retry.failed(new AssetError(code, '', 'It failed.'));
}

test('a timeout, a rate limit and a fault of the server are worth another try, and a denial is not', async () => {
  const statuses = [400, 403, 404, 408, 410, 429, 500, 503];
  const verdicts = await Promise.all(statuses.map((status) => failWith(new Retry(), status)));
  assert.deepEqual(
    statuses.filter((_, i) => verdicts[i]),
    [408, 429, 500, 503],
  );
});

test('damage is worth one more try, and a limit none', async () => {
  const retry = new Retry();
  const damaged = () => failWith(retry, 200, {}, 'invalid-data');
  assert.deepEqual([await damaged(), await damaged()], [true, false]);
  assert.equal(await failWith(new Retry(), 200, {}, 'limit-exceeded'), false);
});

test('Retry-After is read as seconds or as a date, and lasts for one try', async (t) => {
  t.mock.method(Date, 'now', () => Date.UTC(1999, 11, 31, 23, 59, 0));
  for (const [value, delayMs] of [
    ['120', 120_000],
    ['Fri, 31 Dec 1999 23:59:59 GMT', 59_000],
    ['Fri, 31 Dec 1999 20:00:00 GMT', 250],
    ['0', 250],
    ['soon', 250],
    ['99999999999', 600_000],
  ]) {
    const retry = new Retry();
    await failWith(retry, 503, { 'retry-after': value });
    assert.equal(retry.delayMs, delayMs, value);
    await failWith(retry, 503);
    assert.equal(retry.delayMs, 500);
  }
});
