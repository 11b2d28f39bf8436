import type { Hotspot } from './types.js';

/** The `data-` attributes of the button that stands for a hotspot. */
export const datasetOf = ({ position, title, text = '', view = '' }: Hotspot): Record<string, string> => ({
  position: Array.from(position).join(' '),
  title,
  text,
  view,
});
