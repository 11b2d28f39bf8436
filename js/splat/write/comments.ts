import { saysFlat, traitOfComment } from '../formats/ply-comments.js';
import type { SceneTraits } from '../types.js';

/** The scene's comments, each on one line, without those that described the file that it came from. */
export function freeComments({ antialiased, metadata }: SceneTraits): string[] {
  // That splats are flat discs stays true through every edit.
  const staysTrue = (line: string): boolean => !antialiased && saysFlat(line);
  return metadata.comments
    .map((comment) =>
      String(comment)
        .replace(/[\p{Cc}\u2028\u2029]+/gu, ' ')
        .trim(),
    )
    .filter((line) => line !== '' && (staysTrue(line) || !(traitOfComment(line) || /^SH degree:/i.test(line))));
}

/** Those, then the ones that tell our readers what differs from the habits of PLY. */
export function markedComments(traits: SceneTraits): string[] {
  return [
    ...freeComments(traits),
    ...(traits.axes === 'RDF' ? [] : [`splatpack axes ${traits.axes}`]),
    ...(traits.colorSpace === 'linear' ? ['splatpack color-space linear'] : []),
  ];
}
