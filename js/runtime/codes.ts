/**
 * Every code that an `AssetError` or a warning can carry. Codes are permanent; docs/errors.md explains each.
 * Under `strict`, a warning is thrown as an error with the same code.
 */
export type ProblemCode =
  // Getting the bytes
  | 'read-failed'
  | 'companion-unavailable'
  | 'uri-forbidden'
  // Recognising them
  | 'not-an-asset'
  | 'unknown-type'
  | 'wrong-type'
  | 'unsupported-version'
  | 'unsupported-feature'
  | 'unsupported-extension'
  // Their structure
  | 'truncated'
  | 'invalid-header'
  | 'invalid-json'
  | 'invalid-data'
  | 'missing-property'
  | 'invalid-property'
  | 'invalid-reference'
  | 'decode-failed'
  // glTF accessors and nodes
  | 'unsupported-component-type'
  | 'unsupported-element-type'
  | 'unsupported-index-type'
  | 'missing-index-type'
  | 'sparse-index-out-of-range'
  | 'vertex-index-out-of-range'
  | 'view-too-short'
  | 'buffer-too-short'
  | 'node-cycle'
  // Writing
  | 'visible-loss'
  | 'target-unreachable'
  // Resources
  | 'limit-exceeded'
  | 'out-of-memory'
  | 'module-unavailable'
  | 'worker-failed'
  | 'scratch-failed'
  | 'device-limit'
  | 'device-lost'
  | 'invalid-shader'
  | 'internal'
  // Warnings
  | 'invalid-splats'
  | 'trailing-data'
  | 'values-clamped'
  | 'sh-dropped'
  | 'floaters-dropped'
  | 'scene-shifted'
  | 'axes-inferred'
  | 'suspect-axes'
  | 'precision-lost'
  | 'data-dropped'
  | 'empty-result'
  | 'legacy-format'
  | 'sparse-unsorted'
  | 'misaligned'
  | 'bounds-mismatch'
  | 'non-finite-value'
  | 'rule-broken'
  | 'point-cloud'
  | 'suspect-values'
  | 'unknown-option';
