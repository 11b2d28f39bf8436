import { platform } from './platform.js';
import { TaskWorker } from './task-worker.js';
import type { TaskArea } from './tasks.js';

/** Each costs megabytes and tens of milliseconds to start, and a SOG has only seven images to share out. */
const MOST_WORKERS = 8;
/** How long an idle worker waits for more work before it ends. */
const LINGER_MS = 5000;

interface Member<Tasks> {
  worker: TaskWorker<Tasks>;
  jobs: number;
  timer?: ReturnType<typeof setTimeout>;
}

/** Workers that start when there is work, and end soon after it. Jobs beyond their number share one. */
export class WorkerPool<Tasks> {
  readonly #area: TaskArea;
  #members: Member<Tasks>[] = [];

  constructor(area: TaskArea) {
    this.#area = area;
  }

  /** The most workers that it runs: one for each core. */
  get size(): number {
    return Math.min(MOST_WORKERS, globalThis.navigator?.hardwareConcurrency ?? platform.cores?.() ?? MOST_WORKERS);
  }

  /** The least busy first. */
  #living(): Member<Tasks>[] {
    this.#members = this.#members.filter(({ worker }) => worker.alive).sort((a, b) => a.jobs - b.jobs);
    return this.#members;
  }

  #spawn(): Member<Tasks> {
    const member = { worker: new TaskWorker<Tasks>(this.#area), jobs: 0 };
    this.#members.push(member);
    this.#linger(member);
    return member;
  }

  #linger(member: Member<Tasks>): void {
    member.timer = setTimeout(() => member.worker.terminate(), LINGER_MS);
    // In Node, the wait must not keep the process alive.
    member.timer.unref?.();
  }

  /** Starts workers ahead of their jobs, until there are `count`, and gives the new ones. */
  grow(count: number): TaskWorker<Tasks>[] {
    const length = Math.min(count, this.size) - this.#living().length;
    return Array.from({ length }, () => this.#spawn().worker);
  }

  async use<T>(job: (worker: TaskWorker<Tasks>) => Promise<T>): Promise<T> {
    const members = this.#living();
    const member = members[0]?.jobs === 0 || members.length >= this.size ? members[0] : this.#spawn();
    clearTimeout(member.timer);
    member.jobs++;
    try {
      return await job(member.worker);
    } finally {
      if (--member.jobs === 0) this.#linger(member);
    }
  }

  /** Ends the workers that have nothing to do, without waiting. */
  releaseIdle(): void {
    for (const { worker, jobs } of this.#members) if (jobs === 0) worker.terminate();
  }
}
