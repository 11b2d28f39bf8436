// The types that both back ends export.
export type { LodOptions, StreamStats } from '../stream/types.js';
export type * from './edit-types.js';
export type { UploadedSplats } from './gpu/upload.js';
export type * from './types.js';
