#pragma once

#include <deque>
#include <functional>

#include "core/json_text.hpp"
#include "scene/reader.hpp"

// The "blind data" of SOG version 3 (section 3.7 of its specification) is extra columns that are packed into additional
// images. This describes one of its fields.
namespace splatpack::sog {

struct BlindField {
  std::string name;
  /// Such as "u16" or "unorm8".
  std::string type;
  std::array<double, 2> range{0, 1};

  bool operator==(const BlindField&) const = default;
};

/// The fields of each image, in the order of their bytes.
using BlindLayout = std::vector<std::vector<BlindField>>;

class BlindReader {
 public:
  /// Adds the fields to the columns of `info`. A field of an unknown type is unusable, and so are the later fields of
  /// its image.
  void open(const BlindLayout& layout, InputInfo& info);

  /// Selects the extra columns that the blocks will have.
  void carry(std::span<const ExtraColumn> columns);
  bool isCarried() const { return !carried_.empty(); }

  /// Fills in the extra columns of the next splats. `read(image, offset, out)` must copy bytes of an image's pixels.
  Status fill(Batch& batch, const std::function<Status(size_t, size_t, MutableBytes)>& read);

 private:
  struct Place {
    BlindField field;
    size_t image, first_byte, column;
  };

  std::vector<Place> usable_;
  std::vector<Place> carried_;
  size_t splats_done_ = 0;
};

/// Stores a scene's extra columns as the pixels of its blind images, in the order that the splats were added.
class BlindWriter {
 public:
  explicit BlindWriter(std::span<const ExtraColumn> columns = {});

  /// The columns that were left out because their names clash with others when they become shader identifiers.
  const std::vector<std::string>& clashing() const { return clashing_; }
  /// The columns that have a value which their field cannot store exactly.
  std::vector<std::string> rounded() const;

  void add(Batch& batch);

  size_t imageCount() const { return images_.size(); }
  std::string fileName(size_t image) const { return text({"blind_", image, ".webp"}); }
  void draw(size_t image, std::span<const uint32_t> ids, uint32_t* pixels) const;
  /// Returns the JSON value of the member `blind`.
  JsonText describe() const;

 private:
  struct Field {
    std::string name;
    /// One of kU8, kU16, kU32 and kF32.
    ScalarType type;
    size_t column, first_byte;
    bool is_rounded = false;
  };
  struct Image {
    std::vector<Field> fields{};
    size_t used_bytes = 0;
    std::deque<uint32_t> pixels{};
  };

  std::vector<Image> images_;
  std::vector<std::string> clashing_;
};

}  // namespace splatpack::sog
