// What becomes of several inputs' traits in one scene, and what of each input is left behind.
import type { LoadContext } from '../../runtime/context.js';
import { saysFlat } from '../formats/ply-comments.js';
import type { SceneHeader } from '../reader.js';
import type { SceneTraits } from '../types.js';
import type { Feed } from './feed.js';
import { listNames } from './further-columns.js';
import type { SceneInput } from './request.js';

export const warnOfDropped = (context: LoadContext, message: string): void =>
  context.notify({ code: 'data-dropped', path: '', message });

export function mergeTraits(headers: SceneHeader[], context: LoadContext): SceneTraits {
  const [{ axes, antialiased, colorSpace, metadata }, ...others] = headers;
  if (others.some((other) => other.antialiased !== antialiased || other.colorSpace !== colorSpace)) {
    const message = 'The merged scenes differ in antialiasing or colour space. All are marked as the first is.';
    context.notify({ code: 'precision-lost', path: '', message });
  }
  const [extras, ...laterExtras] = headers.map((header) => header.metadata.extras).filter((one) => one !== undefined);
  if (laterExtras.some((other) => JSON.stringify(other) !== JSON.stringify(extras))) {
    warnOfDropped(context, 'The merged scenes differ in their extras. Only the first that has any keeps them.');
  }
  const added = new Set(others.flatMap((other) => other.metadata.comments));
  for (const comment of metadata.comments) added.delete(comment);
  const allFlat = headers.every((header) => header.metadata.comments.some(saysFlat));
  const comments = [...metadata.comments, ...added].filter((comment) => allFlat || !saysFlat(comment));
  return { axes, antialiased, colorSpace, metadata: { comments, ...(extras !== undefined && { extras }) } };
}

/** Names what an input has that no file of ours will. */
export function warnOfLeftBehind({ facts, remainder }: Feed, { reading }: SceneInput, context: LoadContext): void {
  if (facts.hasMeshes) {
    const message = 'Only the splats are written, not the meshes beside them.';
    context.notify({ code: 'unsupported-feature', path: '/meshes', message });
  }
  const levels = facts.lod?.levelSplats.length ?? 1;
  if (levels > 1 && reading.lod === undefined) {
    const cure =
      'Choose one with the lod option. A streamed SOG keeps all, if this is its one input and can be read again.';
    warnOfDropped(context, `Only the finest of the input's ${levels} levels of detail is written. ${cure}`);
  }
  if (remainder?.otherElements.length) {
    warnOfDropped(
      context,
      `Only the splats of the PLY are written, not its elements ${listNames(remainder.otherElements)}.`,
    );
  }
  if (remainder?.unusableColumns.length) {
    warnOfDropped(
      context,
      `The columns ${listNames(remainder.unusableColumns)} cannot follow their splats, and were dropped.`,
    );
  }
}
