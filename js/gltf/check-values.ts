// The rules about values, which can be checked only by reading all of them. Each broken one is a warning.
import type { ProblemCode } from '../runtime/codes.js';
import { Rule } from '../wasm/accessor/rules.js';
import type { MainModule } from '../wasm/rules.js';
import { AlreadyReported, type Asset } from './asset.js';
import { componentsOf, FLOAT } from './components.js';
import type { PrimitiveJson } from './json-types.js';
import { forEachWindow, KernelModule } from './kernel-module.js';
import { largestIndex, toFloats } from './kernels.js';
import { agrees, storedRange } from './stored-range.js';
import { Feature, Usage } from './tables.js';
import type { IndexArray } from './types.js';

const scratch = /* @__PURE__ */ new KernelModule<MainModule>({
  file: 'rules.wasm',
  url: () => new URL('../wasm/rules.wasm', import.meta.url),
  glue: () => import('../wasm/rules.js'),
});

/** For each `Rule`: the components that it reads, and what breaks it. */
const RULES = {
  normal: [3, 'a normal that does not have unit length'],
  tangent: [4, 'a tangent that does not have unit length, or whose sign is not 1 or -1'],
  rotation: [4, 'a rotation that does not have unit length'],
  color: [1, 'a colour outside 0 to 1'],
  inverseBind: [16, 'a matrix whose last row is not 0, 0, 0, 1'],
  time: [1, 'a time that is negative, or not later than the one before'],
} as const;

const RULE_OF_ATTRIBUTE = new Map<string, keyof typeof RULES>([
  ['NORMAL', 'normal'],
  ['TANGENT', 'tangent'],
  ['COLOR_0', 'color'],
]);

/** In the order of `InfluenceFault`. */
const INFLUENCE_FAULTS = [
  'a negative weight',
  'weights that do not sum to 1',
  'a joint twice',
  'a joint that its skin does not have',
];

/** More than this many joints for one vertex do not fit the window, and no engine draws them. */
const MAX_JOINT_SETS = 64;

class ValueChecker {
  readonly #asset: Asset;
  readonly #done = new Set<string>();

  constructor(asset: Asset) {
    this.#asset = asset;
  }

  #warn(code: ProblemCode, path: string, text: string): void {
    this.#asset.context.warn({ code, path, message: `${path} ${text}.` });
  }

  /** Runs a check unless it has run before, or its data cannot be read. */
  #once(key: string, check: () => void): void {
    if (this.#done.has(key)) return;
    this.#done.add(key);
    try {
      check();
    } catch (thrown) {
      this.#asset.fail(thrown);
    }
  }

  /** An accessor that an extension fills, or that is all zeros, has no values to check. */
  #hasData(index: number): boolean {
    if (!this.#asset.tables.accessors[index]?.valid) throw new AlreadyReported();
    return !this.#asset.isZeroBased(index) || this.#asset.overrides.has(index);
  }

  /** Codecs change values, so a file's bounds and sums hold only for uncompressed data. */
  #isLossy(index: number): boolean {
    const { tables, decoded } = this.#asset;
    return decoded.has(index) || tables.views[tables.accessors[index].view]?.compressed > 0;
  }

  checkRange(index: number): void {
    const asset = this.#asset;
    const row = asset.tables.accessors[index];
    if (!this.#hasData(index) || row.count === 0) return;
    const path = `/accessors/${index}`;
    if (row.usage & Usage.indices && row.rows === 1 && row.componentType !== FLOAT) {
      const indices = asset.distinct(index) as IndexArray;
      const restart = 256 ** indices.BYTES_PER_ELEMENT - 1;
      if (largestIndex(indices) === restart) this.#warn('rule-broken', path, `holds ${restart}, which restarts strips`);
    }
    const json = asset.json.accessors?.[index];
    if (row.componentType !== FLOAT && !json?.min && !json?.max) return;
    const range = storedRange(asset, index);
    if (range.nonFinite > 0) this.#warn('non-finite-value', path, `has ${range.nonFinite} NaN or infinite values`);
    if (range.nonFinite > 0 || this.#isLossy(index)) return;
    for (const name of ['min', 'max'] as const) {
      const declared = json?.[name];
      if (!Array.isArray(declared) || !declared.every(Number.isFinite) || agrees(declared, range[name])) continue;
      const text = `is [${declared.slice(0, 16)}], but the data's is [${range[name]}]`;
      this.#warn('bounds-mismatch', `${path}/${name}`, text);
    }
  }

  /** Checks every `step`th element, from number `start` on. */
  checkRule(name: keyof typeof RULES, index: number, start = 0, step = 1): void {
    this.#once(`${name} ${index}`, () => {
      const [size, text] = RULES[name];
      const row = this.#asset.tables.accessors[index];
      if (!this.#hasData(index) || (name !== 'color' && componentsOf(row) !== size)) return;
      const inOrder = name === 'time' || step > 1;
      const floats = toFloats(inOrder ? this.#asset.dense(index) : this.#asset.distinct(index), row);
      const { job, input } = scratch;
      const width = size * step;
      let broken = false;
      // Each step fills half a window, which leaves room for the previous step's last time.
      forEachWindow(Math.floor(floats.length / width), 8 * width, (first, end) => {
        if (broken) return;
        const from = name === 'time' ? Math.max(0, first - 1) : first;
        job.write(input, floats.subarray(from * width + start * size, end * width));
        broken = !job.api.holds(Rule[name], input, end - from, width);
      });
      if (broken) this.#warn('rule-broken', `/accessors/${index}`, `has ${text}`);
    });
  }

  checkInfluences({ attributes }: PrimitiveJson, jointCount: number): void {
    const pairs: number[] = [];
    for (let set = 0; `JOINTS_${set}` in attributes && `WEIGHTS_${set}` in attributes; set++) {
      pairs.push(attributes[`JOINTS_${set}`], attributes[`WEIGHTS_${set}`]);
    }
    this.#once(`${pairs} ${jointCount}`, () => {
      const rows = pairs.map((index) => this.#asset.tables.accessors[index]);
      if (pairs.length === 0 || pairs.length > 2 * MAX_JOINT_SETS) return;
      if (!pairs.every((index, i) => this.#hasData(index) && !this.#isLossy(index) && componentsOf(rows[i]) === 4))
        return;
      const arrays = pairs.map((index) => this.#asset.floats(index));
      const { job, input } = scratch;
      let faults = 0;
      forEachWindow(Math.min(...rows.map(({ count }) => count)), 16 * pairs.length, (first, end) => {
        for (const [i, array] of arrays.entries()) {
          job.write(input + i * 16 * (end - first), array.subarray(4 * first, 4 * end));
        }
        faults |= job.api.influenceFaults(input, end - first, pairs.length / 2, jointCount);
      });
      INFLUENCE_FAULTS.forEach((text, bit) => {
        const path = `/accessors/${pairs[bit < 2 ? 1 : 0]}`;
        if (faults & (1 << bit))
          this.#once(path + text, () => this.#warn('rule-broken', path, `gives a vertex ${text}`));
      });
    });
  }
}

export async function checkValues(asset: Asset): Promise<void> {
  const checker = new ValueChecker(asset);
  asset.forEachAccessor((_, index) => checker.checkRange(index));
  // The objects that refer to accessors can be traversed only if they have no errors of their own.
  if (asset.tables.features & Feature.brokenConsumers) return;
  await scratch.open();
  const { meshes, nodes, skins, animations } = asset.json;

  const fewestJoints = new Map<number, number>();
  for (const { mesh, skin } of nodes ?? []) {
    const count = skins?.[skin ?? -1]?.joints.length;
    if (mesh != null && count !== undefined) fewestJoints.set(mesh, Math.min(count, fewestJoints.get(mesh) ?? count));
  }
  meshes?.forEach(({ primitives }, mesh) => {
    for (const primitive of primitives) {
      for (const [name, rule] of RULE_OF_ATTRIBUTE) {
        if (name in primitive.attributes) checker.checkRule(rule, primitive.attributes[name]);
      }
      checker.checkInfluences(primitive, fewestJoints.get(mesh) ?? 2 ** 16);
    }
  });
  for (const { inverseBindMatrices: index } of skins ?? []) if (index != null) checker.checkRule('inverseBind', index);
  for (const { channels, samplers } of animations ?? []) {
    for (const { sampler, target } of channels) {
      const { input, output, interpolation } = samplers[sampler];
      const isCubic = interpolation === 'CUBICSPLINE';
      checker.checkRule('time', input);
      if (target.path === 'rotation') checker.checkRule('rotation', output, isCubic ? 1 : 0, isCubic ? 3 : 1);
    }
  }
}
