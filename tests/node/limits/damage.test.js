// A fixed few of the inputs that `npm run fuzz -- api` tries.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { AssetError } from 'splatpack';
import { load, trial } from '../../fuzz/trial.js';
import { specimens } from '../../support/specimens.js';

const ROUNDS = 40;

describe('a cut file is refused, a damaged one gives a result or an AssetError, and the next load works', () => {
  for (const [index, [name, specimen]] of Object.entries(specimens).entries()) {
    test(name, async () => {
      const loaded = async () => {
        const result = await load(specimen);
        return result.glb ?? result;
      };
      const expected = await loaded();
      // An odd length is never whole .splat records, and the last value of an ASCII PLY may lose digits unnoticed.
      const { length } = specimen.file;
      for (const cut of [1, 7, 21, length / 3, length / 2, length - (name === 'ASCII PLY' ? 30 : 3)]) {
        await assert.rejects(load({ ...specimen, file: specimen.file.subarray(0, cut | 1) }), AssetError, `${cut}`);
      }
      const outcomes = new Set();
      for (let round = 0; round < ROUNDS; round++) outcomes.add(await trial(specimen, index * ROUNDS + round));
      assert.ok(outcomes.size > 1, `every change gave ${[...outcomes]}`);
      assert.deepEqual(await loaded(), expected);
    });
  }
});
