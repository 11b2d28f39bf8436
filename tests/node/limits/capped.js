// Loads files in a process whose memory and CPU time Linux caps; elsewhere only each WASM heap is capped.
// capped-child.js is that process.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

/** For all that the process can write to: JavaScript's heap, ArrayBuffers and WASM heaps, touched or not. */
export const MEMORY_BYTES = 256 << 20;
/** For each WASM heap. */
export const HEAP_BYTES = 32 << 20;

export class CappedProcess {
  #cpuSeconds;
  #child;
  #ended;

  /** The time is for all of the process's loads together, and only guards against a hang. */
  constructor(cpuSeconds = 60) {
    this.#cpuSeconds = cpuSeconds;
  }

  #start() {
    const script = `ulimit -c 0 && ulimit -d ${MEMORY_BYTES / 1024} && ulimit -t ${this.#cpuSeconds} && exec "$0" "$@"`;
    const file = fileURLToPath(new URL('capped-child.js', import.meta.url));
    const node = [process.execPath, `--wasm-max-mem-pages=${HEAP_BYTES / 65536}`, file];
    const [command, ...args] = process.platform === 'linux' ? ['sh', '-c', script, ...node] : node;
    this.#child = spawn(command, args, { stdio: ['ignore', 'ignore', 'inherit', 'ipc'], serialization: 'advanced' });
    this.#ended = once(this.#child, 'exit').then(([status, signal]) => {
      this.#child = undefined;
      return [{ code: 'died', message: `${signal ?? status}` }];
    });
  }

  /** Gives `{ code, message, streamed }`, where `code` may also be `'loaded'` or `'died'`. See the child for `job`. */
  async run(job) {
    if (!this.#child) this.#start();
    this.#child.send(job);
    return (await Promise.race([once(this.#child, 'message'), this.#ended]))[0];
  }

  /** `maxStreamed` is how much of its streams the load may take before it gives up. */
  async refuses(job, code, message, maxStreamed = 1 << 20) {
    const outcome = await this.run(job);
    const how = job.path ? 'from disk' : job.asStream || job.endless ? 'from a stream' : 'from bytes';
    assert.match(`${how}, ${outcome.code}: ${outcome.message}`, new RegExp(`, ${code}: .*(${message.source})`));
    assert.ok(outcome.streamed <= maxStreamed, `${outcome.streamed} bytes were read`);
  }

  /** From bytes, and from a stream. */
  async refusesBoth(job, code, message, maxStreamed) {
    await this.refuses({ ...job, endless: undefined }, code, message);
    await this.refuses({ ...job, asStream: true }, code, message, maxStreamed);
  }

  close() {
    this.#child?.disconnect();
  }
}
