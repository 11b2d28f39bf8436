import type { LoadContext } from '../runtime/context.js';
import { AssetError, type Problem, plainProblem } from '../runtime/errors.js';
import { componentsOf, elementBytes, type Format, zeros } from './components.js';
import type { Container } from './container.js';
import type { GltfJson } from './json-types.js';
import { gather, measure, toFloats, type ValueRange } from './kernels.js';
import { type AccessorRow, parseJson, type Tables } from './tables.js';
import type { ComponentArray, IndexArray, SparseAccessor } from './types.js';

export type Overrides = Omit<SparseAccessor, 'base'>;

/** A sparse morph target, as floats, at its weight. */
export interface SparseTerm {
  indices: IndexArray;
  values: Float32Array;
  weight: number;
}

/** What the sparse pass adds to an asset. */
export interface SparseEngine {
  densify(overrides: Overrides, base: ComponentArray | null, row: AccessorRow): ComponentArray;
  /** `sums` has `width` floats for each vertex. */
  addWeighted(sums: Float32Array, width: number, terms: readonly SparseTerm[]): void;
}

/** Thrown on access to data whose error has been reported already. This happens only in `inspect`. */
export class AlreadyReported extends Error {}

/** A file's tables and bytes, which the passes fill in and everything else reads. Arrays keep their stored type. */
export class Asset {
  readonly context: LoadContext;
  readonly container: Container;
  readonly tables: Tables;
  readonly views: (Uint8Array | undefined)[] = [];
  readonly images: (Uint8Array | undefined)[] = [];
  /** Accessors whose base came from Draco. */
  readonly decoded = new Map<number, ComponentArray>();
  readonly overrides = new Map<number, Overrides>();
  sparse: SparseEngine | undefined;
  /** Whether users are given an accessor as floats. */
  wantsFloats: (row: AccessorRow) => boolean = () => false;
  readonly #collect: ((problem: Problem) => void) | undefined;
  #json: GltfJson | undefined;
  #outputBytes = 0;

  /** With `collect`, an error that affects only part of the asset is passed to it instead of being thrown. */
  constructor(context: LoadContext, container: Container, tables: Tables, collect?: (problem: Problem) => void) {
    this.context = context;
    this.container = container;
    this.tables = tables;
    this.#collect = collect;
  }

  get json(): GltfJson {
    this.#json ??= parseJson<GltfJson>(this.container.text);
    return this.#json;
  }

  /** Handles an error from one part of the load. It rethrows, unless problems are being collected. */
  readonly fail = (thrown: unknown): void => {
    if (thrown instanceof AlreadyReported) return;
    if (!this.#collect || !(thrown instanceof AssetError)) throw thrown;
    this.#collect(plainProblem(thrown));
  };

  /** Runs `check` on each accessor that can be read. */
  forEachAccessor(check: (row: AccessorRow, index: number) => void): void {
    this.tables.accessors.forEach((row, index) => {
      try {
        if (row.valid) check(row, index);
      } catch (thrown) {
        row.valid = 0;
        this.fail(thrown);
      }
    });
  }

  /** Counts memory that the result may need against the limit, before it is allocated. */
  reserve(bytes: number, path: string): void {
    this.#outputBytes += bytes;
    this.context.limit('outputBytes', this.#outputBytes, 'The size of the decoded data in bytes', path);
  }

  view(index: number): Uint8Array {
    const bytes = this.views[index];
    if (!bytes) throw new AlreadyReported();
    return bytes;
  }

  read(view: number, offset: number, format: Format, count: number, stride?: number): ComponentArray {
    return gather(this.view(view).subarray(offset), format, count, stride);
  }

  /** Whether an accessor is zeros, apart from its sparse overrides. */
  isZeroBased(index: number): boolean {
    return this.tables.accessors[index].view < 0 && !this.decoded.has(index);
  }

  /** An accessor before sparse substitution; `null` for zeros. */
  base(index: number): ComponentArray | null {
    const row = this.tables.accessors[index];
    if (!row?.valid) throw new AlreadyReported();
    if (this.isZeroBased(index)) return null;
    return this.decoded.get(index) ?? this.read(row.view, row.offset, row, row.count, row.stride);
  }

  dense(index: number): ComponentArray {
    const row = this.tables.accessors[index];
    const base = this.base(index);
    const overrides = this.overrides.get(index);
    return (overrides && this.sparse?.densify(overrides, base, row)) ?? base ?? zeros(row, row.count);
  }

  floats(index: number): Float32Array {
    return toFloats(this.dense(index), this.tables.accessors[index]);
  }

  /** Returns each distinct element of an accessor at least once. A run of zeros of any length counts as one element. */
  distinct(index: number): ComponentArray {
    const row = this.tables.accessors[index];
    if (!row?.valid || !this.isZeroBased(index)) return this.dense(index);
    const values = this.overrides.get(index)?.values ?? [];
    const array = zeros(row, Math.min(row.count, values.length / componentsOf(row) + 1));
    array.set(values);
    return array;
  }

  range(index: number, normalized: boolean | number): ValueRange {
    const row = this.tables.accessors[index];
    return measure(toFloats(this.distinct(index), { ...row, normalized }), componentsOf(row));
  }

  /** The bytes that an accessor takes when it is dense. */
  denseBytes(row: AccessorRow, asFloats: boolean): number {
    return row.count * (asFloats ? 4 * componentsOf(row) : elementBytes(row));
  }
}
