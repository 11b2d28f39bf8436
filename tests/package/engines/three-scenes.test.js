import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { needsBrowser } from '../../support/browser.js';
import '../../support/samples.js';
import { assertMatches, assertNear, THREE_RENDERERS, usePage } from './harness.js';

const [RED, GREEN, BLUE] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

const assertColors = (actual, expected) => {
  for (const [name, color] of Object.entries(expected)) assertNear(actual[name], color, 0.02, name);
};

for (const kind of THREE_RENDERERS) {
  describe(`splats in a scene of ${kind}`, needsBrowser(), () => {
    const inPage = usePage('three-scenes');
    const run = (name, ...args) => inPage(name, kind, ...args);

    const settings = {
      'with no background': {},
      'on a background': { background: '#a86' },
      multisampled: { antialias: true },
    };
    for (const [name, parameters] of kind === 'WebGLRenderer' ? [] : Object.entries(settings)) {
      test(`${kind} agrees with WebGLRenderer ${name}`, async (t) =>
        assertMatches(t, await run('againstWebGl', parameters), { minPsnr: 45, maxMeanError: 0.01 }));
    }

    test('take a modifier, regions and states, which a clone keeps, and are picked by index', async () => {
      const { scores, counts, pick } = await run('edits');
      assert.ok(
        scores.every((score) => score >= 45),
        `${scores} dB`,
      );
      assert.ok(counts[0] > 20 && counts[1] === counts[0] + 300, `${counts}`);
      // The mat's top, which the modifier has moved by 0.2.
      assertNear(pick, [1, 0, 0.7], 0.1);
    });

    test('take fog', async () => {
      // At a distance of 5: a quarter of the way through smoothstep, and 1 - 1/e.
      const [linear, exponential] = [5 / 32, 1 - Math.exp(-1)].map((fog) => [1 - fog, 0, fog]);
      assertColors(await run('fog'), { linear, exponential, exempt: RED });
    });

    test('are clipped by their own planes', async () => {
      const global = kind === 'WebGLRenderer' ? GREEN : RED;
      assertColors(await run('clipping'), { one: GREEN, any: BLUE, all: GREEN, global });
    });

    test('cast shadows', async () => {
      for (const [light, [lit, shaded]] of Object.entries(await run('shadows')))
        assert.ok(lit > 0.5 && shaded < 0.2, `${light}: ${lit} and ${shaded}`);
    });

    test('are never missing from a frame when they replace others, or are shown again', async () =>
      assertColors(await run('blinks'), { replaced: GREEN, afterwards: GREEN, shownAgain: GREEN, large: BLUE }));

    // Reversed depth comes last: WebGPURenderer leaves it on a camera that all the renderers of a page share.
    for (const parameters of [{}, { logarithmicDepthBuffer: true }, { reversedDepthBuffer: true }]) {
      test(`are hidden by meshes, and write depth if their material does: ${JSON.stringify(parameters)}`, async () => {
        assertColors(await run('besideWall', parameters), [RED, GREEN]);
        assertColors(await run('depthWrite', parameters), [GREEN, RED, GREEN]);
      });
    }
  });
}
