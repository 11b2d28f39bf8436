#pragma once

#include <vector>

#include "core/bytes.hpp"

namespace splatpack {

/// Builds a file's header. Each field is little-endian, and takes the low bits of its value.
class ByteString {
 public:
  ByteString& append(Bytes more) {
    bytes_.insert(bytes_.end(), more.begin(), more.end());
    return *this;
  }
  ByteString& u8(uint64_t value) { return append(bytesOfValue(value).first(1)); }
  ByteString& u16(uint64_t value) { return append(bytesOfValue(value).first(2)); }
  ByteString& u32(uint64_t value) { return append(bytesOfValue(value).first(4)); }
  ByteString& u64(uint64_t value) { return append(bytesOfValue(value)); }
  ByteString& f32(float value) { return append(bytesOfValue(value)); }

  ByteString& zeros(size_t count) { return padTo(size() + count); }
  ByteString& padTo(size_t offset, uint8_t filler = 0) {
    bytes_.resize(offset, filler);
    return *this;
  }

  size_t size() const { return bytes_.size(); }
  Bytes bytes() const { return bytes_; }

 private:
  std::vector<uint8_t> bytes_;
};

}  // namespace splatpack
