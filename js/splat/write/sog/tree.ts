// The index of a streamed SOG: which file has each leaf's splats, and the tree over the leaves.
import type { Settings } from '../../edit/request.js';
import type { Bounds, SceneTraits, Vec3 } from '../../types.js';
import { encodeText } from '../bytes.js';
import type { WrittenFile } from '../types.js';
import { expectWhole } from '../writer.js';
import { countOf, type FilePlan, metadataJson, modelOf, shortest } from './files.js';

export const LEAF_SPLATS = 8192;
export const FILE_SPLATS = 262144;

/** By level. */
type Lods = Record<number, { file: number; offset: number; count: number }>;
export type Leaf = { bound: Bounds; lods: Lods };
type Node = Leaf | { bound: Bounds; children: Node[] };

/** A file of one level, with the leaf of each run. */
export interface LevelPlan extends FilePlan {
  level: number;
  leaves: number[];
}

export function expectTreeSettings({ leafSplats, fileSplats }: Pick<Settings, 'leafSplats' | 'fileSplats'>): void {
  expectWhole(leafSplats, 'leafSplats', 16, 2 ** 26);
  expectWhole(fileSplats, 'fileSplats', 16, 2 ** 26);
}

export function unite(a: Bounds, b: Bounds): Bounds {
  const corner = (end: 'min' | 'max') => a[end].map((value, axis) => Math[end](value, b[end][axis])) as Vec3;
  return { min: corner('min'), max: corner('max') };
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** The tree over leaves in their order, whose number is a power of two. Those with no splats are left out. */
function joinLeaves(leaves: readonly Leaf[]): Node[] {
  if (leaves.length === 1) {
    const [{ bound, lods }] = leaves;
    if (Object.keys(lods).length === 0) return [];
    return [{ bound: { min: bound.min.map(shortest) as Vec3, max: bound.max.map(shortest) as Vec3 }, lods }];
  }
  const children = [leaves.slice(0, leaves.length / 2), leaves.slice(leaves.length / 2)].flatMap(joinLeaves);
  return children.length < 2 ? children : [{ bound: unite(children[0].bound, children[1].bound), children }];
}

/** Shares each level's leaves among files of about equal size. `counts` are by level, and then by leaf. */
export function planFiles(counts: readonly number[][], fileSplats: number): { plans: LevelPlan[]; lods: Lods[] } {
  const plans: LevelPlan[] = [];
  const lods = counts[0].map((): Lods => ({}));
  let first = 0;
  for (const [level, leafCounts] of counts.entries()) {
    const share = sum(leafCounts) / Math.ceil(sum(leafCounts) / fileSplats);
    const before = plans.length;
    let plan: LevelPlan | undefined;
    for (const [leaf, count] of leafCounts.entries()) {
      if (count === 0) continue;
      if (!plan || first - plan.first >= share || first - plan.first + count > fileSplats) {
        plan = { folder: `${level}_${plans.length - before}/`, first, runs: [], level, leaves: [] };
        plans.push(plan);
      }
      lods[leaf][level] = { file: plans.length - 1, offset: first - plan.first, count };
      plan.runs.push(count);
      plan.leaves.push(leaf);
      first += count;
    }
  }
  return { plans, lods };
}

interface Tree {
  leaves: readonly Leaf[];
  plans: readonly LevelPlan[];
  hasEnvironment: boolean;
  traits: SceneTraits;
}

export function indexFile({ leaves, plans, hasEnvironment, traits }: Tree): WrittenFile {
  const counts: number[] = [];
  for (const plan of plans) counts[plan.level] = (counts[plan.level] ?? 0) + countOf(plan);
  const index = {
    version: 1,
    asset: { generator: 'splatpack' },
    count: sum(counts),
    counts,
    lodLevels: counts.length,
    model: modelOf(traits),
    environment: hasEnvironment ? 'env/meta.json' : undefined,
    filenames: plans.map(({ folder }) => `${folder}meta.json`),
    tree: joinLeaves(leaves)[0],
    ...metadataJson(traits),
  };
  return { path: 'lod-meta.json', bytes: encodeText(JSON.stringify(index)) };
}
