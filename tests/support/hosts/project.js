// Users' projects, and the programs that build and serve them.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';
import { startProcessTree } from '../../../scripts/lib/process-tree.js';
import { removeTemporaryFolder } from '../../../scripts/lib/shell.js';
import { root } from '../data.js';
import { installedPackage } from '../packed.js';

/** No program may report its use or look for an update. */
const env = {
  ...process.env,
  NEXT_TELEMETRY_DISABLED: '1',
  DENO_NO_UPDATE_CHECK: '1',
  DO_NOT_TRACK: '1',
  NO_COLOR: '1',
  // Node would take a child of a test for a test.
  NODE_TEST_CONTEXT: undefined,
};

/**
 * A project that has installed the tarball, with app/ as its `shared` folder and a copy of `template`. It lies under
 * `suite`, whose packages it finds as in a workspace: Turbopack follows no link out of one. It ends with this process.
 */
export function makeProject(suite, template) {
  mkdirSync(join(root, suite, 'projects'), { recursive: true });
  const project = mkdtempSync(join(root, suite, 'projects/user-'));
  process.on('exit', () => removeTemporaryFolder(project));
  for (const path of ['package.json', 'node_modules/splatpack'])
    cpSync(join(installedPackage(), path), join(project, path), { recursive: true });
  cpSync(join(root, 'tests/support/hosts/app'), join(project, 'shared'), { recursive: true });
  if (template) cpSync(join(root, template), project, { recursive: true });
  return project;
}

export function writeFiles(project, files) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(project, name), text);
}

/** Runs a program to its end, and gives what it printed. */
export function runIn(cwd, program, args, moreEnv) {
  return promisify(execFile)(program, args, { cwd, env: { ...env, ...moreEnv }, timeout: 900_000 }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/**
 * Starts a server for the length of test `t`, and gives its URL once it answers. `commandFor(port)` gives the program,
 * its arguments and any variables.
 */
export async function startServer(t, cwd, commandFor) {
  const port = await freePort();
  const [program, args, moreEnv] = commandFor(port);
  const { child, log, stop } = startProcessTree(program, args, { cwd, env: { ...env, ...moreEnv } });
  t.after(stop);
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(url).catch(() => null))) {
    if (child.exitCode !== null || child.signalCode) {
      await stop();
      // Another process may have taken the port since it was free.
      if (/EADDRINUSE|in use/.test(log())) return startServer(t, cwd, commandFor);
      throw new Error(`${program} has ended: ${log()}`);
    }
    await pause(100);
  }
  return url;
}

/** What a route answers, or an error with its text. */
export async function fetchJson(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return response.json();
}
