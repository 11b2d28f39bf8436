// The one pool of workers, which loads and conversions share. Workers start when there is work, and end soon after it.
import { platform } from './platform.js';
import { type AreaWorker, TaskWorker } from './task-worker.js';
import type { TaskArea } from './tasks.js';

/** How long an idle worker waits for more work before it ends. */
const IDLE_MS = 5000;

interface PooledWorker {
  worker: TaskWorker<unknown>;
  jobs: number;
  timer?: ReturnType<typeof setTimeout>;
}

let members: PooledWorker[] = [];

/** How many workers are worth keeping busy: one on each core, up to `max`. */
export const workerCount = (max = 16): number =>
  Math.min(max, globalThis.navigator?.hardwareConcurrency ?? platform.cores?.() ?? 8);

/** Returns the usable workers, the least busy first. */
function livingMembers(): PooledWorker[] {
  members = members.filter(({ worker }) => worker.isUsable).sort((a, b) => a.jobs - b.jobs);
  return members;
}

function endWhenIdle(member: PooledWorker): void {
  member.timer = setTimeout(() => member.worker.terminate(), IDLE_MS);
  // In Node, the wait must not keep the process alive.
  member.timer.unref?.();
}

function spawn(area: TaskArea): PooledWorker {
  const member = { worker: new TaskWorker(area), jobs: 0 };
  members.push(member);
  endWhenIdle(member);
  return member;
}

/** The pool, as the tasks of one area use it. Once it has `size` workers it starts no more, and jobs share them. */
export const workerPool = <Tasks>(area: TaskArea, size: number) => ({
  size,

  /** Starts workers ahead of their jobs, until there are `count`, and gives the new ones. */
  grow: (count: number) =>
    Array.from({ length: Math.min(count, size) - livingMembers().length }, () =>
      spawn(area).worker.inArea<Tasks>(area),
    ),

  async use<T>(job: (worker: AreaWorker<Tasks>) => Promise<T>): Promise<T> {
    const living = livingMembers();
    const member = living[0]?.jobs === 0 || living.length >= size ? living[0] : spawn(area);
    clearTimeout(member.timer);
    member.jobs++;
    try {
      return await job(member.worker.inArea(area));
    } finally {
      if (--member.jobs === 0) endWhenIdle(member);
    }
  },
});

/** Ends the workers that have nothing to do, without waiting. */
export function releaseIdleWorkers(): void {
  for (const { worker, jobs } of members) if (jobs === 0) worker.terminate();
}
