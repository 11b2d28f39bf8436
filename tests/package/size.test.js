// size-ceilings.json holds each page's ceiling in gzipped bytes, and the chunks that it may fetch.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { launchBrowser, needsBrowser } from '../support/browser.js';
import { measureDownload, PAGES } from './downloads.js';

const ceilings = JSON.parse(readFileSync(new URL('size-ceilings.json', import.meta.url), 'utf8'));

describe('download size', needsBrowser(), () => {
  let browser;
  before(async () => {
    browser = await launchBrowser();
  });
  after(() => browser.close());

  for (const name of Object.keys(PAGES)) {
    test(name, async (t) => {
      const files = await measureDownload(browser, name);
      const bytes = files.reduce((sum, [, size]) => sum + size, 0);
      t.diagnostic(`${bytes} bytes: ${files.map((file) => file.join(' ')).join(', ')}`);
      assert.deepEqual(
        files.map(([file]) => file).filter((file) => !ceilings[name].chunks.includes(file)),
        [],
      );
      assert.ok(bytes <= ceilings[name].bytes, `${bytes} bytes is past the ceiling of ${ceilings[name].bytes}`);
    });
  }
});
