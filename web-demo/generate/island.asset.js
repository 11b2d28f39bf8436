import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeSplats } from 'splatpack';
import { island } from './island.js';

/** @param {string} folder */
export async function generate(folder) {
  writeFileSync(join(folder, 'island.compressed.ply'), await writeSplats(island(), { type: 'compressed-ply' }));
}
