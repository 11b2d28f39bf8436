import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { root } from '../../support/data.js';

export const bin = join(root, 'dist/cli/main.js');

/** Runs the command line to its end, in `cwd`. */
export function splatpack(cwd, ...args) {
  return new Promise((resolve) => {
    execFile(process.execPath, [bin, ...args], { cwd }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

/** Starts `splatpack view`, and gives the address that it prints. It is stopped after the test. */
export function startView(t, ...args) {
  const child = spawn(process.execPath, [bin, 'view', ...args], { stdio: ['ignore', 'pipe', 'ignore'] });
  t.after(() => child.kill() && once(child, 'exit'));
  return new Promise((resolve, reject) => {
    child.stdout.once('data', (line) => resolve(new URL(String(line).trim())));
    child.once('exit', (code) => reject(new Error(`view exited with ${code}`)));
  });
}
