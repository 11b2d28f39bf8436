// Whole command lines, ours and splat-transform's, as the benchmarks time them.
import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildTargets } from '../../scripts/lib/cmake.js';
import { toolchain } from '../../scripts/lib/toolchain.js';
import { peerPath } from '../peers/index.js';
import { root } from '../support/data.js';

export const OURS = [join(root, 'dist/cli/main.js'), 'convert', '--force', '--quiet'];
export const THEIRS = [peerPath('@playcanvas/splat-transform/bin/cli.mjs'), '--overwrite', '--quiet', '--gpu', 'cpu'];

const REPORT_USAGE = `data:text/javascript,import{isMainThread}from'node:worker_threads';
  if(isMainThread)process.on('exit',()=>console.log(JSON.stringify(process.resourceUsage())))`;

const NODE_OPTIONS = {
  encoding: 'utf8',
  // Node would parse these certificates as it starts, and neither program makes a request.
  env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
};

function usageOf(stdout, start) {
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stdout.trim().split('\n').at(-1));
  return { wall: performance.now() - start, cpu: (userCPUTime + systemCPUTime) / 1000, memory: maxRSS / 1024 };
}

/** Wall and processor time in milliseconds, and peak memory in MiB, which is never less than this process's own. */
export function run(...args) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', REPORT_USAGE, ...args], NODE_OPTIONS);
  if (status !== 0) throw new Error(stderr);
  return usageOf(stdout, start);
}

/** The same without blocking, and with what the program printed. Aborting `signal` kills it. */
export async function runAsync(args, signal) {
  signal?.throwIfAborted();
  const start = performance.now();
  const options = { ...NODE_OPTIONS, signal, killSignal: 'SIGKILL' };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ['--import', REPORT_USAGE, ...args], options);
  return { ...usageOf(stdout, start), stdout: stdout.replace(/.*\n$/, ''), stderr };
}

/** Node cannot ask what a child process has used. */
const MEASURE_CHILD = `import json, os, sys, time
start = time.perf_counter()
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
wall, cpu = time.perf_counter() - start, used.ru_utime + used.ru_stime
print(json.dumps({'wall': 1000 * wall, 'cpu': 1000 * cpu, 'memory': used.ru_maxrss / 1024}))
sys.exit(status != 0)`;

let nativeTool;

/** The same for `convert` of the native tool. */
export function runNative(...args) {
  nativeTool ??= join(buildTargets('tools', ['splatpack_tool']), 'splatpack');
  const line = ['-c', MEASURE_CHILD, nativeTool, ...OURS.slice(1), ...args];
  return JSON.parse(execFileSync('python3', line, { env: toolchain().env }));
}
