// Decides which planes the workers produce for each kind of output, and turns those into the renderer's parts.

import { PackedPlane } from '../../wasm/splat/planes.js';
import { layoutOf } from '../layouts.js';
import { hasWideColor, type Part, type PartsHeader, type ShKind } from '../parts.js';
import type { DecodedHeader } from '../planes.js';
import type { ShPlanes } from '../sink.js';
import type { SplatFormat } from '../types.js';

/** What a load gives: whole `Splats` or `Gaussians`, or the renderer's `Parts`. */
export type OutputKind = 'whole' | 'parts';

export interface Started {
  header: DecodedHeader;
  /** The bytes that a splat takes in each plane of a whole scene. */
  strides: number[];
  shKind: ShKind;
  hasAxesRecord?: boolean | undefined;
}

/** A run of the scene, as a sink gave it. */
export interface Decoded {
  first: number;
  count: number;
  planes: Uint8Array[];
  labels?: Uint8Array | undefined;
}

export function chooseShKind({ format, shDegree }: DecodedHeader, output: OutputKind, hasPalette: boolean): ShKind {
  if (output === 'whole' || shDegree === 0) return 'layout';
  if (hasPalette) return 'labels';
  return layoutOf(format as SplatFormat).shEncoding === 'sh8' ? 'sh5' : 'layout';
}

export function shPlanesFor(started: Started): ShPlanes {
  const { shKind } = started;
  return { layout: shKind === 'layout', baseColor: hasWideColor(partsHeaderOf(started)), sh5: shKind === 'sh5' };
}

export function partsHeaderOf({ header, strides, ...others }: Started): PartsHeader {
  return { ...header, ...others } as PartsHeader;
}

export function partOf(started: Started, { first, count, planes, labels }: Decoded): Part {
  const words = (bytes: Uint8Array | undefined) => (bytes?.length ? new Uint32Array(bytes.buffer) : null);
  const sh = { layout: planes[PackedPlane.shPlane], sh5: planes[PackedPlane.sh5Plane], labels }[started.shKind];
  return {
    first,
    count,
    color: words(planes[hasWideColor(partsHeaderOf(started)) ? PackedPlane.baseColorPlane : PackedPlane.colorPlane]),
    transformA: new Uint32Array(planes[PackedPlane.transformAPlane].buffer),
    transformB: words(planes[PackedPlane.transformBPlane]),
    sh: words(sh),
  };
}
