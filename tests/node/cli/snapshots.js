// Preloaded into the command line. After each step that changes a name on disk, it copies the folder SNAPSHOT_OF into
// SNAPSHOTS. A copy is what would be left if the process were killed there.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';

const { SNAPSHOT_OF, SNAPSHOTS } = process.env;
let taken = 0;
let isCopying = false;

for (const name of ['renameSync', 'rmSync', 'copyFileSync']) {
  const original = fs[name];
  fs[name] = (...args) => {
    original(...args);
    if (isCopying) return;
    isCopying = true;
    fs.cpSync(SNAPSHOT_OF, join(SNAPSHOTS, String(taken++).padStart(4, '0')), { recursive: true });
    isCopying = false;
  };
}
syncBuiltinESMExports();
