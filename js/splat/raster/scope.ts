import type { TaskScope } from '../../runtime/tasks.js';

export type ProgressHost = { report(done: number): void };

export type Scope = TaskScope<ProgressHost>;

/** What a task awaits between its steps: says how much of it is done, from 0 to 1, and lets an abort arrive. */
export async function pause(scope: Scope, done: number): Promise<void> {
  await scope.call('report', [done]);
  scope.signal.throwIfAborted();
}
