#pragma once

#include <string_view>
#include <vector>

#include "core/bytes.hpp"

namespace splatpack::gltf {

/// Makes the copy of the JSON that simdjson is given.
/// - simdjson takes 14 bytes of memory for each byte that it parses, and an embedded file is nearly all data URIs. Each
///   long one becomes a short reference.
/// - It refuses two things that JSON allows: a whole number past 64 bits, which gets an exponent, and half of a
///   surrogate pair, which becomes another character.
class JsonRewriter {
 public:
  /// Writes the copy, which is never longer than `json`, and gives its length. `json` must outlive this object.
  size_t rewrite(Bytes json, MutableBytes copy);
  /// If `uri` is a reference that `rewrite` made, returns the original URI. Otherwise returns `uri`.
  std::string_view restore(std::string_view uri);

 private:
  std::vector<std::string_view> uris_;
};

}  // namespace splatpack::gltf
