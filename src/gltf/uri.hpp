#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/bytes.hpp"

namespace splatpack::gltf {

/// simdjson takes 14 bytes of memory for each byte that it parses, and an embedded file is nearly all data URIs. So it
/// is given a copy of the JSON in which each long one is replaced by a short reference.
class LiftedUris {
 public:
  /// Writes that copy, which is never longer than `json`, and gives its length. `json` must outlive this object.
  size_t lift(Bytes json, MutableBytes copy);
  /// The URI that `uri` stands for: itself, unless it is a reference.
  std::string_view restore(std::string_view uri);

 private:
  std::vector<std::string_view> uris_;
};

/// Whether `uri` has the scheme "data", in either case.
bool isDataUri(std::string_view uri);

/// Decodes an RFC 2397 URI into `out`, and gives the length; nothing if it is malformed or longer than `out`.
std::optional<size_t> decodeDataUri(std::string_view uri, MutableBytes out);

}  // namespace splatpack::gltf
