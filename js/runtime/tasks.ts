// The protocol between a thread and its worker.

/** The parts of the library that have work for workers. js/worker/serve.ts maps each to its module of tasks. */
export type TaskArea = 'splat' | 'render' | 'convert';

/** Functions that stay with the caller, and that a task may call. */
export type Host = Record<string, (...args: never[]) => unknown>;

type Arrived<T> = T extends Moved<infer Value> ? Value : T;

export interface TaskScope<H extends Host = Host> {
  /** Aborts when the caller's signal does. */
  signal: AbortSignal;
  /** Calls one of the caller's functions. Buffers in `transfer` move instead of being copied. */
  call<Name extends keyof H & string>(
    name: Name,
    args: Parameters<H[Name]>,
    transfer?: Transferable[],
  ): Promise<Arrived<Awaited<ReturnType<H[Name]>>>>;
  /** Buffers pushed here move with the task's result. */
  transfer: Transferable[];
}

export type ToWorker = { run: number; area: TaskArea; name: string; args: unknown } | { abort: number };
export type FromWorker = { run: number; name: string; args: unknown[] } | { compile: string; url: string };

/** What a host function returns to have buffers moved to the worker instead of copied. */
export class Moved<T> {
  readonly value: T;
  readonly buffers: Transferable[];

  constructor(value: T, buffers: Transferable[]) {
    this.value = value;
    this.buffers = buffers;
  }
}
