// <splat-viewer> answers a lost device with a new renderer, whose placements take over the edits of the old ones.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { BACK_ENDS, needsBrowser, openHarness } from '../../support/browser.js';
import { sampleUrl } from '../../support/samples.js';

/** Runs in the page. Gives what a placement's edits are before the losses, and after each. */
async function editAndLose([src, backend]) {
  await import('/dist/splat-viewer.js');
  const { encodeSplats } = await import('splatpack');
  const viewer = document.createElement('splat-viewer');
  Object.assign(viewer.style, { width: '64px', height: '64px' });
  for (const [name, value] of Object.entries({ src, backend })) viewer.setAttribute(name, value);
  document.body.append(viewer);
  await viewer.loaded;

  const { placement } = viewer;
  placement.modifier = {
    uniforms: { lift: 0 },
    glsl: 'SpSplat modifySplat(SpSplat s, uint i) { s.center.y += lift; return s; }',
    wgsl: 'fn modifySplat(g: SpSplat, i: u32) -> SpSplat { var s = g; s.center.y += lift; return s; }',
  };
  placement.uniforms.lift = 50;
  const filled = (length, value) => new Float32Array(length).fill(value);
  const [positions, rotations, scales] = [Float32Array.of(100, 0, 0), filled(4, 0.5), filled(3, 0.1)];
  const far = { count: 1, positions, rotations, scales, colors: filled(3, 1), opacities: filled(1, 1) };
  await placement.update(7, await encodeSplats(far, { axes: 'RDF' }));
  await placement.setState([1, 2], 'hidden');
  await placement.setState([3], 'selected');

  const edits = async () => {
    await viewer.settled();
    const matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 100, 50, 0, 1];
    const queries = [{ state: 'hidden' }, { state: 'selected' }, { shape: 'sphere', matrix }];
    const found = await Promise.all(queries.map((query) => viewer.placement.select(query)));
    return [...found.map((indices) => [...indices]), viewer.placement.uniforms.lift];
  };
  const history = [await edits()];
  for (let losses = 0; losses < 2; losses++) {
    const { device, gl } = viewer.surface;
    if (device) device.destroy();
    else gl.getExtension('WEBGL_lose_context').loseContext();
    await new Promise((resolve) => viewer.addEventListener('ready', resolve));
    history.push(await edits());
  }
  return history;
}

describe('a viewer that loses its device', needsBrowser(), () => {
  let harness;
  before(async () => {
    harness = await openHarness();
  });
  after(() => harness.close());

  for (const backend of BACK_ENDS) {
    test(`keeps states, updates and uniforms (${backend})`, async (t) => {
      const page = await harness.newPage();
      t.after(() => page.close());
      const history = await page.evaluate(editAndLose, [sampleUrl('toy.sog'), backend]);
      assert.deepEqual(history, Array(3).fill([[1, 2], [3], [7], 50]));
    });
  }
});
