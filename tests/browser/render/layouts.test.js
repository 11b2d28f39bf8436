import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { glsl, wgsl } from 'splatpack/shaders';
import { copyProgram } from '../../../dist/render/webgl2/programs/copy.js';
import { drawProgram } from '../../../dist/render/webgl2/programs/draw.js';
import { pickProgram } from '../../../dist/render/webgl2/programs/pick.js';
import { needsBrowser } from '../../support/browser.js';
import { BOTH, usePage } from './suite.js';

const FORMATS = ['compact', 'tight', 'large'];

test('no GLSL uses the name "packed", and a wrong format is a TypeError', () => {
  for (const format of FORMATS) {
    const from = { format, shDegree: 3, shKind: 'labels' };
    const copies = ['geometry', 'color'].map((writes) => copyProgram({ writes, from, to: format }));
    assert.doesNotMatch([...copies, drawProgram(format), pickProgram(format, [1, 1])].join(), /\bpacked\b/);
  }
  for (const language of [glsl, wgsl]) assert.throws(() => language.read('toString'), TypeError);
});

describe('the shader code of the layouts', needsBrowser(), () => {
  const { inPage } = usePage();

  for (const [backEnd, format] of BOTH.flatMap((name) => FORMATS.map((layout) => [name, layout]))) {
    test(`the ${format} writer stores what the C++ encoder does, within one code (${backEnd})`, () =>
      inPage(
        async (kit, [backEnd, format]) => {
          const { writeOnGpu } = await import('/tests/browser/render/page/planes.js');
          const list = kit.cloud(600).map((splat, i) => ({
            ...splat,
            at: splat.at.map((value) => value * 4 ** ((i % 19) - 8)),
            scale: splat.scale.map((value) => value * 3 ** ((i % 13) - 4)),
          }));
          Object.assign(list[0], {
            rotation: [0.5, 0.5, -0.5, -0.5],
            scale: [0, 1e-7, 1e5],
            color: [-0.2, 1.4, 5],
            opacity: 1,
          });
          Object.assign(list[1], { at: [0, 0, 0], rotation: [0.6, 0.64, 0.48, 0], opacity: 0 });
          Object.assign(list[2], { at: [0.99999994, -1, 0.99999994], opacity: 1.5 });
          const expected = await kit.splatsOf(list, { format });
          const actual = { ...expected, ...(await writeOnGpu(backEnd, format, list)) };

          // For each word of each plane, the widths of its fields. Rotations and tight's positions are compared decoded.
          const [triple, bytes, halves] = [
            [11, 11, 10],
            [8, 8, 8, 8],
            [16, 16],
          ];
          const fields = {
            compact: { color: [triple], transformA: [[32], [32], [32], []], transformB: [bytes] },
            tight: { color: [triple], transformA: [[], [], [], bytes] },
            large: { color: [halves, halves], transformA: [[32], [32], [32], []], transformB: [[], halves] },
          }[format];
          for (const [plane, words] of Object.entries(fields)) {
            for (const [i, word] of actual[plane].entries()) {
              let low = 0;
              for (const width of words[i % words.length]) {
                const code = (value) => Math.floor(value / 2 ** low) % 2 ** width;
                // A GPU may flush the smallest halves to zero.
                const flushed = width === 16 && code(word) === 0 && code(expected[plane][i]) < 1024;
                if (!flushed) kit.near(code(word), code(expected[plane][i]), width === 32 ? 0 : 1, `${plane}[${i}]`);
                low += width;
              }
            }
          }
          const [ours, theirs] = [await kit.decodeSplats(actual), await kit.decodeSplats(expected)];
          const shape = Float32Array.from(ours.scales, (_, i) => [1, 0.5, 0.1][i % 3]);
          for (const [i, { at }] of list.entries()) {
            const step = Math.max(2 ** -11, ...at.map(Math.abs)) * 2 ** -17;
            kit.near(
              ...[ours, theirs].map(({ positions }) => positions.subarray(i * 3, i * 3 + 3)),
              step,
              `centre ${i}`,
            );
            kit.near(
              ours.scales[i * 3],
              theirs.scales[i * 3],
              theirs.scales[i * 3] * (format === 'large' ? 0.001 : 0.09),
              `scale ${i}`,
            );
            const covariances = [ours, theirs].map(({ rotations }) =>
              kit.covarianceOf(kit.halfAxes({ rotations, scales: shape }, i)),
            );
            kit.near(...covariances, format === 'large' ? 0.003 : 0.01, `covariance ${i}`);
          }
        },
        [backEnd, format],
      ));

    test(`the ${format} reader gives what decodeSplats does, at each SH degree (${backEnd})`, () =>
      inPage(
        async (kit, [backEnd, format]) => {
          const { readOnGpu } = await import('/tests/browser/render/page/planes.js');
          const direction = [0.36, -0.48, 0.8];
          for (const shDegree of [0, 1, 2, 3]) {
            const list = kit.cloud(501, { shDegree });
            Object.assign(list[0], {
              at: [500.05, 0.001, -12.34],
              scale: [0, 0.02, 7],
              color: [-0.3, 1.4, 5],
              opacity: 1.5,
            });
            const splats = await kit.splatsOf(list, { format });
            const expected = await kit.decodeSplats(splats);
            const [centres, rotations, scales, colors] = await readOnGpu(backEnd, splats, direction);
            for (let i = 0; i < splats.count; i++) {
              const of = (array, stride, length = stride) => array.subarray(i * stride, i * stride + length);
              kit.near(of(centres, 4, 3), of(expected.positions, 3), 0, `centre ${i}`);
              kit.near(centres[i * 4 + 3], expected.opacities[i], 1e-6, `opacity ${i}`);
              kit.near(of(rotations, 4), of(expected.rotations, 4), 1e-5, `rotation ${i}`);
              kit.near(
                of(scales, 4, 3),
                of(expected.scales, 3),
                1e-4 * Math.max(...of(expected.scales, 3)),
                `scale ${i}`,
              );
              kit.near(
                of(colors, 4, 3),
                kit.colorOf(expected, i, direction),
                1e-5,
                `colour ${i} at degree ${shDegree}`,
              );
            }
          }
        },
        [backEnd, format],
      ));
  }
});
