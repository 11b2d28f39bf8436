// What a PLY has beside its Gaussians: further columns, which follow their splats, and the rest, which is only named.
import type { LoadContext } from '../../runtime/context.js';
import { quote } from '../../runtime/errors.js';
import { check } from '../../runtime/wasm.js';
import { Type } from '../../wasm/formats/ply/header.js';
import type { Editor, FurtherReader } from '../../wasm/write.js';
import type { WriteJob } from './module.js';

/** The types that the PLY definition lacks. */
const WRITTEN_AS: Record<number, number | undefined> = {
  [Type.i64]: Type.f64,
  [Type.u64]: Type.f64,
  [Type.f16]: Type.f32,
};

/** Each takes 8 bytes in every row of every window. */
const MOST_COLUMNS = 1024;
const COMPRESSED_ELEMENTS = ['chunk', 'vertex', 'sh'];

export interface FurtherColumn {
  name: string;
  /** One of `Type`. */
  type: number;
}

/** Names in a message: the first few, and how many more there are. */
export function listNames(names: readonly string[]): string {
  const shown = names.slice(0, 8).map(quote).join(', ');
  return names.length > 8 ? `${shown} and ${names.length - 8} more` : shown;
}

/** One reading of a PLY. It must be shown the body's bytes before the reader of the splats is. */
export class PlyRemainder {
  /** Those that can follow their splats. */
  readonly columns: (FurtherColumn & { index: number })[] = [];
  /** Lists, second columns of one name, and those of a compressed PLY. */
  readonly unusableColumns: string[] = [];
  readonly otherElements: string[];
  /** Whether its positions have more digits than f32. */
  readonly isWide: boolean;
  /** Whether it stores opacities as logits. */
  readonly hasLogits: boolean;
  readonly #job: WriteJob;
  readonly #reader: FurtherReader;

  constructor(job: WriteJob, header: Uint8Array, isCompressed: boolean) {
    const reader = job.own(new job.api.FurtherReader());
    check(reader.open(header));
    this.#job = job;
    this.#reader = reader;
    this.isWide = reader.isWide();
    this.hasLogits = reader.hasLogits();

    // C++ has names only in lower case.
    const lines = new TextDecoder().decode(header).split(/\r\n?|\n/);
    const taken = new Set(['nx', 'ny', 'nz']);
    for (let index = 0; index < reader.unreadCount(); index++) {
      const type = reader.unreadType(index);
      const isList = type === Type.none;
      const words = lines[reader.unreadLine(index) - 1].trim().split(/[ \t]+/);
      const name = words
        .slice(isList ? 4 : 2)
        .join('_')
        .replace(/[^!-~]/gu, '_');
      // It is unread only where opacity_linear says the same.
      if (name.toLowerCase() === 'opacity') continue;
      const isUsable = !isList && !isCompressed && !taken.has(name.toLowerCase());
      if (isUsable && this.columns.length < MOST_COLUMNS) this.columns.push({ name, type, index });
      else this.unusableColumns.push(name);
      taken.add(name.toLowerCase());
    }
    this.otherElements = lines.flatMap((line) => {
      const [, name, rows] = /^\s*element\s+(\S+)\s+(\d+)/i.exec(line) ?? [];
      return Number(rows) > 0 && !(isCompressed ? COMPRESSED_ELEMENTS : ['vertex']).includes(name.toLowerCase())
        ? name
        : [];
    });
  }

  /** Known once its first splats have been read. */
  get hasNormals(): boolean {
    return this.#reader.hasNormals();
  }

  /** Says which further columns the blocks have, before any of the body is shown. */
  carry(wanted: readonly FurtherColumn[]): void {
    for (const { name, index } of this.columns) {
      const column = wanted.findIndex((other) => other.name === name);
      if (column >= 0) this.#reader.carry(index, column);
    }
  }

  show(bytes: Uint8Array, isLast: boolean): void {
    if (!this.#reader.wantsBytes()) return;
    this.#job.write(this.#reader.roomAddress(bytes.length), bytes);
    this.#reader.read(isLast);
  }

  /** Completes the blocks that the editor has just taken. */
  fill(editor: Editor): void {
    check(this.#reader.fill(editor));
  }
}

/** The columns of all inputs, each in a type that holds its values in every one. */
export function mergeColumns(remainders: readonly (PlyRemainder | undefined)[]): FurtherColumn[] {
  const types = new Map<string, number>();
  for (const { name, type } of remainders.flatMap((remainder) => remainder?.columns ?? [])) {
    const written = WRITTEN_AS[type] ?? type;
    types.set(name, (types.get(name) ?? written) === written ? written : Type.f64);
  }
  return [...types].map(([name, type]) => ({ name, type }));
}

/** Warns of what the columns that are written do not say as their inputs did. */
export function warnOfChangedColumns(
  remainders: readonly (PlyRemainder | undefined)[],
  columns: readonly FurtherColumn[],
  context: LoadContext,
): void {
  const typesOf = (name: string) => remainders.map((one) => one?.columns.find((other) => other.name === name)?.type);
  const warnOf = (holds: (type: number | undefined) => boolean, say: (names: string) => string): void => {
    const names = columns.map(({ name }) => name).filter((name) => typesOf(name).some(holds));
    if (names.length > 0) context.notify({ code: 'precision-lost', path: '', message: say(listNames(names)) });
  };
  warnOf(
    (type) => type === undefined,
    (names) => `Not every input has the columns ${names}. The splats of the others get zeros there.`,
  );
  warnOf(
    (type) => type === Type.i64 || type === Type.u64,
    (names) => `The 64-bit integers of ${names} are written as doubles, which round those past 2^53.`,
  );
}
