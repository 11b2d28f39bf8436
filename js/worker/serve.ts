import { importFeature } from '../runtime/compile.js';
import { Link, type Port } from '../runtime/link.js';
import { platform } from '../runtime/platform.js';
import type { FromWorker, TaskArea, TaskScope, ToWorker } from '../runtime/tasks.js';

const AREAS: Record<TaskArea, () => Promise<object>> = {
  splat: () => import('../splat/workers/tasks.js'),
  render: () => import('../render/order/sort-tasks.js'),
  convert: () => import('../convert/worker-tasks.js'),
};

type Tasks = Record<string, ((args: unknown, scope: TaskScope) => unknown) | undefined>;

/** Runs the tasks that arrive on a worker's port. They start in the order they were sent. */
export function serve(port: Port): void {
  const running = new Map<number, AbortController>();
  const areas: Partial<Record<TaskArea, Promise<object>>> = {};
  const link: Link<FromWorker, ToWorker> = new Link(port, async (request: ToWorker, transfer) => {
    if ('abort' in request) return running.get(request.abort)?.abort();
    const { run, area, name, args } = request;
    const controller = new AbortController();
    running.set(run, controller);
    try {
      areas[area] ??= importFeature(AREAS[area]());
      const task = ((await areas[area]) as Tasks)[name];
      if (!task) throw new TypeError(`The worker has no task "${name}": it may come from another release.`);
      const call = (name: string, args: unknown[], moved?: Transferable[]) => link.ask({ run, name, args }, moved);
      return await task(args, { signal: controller.signal, transfer, call: call as TaskScope['call'] });
    } finally {
      running.delete(run);
    }
  });
  // The caller's thread compiles each module once for all its workers, and knows where the files were moved to.
  platform.compile = (file, url) => link.ask({ compile: file, url }) as Promise<WebAssembly.Module>;
}
