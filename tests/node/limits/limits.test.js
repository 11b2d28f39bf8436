// Every load here runs under a cap on memory that is far below what its file asks for.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { constants, deflateRawSync, gzipSync } from 'node:zlib';
import { compress } from '@bokuweb/zstd-wasm';
import { unzipSync, zipSync } from 'fflate';
import { loadGltf } from 'splatpack';
import { removeTemporaryFolder } from '../../../scripts/lib/shell.js';
import { edited, hex, join8, jsonBytes, parseJson, words } from '../../support/bytes.js';
import { dracoGlb, dracoSquare } from '../../support/draco.js';
import { SPECIMEN_SPLATS, specimens, splatSpecimens, splitGlb } from '../../support/specimens.js';
import { ARRAYS, oldSpz, spz4, zstdOfZeros } from '../../support/spz.js';
import { onLinux } from '../../support/systems.js';
import { flatWebp } from '../../support/vp8l.js';
import { packGlb } from '../gltf/builder.js';
import { CappedProcess, HEAP_BYTES, MEMORY_BYTES } from './capped.js';
import { lodIndex, promises, sogFiles } from './promises.js';

const capped = new CappedProcess();
const folder = mkdtempSync(join(tmpdir(), 'splatpack-limits-'));
after(() => {
  capped.close();
  removeTemporaryFolder(folder);
});

const ZEROS = new Uint8Array(1 << 16);
const SOG_FILES = unzipSync(specimens['bundled SOG'].file);
const withLimits = (job, limits) => ({ ...job, options: { limits } });
/** For the limits and the faults that lie behind the one on a SOG's density. */
const atAnyDensity = (job) => withLimits(job, { splatsPerByte: 1e9 });
const past = (name, limit = '\\d+') => ['limit-exceeded', new RegExp(`limit of ${limit}\\. Raise limits\\.${name}`)];
const loads = async (job) => assert.match(Object.values(await capped.run(job)).join(), /^loaded/);

/** A file of `length` bytes, whose end is a hole that takes no room. */
function onDisk(name, bytes, length = bytes.length) {
  const path = join(folder, name);
  mkdirSync(join(path, '..'), { recursive: true });
  writeFileSync(path, bytes);
  truncateSync(path, length);
  return path;
}

/** One test for each entry whose name matches. */
function each(entries, pattern, body) {
  for (const [name, entry] of Object.entries(entries)) if (pattern.test(name)) test(name, () => body(entry, name));
}

/** The specimen with other JSON in its main file, or in its archive's meta.json. */
function withJson(specimen, rewrite) {
  const { file } = specimen;
  if (file[0] === 0x7b) return { ...specimen, file: Buffer.from(rewrite(parseJson(file))) };
  if (file[0] === 0x67) return { ...specimen, file: packGlb(rewrite(splitGlb(file).json), splitGlb(file).bin) };
  const files = unzipSync(file);
  return { file: zipSync({ ...files, 'meta.json': Buffer.from(rewrite(parseJson(files['meta.json']))) }) };
}
const HAS_JSON = /SOG$|GLB$|gltf|with splats/;

describe('the cap', onLinux, () => {
  // Each job gets a new process. One that is left full of garbage can die in its next collection, which takes memory too.
  async function refusesAlone(job, code, message) {
    const alone = new CappedProcess();
    await alone.refuses(job, code, message).finally(() => alone.close());
  }

  test('stops ArrayBuffers, one WASM heap, and many heaps together', async () => {
    const fails = (probe, message) => refusesAlone({ probe }, 'RangeError', message);
    await fails(`() => new ArrayBuffer(${MEMORY_BYTES})`, /allocation failed/);
    await fails(`() => new WebAssembly.Memory({ initial: 1 }).grow(${HEAP_BYTES / 65536})`, /grow/);
    const heaps = `() => Array.from({ length: ${MEMORY_BYTES / 2 ** 24} }, () => new WebAssembly.Memory({ initial: 256 }))`;
    await fails(heaps, /could not allocate/);
  });

  test('stops a load that is within the limits', async () => {
    await refusesAlone(atAnyDensity(promises['bundled SOG'](6e7)), 'out-of-memory', /no memory/);
    await refusesAlone(promises['SPZ 4'](6e7), 'out-of-memory', /no memory/);
  });

  test('stops a hang', async () => {
    assert.equal((await new CappedProcess(1).run({ probe: '() => { for (;;); }' })).code, 'died');
  });
});

describe('a header that promises a billion splats', () => {
  each(promises, /./, (promise, name) => {
    const job = promise(1e9);
    // A glTF's arrays are counted before its splats are.
    const refusal = /with splats/.test(name) ? past('outputBytes', 2 ** 33) : past('splats', 2 ** 26);
    return capped.refusesBoth({ endless: job.isCut && ZEROS, ...job }, ...refusal, 8 << 20);
  });
  test('.splat', () => capped.refuses({ path: onDisk('billion.splat', ZEROS, 32e9) }, ...past('splats', 2 ** 26)));
});

describe('a header that promises more than its file can hold', () => {
  each(promises, /PLY|SPZ [1-3]|ksplat/, (promise) =>
    capped.refuses({ ...promise(6e7), endless: undefined }, 'truncated', /cut short/),
  );
});

describe('limits.splats', () => {
  each(splatSpecimens, /./, async (specimen) => {
    await loads(withLimits(specimen, { splats: SPECIMEN_SPLATS }));
    await capped.refusesBoth(withLimits(specimen, { splats: SPECIMEN_SPLATS - 1 }), ...past('splats'));
  });

  test('stops a .splat that has no end', () =>
    capped.refuses(withLimits({ ...specimens['.splat'], endless: ZEROS }, { splats: 1e4 }), ...past('splats')));

  test('counts the whole of each file of a streamed SOG, however little the level takes', () => {
    const { tree, ...index } = parseJson(lodIndex(1));
    const children = [0, 1].map((file) => ({ ...tree, lods: [{ file, count: 1 }] }));
    const file = jsonBytes({ ...index, filenames: ['meta.json', 'meta.json'], tree: { children } });
    return capped.refusesBoth(atAnyDensity({ file, companions: sogFiles(6e7) }), ...past('splats', 2 ** 26));
  });
});

describe('limits.outputBytes', () => {
  // As floats, 60 million splats take 9 GB at degree 2, and 14 GB at degree 3.
  each(promises, /./, async (promise, name) => {
    const { isCut, ...job } = { ...atAnyDensity(promise(6e7)), use: 'readGaussians' };
    // Here the arrays must be inflated to reach the extension, unless even the smallest layout is past the limit.
    if (/extension/.test(name)) job.options = { limits: { outputBytes: 1e9 } };
    const refusal = past('outputBytes', job.options.limits.outputBytes ?? 2 ** 33);
    if (!isCut) return capped.refusesBoth(job, ...refusal);
    await capped.refuses({ endless: ZEROS, ...job }, ...refusal);
    if (!job.endless) await capped.refuses({ ...job, path: onDisk('large', job.file, 2e10) }, ...refusal);
  });

  test('.splat', () => {
    const job = withLimits({ path: onDisk('large.splat', ZEROS, 32 * 6e7) }, { outputBytes: 1e9 });
    return capped.refuses(job, ...past('outputBytes'));
  });

  each(specimens, /^(GLB|.gltf)$|meshopt|Draco/, (specimen) => {
    const zeros = { type: 'MAT4', componentType: 5126, count: 2 ** 27 };
    const job = withJson(specimen, (json) => JSON.stringify({ ...json, accessors: [...json.accessors, zeros] }));
    return capped.refusesBoth(job, ...past('outputBytes', 2 ** 33));
  });
});

describe('limits.inputBytes', () => {
  each(specimens, /./, async (specimen) => {
    // The coarse level is not read.
    const { 'coarse.sog': _, 'scene/1-d.bin': _piece, ...read } = { ...specimen.companions, file: specimen.file };
    const inputBytes = Object.values(read).reduce((sum, { length }) => sum + length, 0);
    await loads(withLimits({ ...specimen, asStream: true }, { inputBytes }));
    await capped.refusesBoth(withLimits(specimen, { inputBytes: inputBytes - 1 }), ...past('inputBytes'));
    const path = onDisk('huge', specimen.file, 2 ** 35 + 1);
    await capped.refuses({ ...specimen, path }, ...past('inputBytes', 2 ** 35));
  });

  test('counts a companion on disk by its size', async () => {
    const { file, companions } = specimens['.gltf'];
    onDisk('sum/data.bin', companions['data.bin'], 2 ** 35);
    await capped.refuses({ path: onDisk('sum/a.gltf', file), isModel: true }, ...past('inputBytes', 2 ** 35));
  });

  test('stops a file that goes on for ever past its content', async () => {
    for (const name of ['binary PLY', 'compressed PLY', 'SPZ 4', '.ksplat of level 1', 'GLB with splats', 'GLB']) {
      const job = { ...specimens[name], endless: new Uint8Array(1 << 22) };
      await capped.refuses(job, ...past('inputBytes', 2 ** 35), 2 ** 35 + 2 ** 22);
    }
  });

  test('stops an archive or a buffer that has no end', async () => {
    for (const job of [specimens['bundled SOG'], { ...specimens['.gltf'], endlessIn: 'data.bin' }]) {
      await capped.refuses(withLimits({ ...job, endless: ZEROS }, { inputBytes: 5e5 }), ...past('inputBytes'));
    }
  });
});

describe('limits.headerBytes', () => {
  each(specimens, /PLY/, async (specimen) => {
    const start = Buffer.from(specimen.file).indexOf('end_header\n');
    await loads(withLimits(specimen, { headerBytes: start + 11 }));
    await capped.refusesBoth(withLimits(specimen, { headerBytes: start + 10 }), ...past('headerBytes'));
    const [file, endless] = [specimen.file.subarray(0, start), Buffer.from('comment\n'.repeat(8192))];
    await capped.refuses({ file, endless }, ...past('headerBytes', 2 ** 20), 2 ** 20 + 2 ** 17);
    await capped.refuses({ path: onDisk('header.ply', file, 2 ** 30) }, ...past('headerBytes', 2 ** 20));
  });
});

describe('limits.jsonBytes', () => {
  each(specimens, HAS_JSON, async (specimen) => {
    const padded = withJson(specimen, (json) => JSON.stringify({ ...json, extras: ' '.repeat(4e4) }));
    await loads(withLimits(padded, { jsonBytes: 1e5 }));
    await capped.refusesBoth(withLimits(padded, { jsonBytes: 4e4 }), ...past('jsonBytes'));

    const { file } = specimen;
    const [size, refusal] = [2 ** 29 + 4, past('jsonBytes', 2 ** 29)];
    if (file[0] === 0x7b) {
      await capped.refuses({ ...specimen, path: onDisk('large.json', file, size) }, ...refusal);
      await capped.refuses(withLimits({ ...specimen, endless: ZEROS }, { jsonBytes: 5e5 }), ...past('jsonBytes'));
    } else if (file[0] === 0x67) {
      const claims = edited(file, (_, bytes) => bytes.set(words(size + 20, size), 8));
      await capped.refuses({ ...specimen, file: claims, endless: ZEROS }, ...refusal);
    } else {
      const archive = Buffer.from(file);
      const entry = archive.lastIndexOf(archive.includes('lod-meta.json') ? 'lod-meta.json' : 'meta.json') - 46;
      await capped.refusesBoth({ file: edited(file, (view) => view.setUint32(entry + 24, size, true)) }, ...refusal);
    }
  });
});

describe('limits.jsonDepth', () => {
  each(specimens, HAS_JSON, async (specimen) => {
    const nested = (depth) =>
      withJson(
        specimen,
        (json) => `${JSON.stringify(json).slice(0, -1)},"a":${'['.repeat(depth - 1)}1${']'.repeat(depth - 1)}}`,
      );
    await loads(nested(256));
    for (const depth of [257, 100_000]) await capped.refusesBoth(nested(depth), 'limit-exceeded', /limits\.jsonDepth/);
    await capped.refuses(withLimits(nested(20), { jsonDepth: 19 }), 'limit-exceeded', /limits\.jsonDepth/);
  });

  test('is named by the hint of a glTF that is nested too deeply', async () => {
    const json = Buffer.from('{"asset":{"version":"2.0"},"extras":[[[[1]]]]}');
    const expected = { option: 'limits.jsonDepth', hint: /^Raise limits\.jsonDepth/ };
    await assert.rejects(loadGltf(json, { limits: { jsonDepth: 3 } }), expected);
  });
});

describe('a decompression bomb', () => {
  test('in gzip', async () => {
    const endless = gzipSync(new Uint8Array(1 << 22));
    for (const flags of [0, 2]) {
      const file = gzipSync(oldSpz({ flags }));
      const refusal = ['invalid-data', /goes on past|too many/];
      await capped.refuses({ file, endless }, ...refusal, 4 * endless.length);
      await capped.refuses({ file: join8(file, ...Array(256).fill(endless)) }, ...refusal);
    }
  });

  const withColors = (stream) => ({
    file: spz4({}, ARRAYS, { streams: ARRAYS.map((a) => compress(a, 1)).with(2, stream) }),
  });

  test('in zstd', () => capped.refusesBoth(withColors(zstdOfZeros(2 ** 34)), 'decode-failed', /colours/));

  test('in the history that a zstd frame asks for', async () => {
    await loads(withColors(zstdOfZeros(3, 27)));
    const oneSegment = join8(hex('28 B5 2F FD A0'), words(2 ** 27), zstdOfZeros(3).subarray(6));
    await capped.refusesBoth(withColors(oneSegment), 'decode-failed', /colours/);
  });

  test('in a ZIP archive, whether or not it declares its size', async () => {
    // Deflate's blocks of zeros, each flushed to a whole byte, can be repeated.
    const zeros = deflateRawSync(new Uint8Array(1 << 22), { finishFlush: constants.Z_FULL_FLUSH });
    const gigabyte = join8(...Array(256).fill(zeros), hex('03 00'));
    for (const name of ['meta.json', 'quats.webp']) {
      const stored = zipSync({ ...SOG_FILES, [name]: gigabyte }, { level: 0 });
      const entry = Buffer.from(stored).lastIndexOf(name) - 46;
      const declaring = (size) => ({
        file: edited(stored, (view) => {
          view.setUint16(entry + 10, 8, true);
          view.setUint32(entry + 24, size, true);
        }),
      });
      await capped.refusesBoth(declaring(2 ** 29), 'invalid-data', /far more than it needs/, 2 << 20);
      await capped.refusesBoth(declaring(50), 'decode-failed', /50 bytes/, 2 << 20);
    }
  });

  test("in a WebP's tiles or prefix codes", async () => {
    const withImage = (count, image) => {
      const files = Object.entries(sogFiles(count)).map(([name, bytes]) => [
        name,
        /meta|centroids/.test(name) ? bytes : image,
      ]);
      return atAnyDensity({ file: zipSync(Object.fromEntries(files)) });
    };
    await capped.refuses(withImage(6e7, flatWebp(8192, 8192, { tileBits: 2 })), 'limit-exceeded', /tiles/);
    await capped.refuses(
      withImage(9, flatWebp(3, 3, { tileBits: 2, groups: 65536 })),
      'limit-exceeded',
      /prefix codes/,
    );
  });

  test('in meshopt', async () => {
    const claiming = (byteLength, count) => {
      const bomb = { buffer: 0, byteLength, byteStride: 256, count, mode: 'ATTRIBUTES' };
      const bufferViews = [{ buffer: 1, byteLength: 256 * count, extensions: { EXT_meshopt_compression: bomb } }];
      const json = { asset: { version: '2.0' }, buffers: [{ byteLength }, { byteLength: 256 * count }], bufferViews };
      return { file: packGlb(json, new Uint8Array(byteLength)), isModel: true };
    };
    await capped.refusesBoth(claiming(4, 2 ** 22), 'decode-failed', /cannot hold/);
    await capped.refusesBoth(withLimits(claiming(2 ** 19, 2 ** 21), { outputBytes: 1e8 }), ...past('outputBytes'));
  });

  test('in Draco', async () => {
    // After the header, as varints: 2²⁴ vertices, 2²⁵ faces, no attribute data, and 2²⁵ symbols.
    const claims = join8(dracoSquare.subarray(0, 12), hex('80808008 80808010 00 80808010'), dracoSquare.subarray(16));
    await capped.refusesBoth({ file: dracoGlb(claims), isModel: true }, 'decode-failed', /far more than its accessors/);
    await loads(specimens['GLB with Draco']);
    await capped.refusesBoth({ file: dracoGlb(dracoSquare, 2 ** 30), isModel: true }, ...past('outputBytes', 2 ** 33));
  });
});

describe('a WebP of the wrong size', () => {
  each(SOG_FILES, /webp/, async (_, name) => {
    for (const image of [flatWebp(16384, 16384), flatWebp(960, 16384), flatWebp(2, 2)]) {
      const { 'meta.json': file, ...companions } = { ...SOG_FILES, [name]: image };
      const refusal = ['invalid-data', new RegExp(`${name}" is \\d+ × \\d+ pixels`)];
      await capped.refuses({ file, companions }, ...refusal);
      await capped.refuses({ file: zipSync({ ...companions, 'meta.json': file }), asStream: true }, ...refusal);
    }
  });

  test('that has no end', () => {
    const job = { ...specimens['unbundled SOG'], endless: ZEROS, endlessIn: 'quats.webp' };
    return capped.refuses(job, 'invalid-data', /quats.webp.*far more than it needs/, 2 << 20);
  });
});

describe('a node cycle', () => {
  each(specimens, /GLB|gltf/, async (specimen) => {
    for (const length of [1, 2, 5000]) {
      const nodes = Array.from({ length }, (_, i) => ({ mesh: 0, children: [(i + 1) % length] }));
      const job = withJson(specimen, (json) => JSON.stringify({ ...json, nodes }));
      await capped.refuses({ ...job, asStream: length === 2 }, 'node-cycle', /./);
    }
  });
});

describe("a URI that leaves the asset's folder", () => {
  const NAMED = {
    '.gltf': 'data.bin',
    '.gltf with splats': 'data.bin',
    'unbundled SOG': 'quats.webp',
    'streamed SOG': 'meta.json',
  };
  each(NAMED, /./, async (companion, name) => {
    const { file, companions, isModel } = specimens[name];
    for (const [uri, bytes] of Object.entries(companions))
      for (const at of ['', 'in/']) onDisk(`${name}/${at}${uri}`, bytes);
    const outside = join(folder, name, companion);
    // Windows lets anyone link to a folder, but not to a file.
    symlinkSync(join(folder, name), join(folder, name, 'in/link'), 'junction');
    const naming = (uri) => {
      const text = Buffer.from(file)
        .toString()
        .replace(`"${companion}"`, () => JSON.stringify(uri));
      return { path: onDisk(`${name}/in/main.json`, Buffer.from(text)), isModel };
    };
    await loads(naming(companion));
    await loads({ ...naming(`../${companion}`), options: { root: folder } });
    const ways = ['../', '%2e%2e/', '..%2F', '..\\', 'a/../../', 'https://example.invalid/', '//example.invalid/'];
    for (const uri of [
      ...ways.map((way) => way + companion),
      outside,
      pathToFileURL(outside).href,
      `link/${companion}`,
    ]) {
      await capped.refuses(naming(uri), 'uri-forbidden', /./);
    }
  });
});
