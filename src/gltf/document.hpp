#pragma once

#include <cstdint>
#include <vector>

#include "core/buffer.hpp"
#include "core/bytes.hpp"
#include "core/result.hpp"

// The tables of a glTF file. Every field of a row is an int64_t, so that a table crosses to JavaScript as one array;
// the build gives TypeScript the names of the fields.
namespace splatpack::gltf {

/// An index that the file leaves out, or that is wrong and has been reported.
inline constexpr int64_t kNone = -1;

/// Where the bytes of a buffer or an image are.
struct Resource {
  enum Kind : int64_t { kNoUri, kExternal, kEmbedded, kBroken };

  int64_t kind = kNoUri;
  /// The range of `Document::blob` that holds an external URI, or what a data URI decodes to.
  int64_t start = 0;
  int64_t size = 0;
  int64_t byte_length = 0;  ///< Of a buffer.
  int64_t view = kNone;     ///< Of an image.
};

/// A buffer view. The code that reads the buffer checks that an uncompressed view lies inside it.
struct BufferView {
  int64_t buffer = kNone;
  int64_t offset = 0;
  int64_t length = 0;
  int64_t stride = 0;
  int64_t compressed = 0;
  int64_t valid = 0;
};

/// What the file uses an accessor for.
enum Usage : int64_t {
  kVertex = 1,
  kIndices = 2,
  kKeyframes = 4,
  kInverseBind = 8,
  kInstance = 16,
  /// It holds coordinates, so unnormalised integers in it are quantized floats.
  kContinuous = 32,
};

struct Accessor {
  int64_t view = kNone;
  int64_t offset = 0;
  int64_t component_type = 0;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t count = 0;
  int64_t normalized = 0;
  int64_t stride = 0;
  int64_t sparse_count = 0;
  int64_t index_view = kNone;
  int64_t index_offset = 0;
  int64_t index_type = 0;
  int64_t value_view = kNone;
  int64_t value_offset = 0;
  int64_t usage = 0;
  /// For primitive indices: the shortest attribute that they index.
  int64_t indexed = kNone;
  int64_t has_bounds = 0;
  /// How many nodes have an instance for each of its elements. A node is counted on just one of its attributes.
  int64_t instanced_nodes = 0;
  /// Set if all that it reads lies inside its views.
  int64_t valid = 0;
};

enum Feature : uint32_t {
  kMeshopt = 1,
  kDraco = 2,
  kSparse = 4,
  kRequiresExtensions = 8,
  kQuantized = 16,
  /// The meshes have errors. This is set even if the list of findings was too full to include them.
  kBrokenMeshes = 32,
  /// The meshes, nodes, scenes, skins or animations have errors.
  kBrokenConsumers = 64,
};

struct Finding {
  Problem problem;
  /// An error makes data unreadable. A warning means that the file breaks a rule, but still has one clear meaning.
  bool is_error = false;
};

/// The buffers of rows that a `Document` has.
enum Table : uint32_t { kBuffers, kImages, kViews, kAccessors, kTableCount };

struct Document {
  /// At most this many errors are listed, and as many warnings.
  static constexpr size_t kMaxFindings = 1000;

  Buffer<Resource> buffers;
  Buffer<Resource> images;
  Buffer<BufferView> views;
  Buffer<Accessor> accessors;
  Buffer<uint8_t> blob;
  uint32_t features = 0;
  std::vector<Finding> findings;
};

/// Reads and checks the JSON of a glTF file, which may be any bytes. Fails only where nothing can be read; all other
/// problems are listed in `document.findings`.
Status parseDocument(Bytes json, uint32_t max_depth, Document& document);

}  // namespace splatpack::gltf
