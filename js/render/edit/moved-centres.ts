// The sort worker knows a file's centres. Those that an edit has moved are read back from the work buffer for it.

import { same } from '../../math/matrix.js';
import { endOf, mergeIntoFew, mergeRanges, type Range, totalCount } from '../../math/range.js';
import { pause } from '../../runtime/waiting.js';
import { layoutOf } from '../../splat/layouts.js';
import type { Stages } from '../copy/stages.js';
import { createTemporary, type Plane, type Planes } from '../gpu/planes.js';
import { runWithin, slotsOf } from '../gpu/slots.js';
import type { CentreStore } from '../load/storage.js';
import type { Instance, PlacedRun, RunPart } from '../world/instance.js';
import { CHECKSUM_UNIFORMS, type EditDevice, SLOTS_A_CHECKSUM } from './device.js';

/** A read-back occupies the main thread and the bus, so large ones start at most twenty times a second. */
const [SPLATS_A_MILLISECOND, MAX_INTERVAL_MS] = [10_000, 50];

/** What the worker was last sent: the slots, their checksum, and whether that equalled the previous checksum. */
interface LastReading {
  key: unknown[];
  checksum: Uint32Array;
  isStill: boolean;
}

/**
 * At most one read-back is in flight, and it never blocks a frame. The next one reads whatever has moved meanwhile.
 * Once two have found the same centres, as under a modifier that only changes colours, only a checksum is read.
 */
export class MovedCentres {
  readonly #stages: Stages;
  readonly #device: EditDevice;
  readonly #instance: Instance;
  readonly #sorter: CentreStore;
  /** The runs that have centres of their own in the worker. */
  readonly #known = new Set<PlacedRun>();
  readonly #stale = new Map<PlacedRun, Range[]>();
  #reading: object | null = null;
  #last: LastReading | null = null;

  constructor(stages: Stages, device: EditDevice, instance: Instance, sorter: CentreStore) {
    this.#stages = stages;
    this.#device = device;
    this.#instance = instance;
    this.#sorter = sorter;
  }

  get busy(): boolean {
    return this.#reading !== null;
  }

  /** Records that these splats of a run's set have just been written. */
  note(part: RunPart): void {
    const { run } = part;
    const ranges = run.moved ? [...(this.#stale.get(run) ?? []), part] : [{ first: run.first, count: run.copied }];
    this.#stale.set(run, mergeIntoFew(ranges));
  }

  /** Starts a read-back, if one is due. `planes` must be up to date. */
  read({ transformA }: Planes): void {
    const { runs } = this.#instance;
    for (const run of this.#known) if (!runs.has(run)) this.#drop(run);
    if (this.#reading || !transformA) return;
    const parts = [...this.#stale].flatMap(([run, ranges]) =>
      runs.has(run) ? ranges.map((range) => ({ run, ...range })) : [],
    );
    this.#stale.clear();
    if (parts.length === 0) return;

    const reading = {};
    this.#reading = reading;
    // This fails only if the context or device is lost. Everything is then copied again, or the renderer has ended.
    void this.#readParts(transformA, parts, () => this.#reading === reading)
      .catch(() => {})
      .finally(() => {
        if (this.#reading === reading) this.#reading = null;
        this.#stages.changed();
      });
  }

  async #readParts(transformA: Plane, parts: RunPart[], isWanted: () => boolean): Promise<void> {
    const { world, workBuffer } = this.#stages;
    const { format } = workBuffer;
    const { runs, origin } = this.#instance;
    const spans = parts.map((part) => slotsOf(runWithin(part.run, part)));
    const key = [format, ...origin, ...parts.flatMap(({ run, first, count }) => [run, first, count])];
    const last = this.#last && same(this.#last.key, key) ? this.#last : null;
    const interval = pause(Math.min(MAX_INTERVAL_MS, totalCount(spans) / SPLATS_A_MILLISECOND));
    const [checksum, arrays] = await Promise.all([
      this.#checksumOf(transformA, spans),
      last?.isStill ? null : this.#device.read(transformA, spans),
    ]);
    if (!isWanted()) return;
    const isStill = last?.checksum.every((word, i) => word === checksum[i]) ?? false;
    if (!arrays && !isStill) {
      // The centres have begun to move, so the next read-back is a full one, and starts without delay.
      this.#last = null;
      for (const part of parts) this.note(part);
      return;
    }
    this.#last = { key, checksum, isStill };
    for (const [i, { run, first }] of parts.entries()) {
      if (!arrays || isStill || !runs.has(run)) continue;
      const sorterId = run.moved?.sorterId ?? this.#sorter.addCentres(run.count);
      world.setMovedCentres(run, { sorterId, origin });
      this.#known.add(run);
      this.#sorter.setCentres(sorterId, format, { first: first - run.first, transformA: arrays[i] }, true);
      this.#stages.changed();
    }
    await interval;
  }

  /** Hashes the positions in all slots from the first of `spans` to the last. */
  async #checksumOf(transformA: Plane, spans: readonly Range[]): Promise<Uint32Array> {
    const { backend, workBuffer } = this.#stages;
    const [slots] = mergeRanges(spans, Number.POSITIVE_INFINITY);
    const texels = Math.ceil(slots.count / SLOTS_A_CHECKSUM);
    const words = layoutOf(workBuffer.format).sharesExponent ? 2 : 3;
    const uniforms = (width: number): Uint32Array =>
      CHECKSUM_UNIFORMS.pack({ width, firstSlot: slots.first, endSlot: endOf(slots), words });
    const answer = createTemporary(backend, texels, 4);
    this.#device.checksum({ transformA, uniforms, answer, texels });
    const reading = this.#device.read(answer, [{ first: 0, count: texels }]);
    backend.destroy(answer);
    return (await reading)[0];
  }

  #drop(run: PlacedRun): void {
    if (run.moved) this.#sorter.removeCentres(run.moved.sorterId);
    this.#stages.world.setMovedCentres(run, undefined);
    this.#known.delete(run);
  }

  /** Goes back to the file's centres. */
  clear(): void {
    for (const run of this.#known) this.#drop(run);
    this.#stale.clear();
    this.#reading = this.#last = null;
  }
}
