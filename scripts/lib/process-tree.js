// Browsers and servers start processes of their own, which go on writing files after their parent has been killed.
import { spawn, spawnSync } from 'node:child_process';

/** How long to wait for a process that has left the group, and still holds the output open. */
const MAX_WAIT_MS = 20_000;
const IS_WINDOWS = process.platform === 'win32';

/** @typedef {import('node:child_process').ChildProcess} ChildProcess */

/** @type {Set<ChildProcess>} */
const running = new Set();

/** @param {ChildProcess} child */
function killTree({ pid }) {
  try {
    if (IS_WINDOWS) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
    else if (pid) process.kill(-pid, 'SIGKILL');
  } catch {
    // Every process of the group has ended already.
  }
}

process.on('exit', () => running.forEach(killTree));
// Ctrl-C does not reach another process group, and a death by a signal skips the listener above.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

/**
 * Starts a program in a process group of its own. `log()` gives what it has printed. `stop()` kills it and all that it
 * has started, and resolves when they have ended.
 * @param {string} program
 * @param {string[]} args
 * @param {{ cwd?: string, env?: NodeJS.ProcessEnv }} [options]
 */
export function startProcessTree(program, args, options) {
  const child = spawn(program, args, { ...options, detached: !IS_WINDOWS, stdio: ['ignore', 'pipe', 'pipe'] });
  running.add(child);
  let log = '';
  const outputs = [child.stdout, child.stderr];
  for (const output of outputs) output.on('data', (chunk) => (log += chunk));
  // Its descendants inherit its output, which therefore closes only when the last of them has ended.
  const closed = new Promise((resolve) => child.on('close', resolve));
  async function stop() {
    if (running.delete(child)) killTree(child);
    const timer = setTimeout(() => {
      for (const output of outputs) output.destroy();
    }, MAX_WAIT_MS);
    await closed;
    clearTimeout(timer);
  }
  return { child, log: () => log, stop };
}
