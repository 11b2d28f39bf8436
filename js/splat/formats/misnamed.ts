// .splat and .ksplat have no magic number, so only their content can show that a name is wrong.
import { AssetError } from '../../runtime/errors.js';
import { foreignType } from '../../runtime/foreign-types.js';
import type { Input } from '../../runtime/input.js';
import { type Signature, SNIFF_BYTES } from '../../runtime/sniff.js';
import { viewOf } from '../containers/data-view.js';

type Named = 'splat' | 'ksplat';

const RECORD_BYTES = 32;
const SCALE_OFFSETS = [12, 16, 20];
const ROTATION_OFFSET = 28;

/** Bytes of another file type pass this test by chance about one time in twenty. */
function isLikelyRecord(record: Uint8Array): boolean {
  const scales = SCALE_OFFSETS.map((at) => viewOf(record).getFloat32(at, true));
  const rotation = Array.from(record.subarray(ROTATION_OFFSET), (byte) => (byte - 128) / 128);
  return scales.every((scale) => scale >= 0 && scale < 1e9) && Math.abs(Math.hypot(...rotation) - 1) < 0.1;
}

/** A .splat starts with a position, which can spell any magic number. A .ksplat starts with its version, which cannot. */
function fitsName(head: Uint8Array, named: Named): boolean {
  const records = Array.from({ length: Math.floor(head.length / RECORD_BYTES) }, (_, i) =>
    head.subarray(i * RECORD_BYTES, (i + 1) * RECORD_BYTES),
  );
  return named === 'splat' && records.length > 0 && records.every(isLikelyRecord);
}

const adviseType = ({ context }: Input, named: Named) => ({
  option: context.typeOption,
  hint: `Pass ${context.typeOption} as '${named}' if the name is right.`,
});

/** Decides the type of a file whose name and first bytes disagree. */
export async function settleKind(input: Input, named: Named, signature: Signature): Promise<Named | Signature> {
  if (fitsName(await input.peek(SNIFF_BYTES), named)) return named;
  const message = `The file is named as a .${named}, but has the signature of ${signature.toUpperCase()}, and was read as that.`;
  input.context.warn({ code: 'wrong-type', path: '', message, ...adviseType(input, named) });
  return signature;
}

/** UTF-8 with no control characters but tabs and line ends. */
function isText(head: Uint8Array): boolean {
  // Decode as a stream, because the head may end inside a character.
  const text = new TextDecoder().decode(head.slice(), { stream: true });
  return head.length >= RECORD_BYTES && !/[\p{Cc}\ufffd]/u.test(text.replace(/[\t\n\r]/g, ''));
}

/** Rejects a file named .splat or .ksplat that is clearly of an unsupported type. */
export async function refuseMisnamed(input: Input, named: Named): Promise<void> {
  const head = await input.peek(SNIFF_BYTES);
  const actual = foreignType(head)?.name ?? (isText(head) ? 'text' : undefined);
  if (!actual || fitsName(head, named)) return;
  const message = `The file is named as a .${named}, but it is ${actual}.`;
  throw new AssetError('wrong-type', '', message, adviseType(input, named));
}
