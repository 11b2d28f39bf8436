// The tests' own clean-up, which must never be the cause of a failure.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { test } from 'node:test';
import { startProcessTree } from '../../scripts/lib/process-tree.js';

test('stopping a program ends the processes that it started, even one that ignores SIGTERM', async () => {
  const grandchild = `process.on('SIGTERM', () => {});
    const server = require('node:net').createServer().listen(0, '127.0.0.1', () => console.log(String(server.address().port)));`;
  const parent = `require('node:child_process').spawn(process.execPath, ['-e', process.argv[1]], { stdio: 'inherit' })`;
  const { child, stop } = startProcessTree(process.execPath, ['-e', parent, grandchild]);
  const [port] = await once(child.stdout, 'data');
  const socket = connect(Number(port), '127.0.0.1');
  await once(socket, 'connect');
  const closed = new Promise((resolve) => socket.on('error', () => {}).on('close', resolve));
  await stop();
  await closed;
  assert.equal(child.stdout.readableEnded, true);
});
