// The types that both back ends export.
export type { LodOptions, StreamStats } from '../stream/types.js';
export type * from './base/edit-types.js';
export type * from './base/types.js';
export type { UploadedSplats } from './gpu/upload.js';
