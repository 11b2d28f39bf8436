// Errors for files whose first bytes match no reader.
import { AssetError } from '../../runtime/errors.js';
import { FOREIGN_BYTES, refuseForeign } from '../../runtime/foreign-types.js';
import type { Input } from '../../runtime/input.js';

export { settleKind } from './misnamed.js';

/** Throws an error that says why the file has no reader, or is not of the type that the caller named. */
export async function refuseFile(input: Input, type?: string): Promise<never> {
  const option = input.context.typeOption;
  if (type) {
    const facts = { option, hint: `Leave ${option} out.` };
    throw new AssetError('wrong-type', '', `The file does not have the signature of the type '${type}'.`, facts);
  }
  refuseForeign(await input.peek(FOREIGN_BYTES));
  const hint = `Pass ${option} as 'splat' or 'ksplat' for such a file under another name.`;
  throw new AssetError('unknown-type', '', 'The file is not a splat file of a known type.', { option, hint });
}
