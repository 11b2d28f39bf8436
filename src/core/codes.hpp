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

}  // namespace splatpack::code
