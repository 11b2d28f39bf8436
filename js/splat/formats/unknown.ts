import { AssetError } from '../../runtime/errors.js';
import { FOREIGN_BYTES, refuseForeign } from '../../runtime/foreign-types.js';
import type { Input } from '../../runtime/input.js';

/** Says why a file has no reader. */
export async function refuseUnknown(input: Input): Promise<never> {
  refuseForeign(await input.peek(FOREIGN_BYTES));
  const { typeOption } = input.context;
  const cure = `A .splat or .ksplat without that name needs { ${typeOption}: 'splat' } or { ${typeOption}: 'ksplat' }.`;
  throw new AssetError('unknown-type', '', `The file is not a splat file of a known type. ${cure}`);
}
