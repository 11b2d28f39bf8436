// Reads what training tools say about a scene in the comments of a PLY header. A later comment overrides an earlier
// one.
import { isAxes } from '../axes.js';
import type { Axes, SceneTraits } from '../types.js';

/** Right-handed axes with up along +X, +Y, +Z, -X, -Y and -Z. */
const AXES_BY_UP: readonly Axes[] = ['URF', 'RUB', 'RFU', 'DRB', 'RDF', 'RBD'];

function axesFromUp(label: string, hint: string): Axes | undefined {
  const letter = ['x', 'y', 'z'].indexOf(hint.toLowerCase());
  // Nerfstudio writes "Vertical Axis: z" for +Z. Brush writes "Vertical axis", and means +X, -Y or -Z.
  if (letter >= 0) return AXES_BY_UP[letter === 0 || (letter === 2 && label !== 'axis') ? letter : letter + 3];
  const up = hint.split(/[\s,]+/).map(Number);
  const longest = up.map(Math.abs).indexOf(Math.max(...up.slice(0, 3).map(Math.abs)));
  return up.length === 3 && up[longest] ? AXES_BY_UP[longest + (up[longest] < 0 ? 3 : 0)] : undefined;
}

/** Returns the trait that a comment states, if any. Our own writers leave the comments that begin with "splatpack". */
export function traitOfComment(comment: string): Partial<SceneTraits> | undefined {
  const mode =
    /^(?:SplatRenderMode:\s*(default|mip|2dgs)|(?:antialiased\s+|postshot\.anti_aliasing\s*=\s*)([01]))$/i.exec(
      comment,
    );
  if (mode) return { antialiased: mode[1]?.toLowerCase() === 'mip' || mode[2] === '1' };
  const up = /^vertical (axis):\s*(.*)$/i.exec(comment);
  const axes = up ? axesFromUp(up[1], up[2]) : /^splatpack axes (\w+)$/.exec(comment)?.[1];
  if (isAxes(axes)) return { axes };
  return comment === 'splatpack color-space linear' ? { colorSpace: 'linear' } : undefined;
}

export function traitsFromComments(comments: string[]): SceneTraits {
  const traits: SceneTraits = { axes: 'RDF', antialiased: false, colorSpace: 'srgb', metadata: { comments } };
  for (const comment of comments) Object.assign(traits, traitOfComment(comment));
  return traits;
}
