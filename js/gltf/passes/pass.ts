import type { Asset } from '../asset.js';
import type { BufferLoader } from '../resources.js';

/** A step of loading that turns accessors of one special kind into plain ones. */
export type Pass = (asset: Asset, loadBuffer: BufferLoader) => void | Promise<void>;
