// For the renderer and the engines, which pass some of their options on to a load.
import { LOAD_SPLATS_SCHEMA, READ_SCHEMA } from './schema.js';

export const READ_KEYS = /* @__PURE__ */ Object.keys(READ_SCHEMA) as (keyof typeof READ_SCHEMA)[];
export const LOAD_SPLATS_KEYS = /* @__PURE__ */ Object.keys(LOAD_SPLATS_SCHEMA) as (keyof typeof LOAD_SPLATS_SCHEMA)[];
