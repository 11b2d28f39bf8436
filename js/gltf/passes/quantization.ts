import type { Pass } from '../open.js';
import { Usage } from '../tables.js';

/** KHR_mesh_quantization stores coordinates as integers, normalised or not. Indices, joints and IDs are not those. */
export const run: Pass = (asset) => {
  asset.wantsFloats = ({ normalized, usage }) =>
    !(usage & Usage.indices) && Boolean(normalized || usage & Usage.continuous);
};
