// The rows of src/gltf/document.hpp, which says what each field means. -1 is an absent index.
import { AssetError, adviceOnLimit, describe, errorOf, type Problem } from '../runtime/errors.js';
import { toProblem, type WasmJob, withWasm } from '../runtime/wasm.js';
import { Kind, readAccessor, readBufferView, readResource, Table } from '../wasm/gltf/document.js';
import type { MainModule } from '../wasm/gltf.js';
import type { ComponentType } from './json-types.js';
import { gltfModule } from './kernels.js';

export { Feature, Usage } from '../wasm/gltf/document.js';

/** A buffer or an image. */
export interface Resource {
  /** The URI of an external file. */
  uri: string | undefined;
  /** What a data URI held. */
  bytes: Uint8Array | undefined;
  byteLength: number;
  view: number;
  valid: boolean;
}

export interface AccessorRow extends ReturnType<typeof readAccessor> {
  componentType: ComponentType;
  indexType: ComponentType;
}

export interface Tables {
  buffers: Resource[];
  images: Resource[];
  views: ReturnType<typeof readBufferView>[];
  accessors: AccessorRow[];
  features: number;
  errors: Problem[];
  warnings: Problem[];
}

function readTables(job: WasmJob<MainModule>, parser: number): Tables {
  const { api } = job;
  function rows<Row>(table: number, readRow: (next: () => number) => Row): Row[] {
    const fields = new Float64Array(job.copy(api.tableAddress(parser, table), api.tableBytes(parser, table)));
    const result: Row[] = [];
    let at = 0;
    const next = (): number => fields[at++];
    while (at < fields.length) result.push(readRow(next));
    return result;
  }
  function resourceRow(next: () => number): Resource {
    const { kind, start, size, byteLength, view } = readResource(next);
    const bytes = new Uint8Array(job.copy(api.blobAddress(parser) + start, size));
    return {
      uri: kind === Kind.external ? new TextDecoder().decode(bytes) : undefined,
      bytes: kind === Kind.embedded ? bytes : undefined,
      byteLength,
      view,
      valid: kind !== Kind.broken,
    };
  }
  const errors: Problem[] = [];
  const warnings: Problem[] = [];
  for (let i = 0; i < api.findingCount(parser); i++) {
    (api.isError(parser, i) ? errors : warnings).push(toProblem(api.finding(parser, i)));
  }
  return {
    buffers: rows(Table.buffers, resourceRow),
    images: rows(Table.images, resourceRow),
    views: rows(Table.views, readBufferView),
    accessors: rows(Table.accessors, readAccessor) as AccessorRow[],
    features: api.features(parser),
    errors,
    warnings,
  };
}

export function parseJson<T>(text: Uint8Array): T {
  try {
    // A decoder refuses shared memory in some browsers.
    return JSON.parse(new TextDecoder().decode(text.buffer instanceof ArrayBuffer ? text : text.slice()));
  } catch (cause) {
    const reason = describe(cause).replace(/[\p{Cc}\p{Bidi_C}]/gu, ' ');
    throw new AssetError('invalid-json', '', `The JSON is malformed: ${reason}`, { cause });
  }
}

export function parseTables(text: Uint8Array, maxDepth: number): Promise<Tables> {
  return withWasm(gltfModule, (job) => {
    const { api } = job;
    const parser = api.createParser();
    job.own({ delete: () => api.deleteParser(parser) });
    const address = text.length < 2 ** 31 && api.input(parser, text.length);
    if (!address) throw new AssetError('out-of-memory', '', `There is no memory for ${text.length} bytes of JSON.`);
    job.write(address, text);
    const problem = toProblem(api.parse(parser, Math.min(maxDepth, text.length)));
    // simdjson does not say where the fault lies; JSON.parse does.
    if (problem.code === 'invalid-json' && !problem.message.includes('UTF-8')) parseJson(text);
    if (problem.code === 'limit-exceeded') Object.assign(problem, adviceOnLimit('jsonDepth'));
    if (problem.code) throw errorOf(problem);
    return readTables(job, parser);
  });
}
