// Writing a SOG of three million splats on all cores, beside the same on one. It needs no peer.
//   node tests/bench/sog-cores.bench.js [--rounds N]
import { createHash } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { convertSplats } from 'splatpack';
import { race, report, section } from './measure.js';
import { sixCopiesPath } from './written-scenes.js';

const { values } = parseArgs({ options: { rounds: { type: 'string', default: '3' } } });
const rounds = Number(values.rounds);
const path = await sixCopiesPath('ply');
const hashes = new Set();

async function write(worker) {
  const chunks = [];
  for await (const chunk of convertSplats(path, { type: 'sog', worker })) chunks.push(chunk);
  return chunks;
}

section(
  'Writing a SOG on all cores',
  `Three million splats at SH degree 2, from a PLY on disk, with and without worker: true, on ${availableParallelism()} cores. ` +
    `Best of ${rounds}; one round on one core. The target is for 16 cores.`,
);
const files = [];
const onAll = await race({ splatpack: async () => files.push(await write(true)) }, rounds);
const onOne = await race({ 'one core': async () => files.push(await write(false)) }, 1);
report('PLY to SOG, 3 million', { ...onAll, ...onOne }, { against: 'one core', max: 6250 });
for (const chunks of files) hashes.add(createHash('sha256').update(Buffer.concat(chunks)).digest('hex'));
if (hashes.size > 1) throw new Error('The files differ.');
