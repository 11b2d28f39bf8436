import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { BACK_ENDS, openHarness } from '../../support/browser.js';

export const BOTH = BACK_ENDS;
export const ALL = BOTH.includes('webgpu') ? [...BOTH, 'webgpu-worker'] : BOTH;

/** `test`, in a browser that has WebGPU. */
export const testWithWebGPU = (...args) => BOTH.includes('webgpu') && test(...args);

/** One browser and one page for a `describe`. Functions run in the page, with page/kit.js, and cannot see this side. */
export function usePage() {
  const shared = {};
  before(async () => {
    shared.harness = await openHarness({ imports: { playcanvas: '/node_modules/playcanvas/build/playcanvas.mjs' } });
    shared.page = await shared.harness.newPage();
  });
  after(() => shared.harness.close());

  /** Runs `work(kit, argument)`. Anything that the page logs as an error fails it too. */
  async function inPage(work, argument) {
    const call = `import('/tests/browser/render/page/kit.js').then((kit) => (${work})(kit, ${JSON.stringify(argument)}))`;
    const result = await shared.page.evaluate(call).finally(() => assert.deepEqual(shared.page.errors.splice(0), []));
    return result;
  }

  /** A test on each back end of `work(stage, kit)`. Other options go to `openStage`. */
  function onStage(name, { backEnds = BOTH, skip, ...options }, work) {
    const staged = `(kit, [backEnd, options]) => kit.withStage(backEnd, options, (stage) => (${work})(stage, kit))`;
    for (const backEnd of backEnds) test(`${name} (${backEnd})`, { skip }, () => inPage(staged, [backEnd, options]));
  }

  return { shared, inPage, onStage };
}
