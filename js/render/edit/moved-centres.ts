// The sort worker knows a file's centres. Those that an edit has moved are read back from the work buffer for it.

import { same } from '../../math/matrix.js';
import { pause } from '../../runtime/abort.js';
import type { Planes } from '../gpu/planes.js';
import { splatsIn } from '../gpu/slots.js';
import type { Sorter } from '../order/sorter.js';
import type { Instance } from '../place/instance.js';
import type { PlacedRun } from '../place/world.js';
import type { Scheduler } from '../scheduler.js';
import type { EditDevice } from './device.js';
import { joinRanges, type Range } from './ranges.js';

/** A reading takes the main thread and the bus, so large ones begin no more than twenty times a second. */
const [SPLATS_A_MILLISECOND, LONGEST_TURN_MS] = [10_000, 50];

/** One reading is in flight, and none holds up a frame. The next takes whatever has moved meanwhile. */
export class MovedCentres {
  readonly #scheduler: Scheduler;
  readonly #device: EditDevice;
  readonly #instance: Instance;
  readonly #sorter: Sorter;
  /** The runs that have centres of their own in the worker. */
  readonly #known = new Set<PlacedRun>();
  /** Ranges are relative to their run. */
  readonly #stale = new Map<PlacedRun, Range[]>();
  #reading: object | null = null;

  constructor(scheduler: Scheduler, device: EditDevice, instance: Instance, sorter: Sorter) {
    this.#scheduler = scheduler;
    this.#device = device;
    this.#instance = instance;
    this.#sorter = sorter;
  }

  get busy(): boolean {
    return this.#reading !== null;
  }

  /** These splats of a run's set have just been written. */
  note(run: PlacedRun, { first, end }: Range): void {
    if (first >= end) return;
    const range = { first: first - run.offset, end: end - run.offset };
    const ranges = run.moved ? [...(this.#stale.get(run) ?? []), range] : [{ first: 0, end: run.copied }];
    this.#stale.set(run, joinRanges(ranges));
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

    const { world, workBuffer } = this.#scheduler;
    const { format } = workBuffer;
    const spans = parts.map(({ run, first, end }) => ({ slot: run.slot + first, count: end - first }));
    const reading = {};
    const handOver = (arrays: Uint32Array[]): void => {
      if (this.#reading !== reading) return;
      for (const [i, { run, first }] of parts.entries()) {
        if (!runs.has(run)) continue;
        const sorterId = run.moved?.sorterId ?? this.#sorter.addCentres(run.count);
        if (!same(run.moved?.origin ?? [], origin)) world.setChanged(run.set, false);
        run.moved = { sorterId, origin };
        this.#known.add(run);
        this.#sorter.setCentres(sorterId, format, { first, transformA: arrays[i] }, true);
      }
      world.moves++;
      this.#scheduler.changed();
    };
    const turn = pause(Math.min(LONGEST_TURN_MS, splatsIn(spans) / SPLATS_A_MILLISECOND));
    this.#reading = reading;
    // The only failure is a lost context or device, after which all is copied again or has ended.
    void this.#device
      .read(transformA, spans)
      .then(handOver, () => {})
      .then(() => turn)
      .finally(() => {
        if (this.#reading === reading) this.#reading = null;
        this.#scheduler.changed();
      });
  }

  #drop(run: PlacedRun): void {
    if (run.moved) this.#sorter.removeCentres(run.moved.sorterId);
    run.moved = undefined;
    this.#known.delete(run);
  }

  /** Goes back to the file's centres. */
  clear(): void {
    for (const run of this.#known) {
      this.#drop(run);
      this.#scheduler.world.setChanged(run.set, false);
    }
    this.#stale.clear();
    this.#reading = null;
  }
}
