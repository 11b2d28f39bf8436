// The panel's rows for saving to a size limit or a quality target.
import type { ConvertSplatsOptions } from 'splatpack';
import { byId } from '../shared/dom.js';

export type Target = Pick<ConvertSplatsOptions, 'maxBytes' | 'minPsnr'>;

const [saveType, kind] = ['save-type', 'target'].map((id) => byId(id, HTMLSelectElement));
const [maxSize, minPsnr] = ['max-size', 'min-psnr'].map((id) => byId(id, HTMLInputElement));

const takesTarget = (): boolean => saveType.value === 'sog' || saveType.value === 'spz';

function showRows(): void {
  byId('targets', HTMLElement).hidden = !takesTarget();
  byId('max-size-row', HTMLElement).hidden = kind.value !== 'size';
  byId('min-psnr-row', HTMLElement).hidden = kind.value !== 'quality';
}

function positiveValueOf({ valueAsNumber }: HTMLInputElement, name: string): number {
  if (valueAsNumber > 0) return valueAsNumber;
  throw new Error(`The ${name} must be a number above 0.`);
}

/** Returns the write options that the rows ask for. Throws if the number that they need is missing. */
export function chosenTarget(): Target {
  if (!takesTarget() || kind.value === 'none') return {};
  if (kind.value === 'quality') return { minPsnr: positiveValueOf(minPsnr, 'quality') };
  return { maxBytes: Math.max(1, Math.round(1e6 * positiveValueOf(maxSize, 'size limit'))) };
}

for (const select of [saveType, kind]) select.addEventListener('change', showRows);
// A browser may have restored the choices of an earlier visit.
showRows();
