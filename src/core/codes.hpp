#pragma once

/// The codes of js/runtime/codes.ts that C++ can give.
namespace splatpack::code {

inline constexpr const char* kWrongType = "wrong-type";
inline constexpr const char* kUnsupportedVersion = "unsupported-version";
inline constexpr const char* kUnsupportedFeature = "unsupported-feature";
inline constexpr const char* kTruncated = "truncated";
inline constexpr const char* kInvalidHeader = "invalid-header";
inline constexpr const char* kInvalidJson = "invalid-json";
inline constexpr const char* kInvalidData = "invalid-data";
inline constexpr const char* kMissingProperty = "missing-property";
inline constexpr const char* kInvalidProperty = "invalid-property";
inline constexpr const char* kInvalidReference = "invalid-reference";
inline constexpr const char* kDecodeFailed = "decode-failed";
inline constexpr const char* kUnsupportedComponentType = "unsupported-component-type";
inline constexpr const char* kUnsupportedElementType = "unsupported-element-type";
inline constexpr const char* kUnsupportedIndexType = "unsupported-index-type";
inline constexpr const char* kMissingIndexType = "missing-index-type";
inline constexpr const char* kViewTooShort = "view-too-short";
inline constexpr const char* kBufferTooShort = "buffer-too-short";
inline constexpr const char* kNodeCycle = "node-cycle";
inline constexpr const char* kLimitExceeded = "limit-exceeded";
inline constexpr const char* kOutOfMemory = "out-of-memory";
inline constexpr const char* kMisaligned = "misaligned";
inline constexpr const char* kRuleBroken = "rule-broken";
inline constexpr const char* kReadFailed = "read-failed";
inline constexpr const char* kCompanionUnavailable = "companion-unavailable";
inline constexpr const char* kUriForbidden = "uri-forbidden";
inline constexpr const char* kUnknownType = "unknown-type";
inline constexpr const char* kUnsupportedExtension = "unsupported-extension";
inline constexpr const char* kScratchFailed = "scratch-failed";
inline constexpr const char* kVisibleLoss = "visible-loss";
inline constexpr const char* kTargetUnreachable = "target-unreachable";
inline constexpr const char* kSceneShifted = "scene-shifted";
inline constexpr const char* kAxesInferred = "axes-inferred";
inline constexpr const char* kSuspectAxes = "suspect-axes";
inline constexpr const char* kInvalidSplats = "invalid-splats";
inline constexpr const char* kValuesClamped = "values-clamped";
inline constexpr const char* kShDropped = "sh-dropped";
inline constexpr const char* kFloatersDropped = "floaters-dropped";
inline constexpr const char* kPrecisionLost = "precision-lost";
inline constexpr const char* kDataDropped = "data-dropped";
inline constexpr const char* kEmptyResult = "empty-result";
inline constexpr const char* kLegacyFormat = "legacy-format";
inline constexpr const char* kPointCloud = "point-cloud";
inline constexpr const char* kSuspectValues = "suspect-values";

/// A wrong argument, which JavaScript throws as a `TypeError`.
inline constexpr const char* kInvalidOption = "invalid-option";

}  // namespace splatpack::code
