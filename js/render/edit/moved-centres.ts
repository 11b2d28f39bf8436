// The sort worker knows a file's centres. Those that an edit has moved are read back from the work buffer for it.

import { mergeIntoFew, type Range, totalCount } from '../../math/range.js';
import { pause } from '../../runtime/abort.js';
import type { Planes } from '../gpu/planes.js';
import { runWithin, slotsOf } from '../gpu/slots.js';
import type { CentreStore } from '../load/storage.js';
import type { Stages } from '../stages.js';
import type { Instance, PlacedRun, RunPart } from '../world/instance.js';
import type { EditDevice } from './device.js';

/** A reading takes the main thread and the bus, so large ones begin no more than twenty times a second. */
const [SPLATS_A_MILLISECOND, LONGEST_TURN_MS] = [10_000, 50];

/** One reading is in flight, and none holds up a frame. The next takes whatever has moved meanwhile. */
export class MovedCentres {
  readonly #stages: Stages;
  readonly #device: EditDevice;
  readonly #instance: Instance;
  readonly #sorter: CentreStore;
  /** The runs that have centres of their own in the worker. */
  readonly #known = new Set<PlacedRun>();
  readonly #stale = new Map<PlacedRun, Range[]>();
  #reading: object | null = null;

  constructor(stages: Stages, device: EditDevice, instance: Instance, sorter: CentreStore) {
    this.#stages = stages;
    this.#device = device;
    this.#instance = instance;
    this.#sorter = sorter;
  }

  get busy(): boolean {
    return this.#reading !== null;
  }

  /** These splats of a run's set have just been written. */
  note(part: RunPart): void {
    const { run } = part;
    const ranges = run.moved ? [...(this.#stale.get(run) ?? []), part] : [{ first: run.first, count: run.copied }];
    this.#stale.set(run, mergeIntoFew(ranges));
  }

  /** Starts a reading, if one is due. `planes` must be up to date. */
  read({ transformA }: Planes): void {
    const { runs, origin } = this.#instance;
    for (const run of this.#known) if (!runs.has(run)) this.#drop(run);
    if (this.#reading || !transformA) return;
    const parts = [...this.#stale].flatMap(([run, ranges]) =>
      runs.has(run) ? ranges.map((range) => ({ run, ...range })) : [],
    );
    this.#stale.clear();
    if (parts.length === 0) return;

    const { world, workBuffer } = this.#stages;
    const { format } = workBuffer;
    const spans = parts.map((part) => slotsOf(runWithin(part.run, part)));
    const reading = {};
    const handOver = (arrays: Uint32Array[]): void => {
      if (this.#reading !== reading) return;
      for (const [i, { run, first }] of parts.entries()) {
        if (!runs.has(run)) continue;
        const sorterId = run.moved?.sorterId ?? this.#sorter.addCentres(run.count);
        world.setMovedCentres(run, { sorterId, origin });
        this.#known.add(run);
        this.#sorter.setCentres(sorterId, format, { first: first - run.first, transformA: arrays[i] }, true);
      }
      this.#stages.changed();
    };
    const turn = pause(Math.min(LONGEST_TURN_MS, totalCount(spans) / SPLATS_A_MILLISECOND));
    this.#reading = reading;
    // The only failure is a lost context or device, after which all is copied again or has ended.
    void this.#device
      .read(transformA, spans)
      .then(handOver, () => {})
      .then(() => turn)
      .finally(() => {
        if (this.#reading === reading) this.#reading = null;
        this.#stages.changed();
      });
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
    this.#reading = null;
  }
}
