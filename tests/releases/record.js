// node tests/releases/record.js COMMIT: records the built package as a release. `npm run freeze` runs it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeSplats, loadSplats } from 'splatpack';
import { todaysCode } from '../node/manual/pages.js';
import { openHarness } from '../support/browser.js';
import { describeDeclarations } from './declarations.js';
import { readDocumented } from './documented.js';
import { DRAWN_FILES, PACKED_FILES, writeFiles } from './files.js';
import { listFlags } from './flags.js';
import { callInPage } from './in-page.js';
import { releasesFolder } from './index.js';
import {
  digest,
  FORMATS,
  findWriterDefaults,
  readModelCodes,
  readModelFile,
  readSplatCodes,
  readSplatFile,
  storePlanes,
} from './readings.js';
import { writeSite } from './site.js';

const commit = process.argv[2];
const folder = join(releasesFolder, commit);
const inFiles = (path) => join(folder, 'files', path);
const save = (name, record) => writeFileSync(join(folder, `${name}.json`), `${JSON.stringify(record, null, 1)}\n`);

async function recordFiles(siteScene) {
  const { splats, models } = await writeFiles(inFiles(''));
  const readings = { splats: {}, models: {} };
  for (const file of [...splats, siteScene])
    readings.splats[file] = { ...(await readSplatFile(inFiles(file))), ...(await readSplatCodes(inFiles(file))) };
  for (const file of models)
    readings.models[file] = { ...(await readModelFile(inFiles(file))), ...(await readModelCodes(inFiles(file))) };
  save('files', readings);
}

async function recordPlanes() {
  const stored = [];
  for (const file of PACKED_FILES) {
    for (const format of FORMATS) {
      const splats = await loadSplats(inFiles(file), { format, origin: [1, 2, 3] });
      const path = `planes/${file.replace('.ply', '')}.${format}.bin`;
      const header = storePlanes(splats, join(folder, path));
      stored.push({ file, path, header, decoded: digest(await decodeSplats(splats)) });
    }
  }
  save('planes', stored);
}

async function recordPictures(page, siteScene) {
  mkdirSync(join(folder, 'pictures'));
  const pictures = {};
  for (const file of [...DRAWN_FILES, siteScene]) {
    pictures[file] = `pictures/${file.split('/')[0]}.png`;
    writeFileSync(join(folder, pictures[file]), await callInPage(page, 'takePicture', `/files/${file}`), 'base64');
  }
  save('pictures', pictures);
}

async function recordDefaults(page, { shapes }) {
  const membersOf = (name) => Object.keys(shapes[name]).map((part) => part.slice(1));
  const names = { renderer: membersOf('RendererSettings'), placement: membersOf('PlacementSettings') };
  const [file] = DRAWN_FILES;
  save('defaults', {
    file,
    writers: await findWriterDefaults(inFiles(file)),
    settings: await callInPage(page, 'readDefaults', 'webgl2', `/files/${file}`, names),
  });
}

const site = await writeSite(inFiles('site'));
const siteScene = `site/${site.scene}`;
save('site', site);
await recordFiles(siteScene);
await recordPlanes();
const declarations = describeDeclarations();
save('declarations', declarations);
save('documented', readDocumented(commit));
save('flags', await listFlags());
save('manual', todaysCode);

const harness = await openHarness({ mounts: { '/files/': inFiles('') } });
const page = await harness.newPage();
await recordPictures(page, siteScene);
await recordDefaults(page, declarations);
await harness.close();
