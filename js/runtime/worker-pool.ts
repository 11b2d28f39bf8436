import { TaskWorker } from './task-worker.js';
import type { TaskArea } from './tasks.js';

const MOST_WORKERS = 4;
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

  #choose(): Member<Tasks> {
    this.#members = this.#members.filter(({ worker }) => worker.alive).sort((a, b) => a.jobs - b.jobs);
    const most = Math.min(MOST_WORKERS, globalThis.navigator?.hardwareConcurrency ?? MOST_WORKERS);
    if (this.#members[0]?.jobs !== 0 && this.#members.length < most) {
      this.#members.unshift({ worker: new TaskWorker(this.#area), jobs: 0 });
    }
    return this.#members[0];
  }

  async use<T>(job: (worker: TaskWorker<Tasks>) => Promise<T>): Promise<T> {
    const member = this.#choose();
    clearTimeout(member.timer);
    member.jobs++;
    try {
      return await job(member.worker);
    } finally {
      if (--member.jobs === 0) {
        member.timer = setTimeout(() => member.worker.terminate(), LINGER_MS);
        // In Node, the wait must not keep the process alive.
        member.timer.unref?.();
      }
    }
  }

  /** Ends the workers that have nothing to do, without waiting. */
  releaseIdle(): void {
    for (const { worker, jobs } of this.#members) if (jobs === 0) worker.terminate();
  }
}
