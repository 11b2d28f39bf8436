#include "formats/ply/file_reader.hpp"

#include <map>

#include "core/decimal.hpp"
#include "core/unicode.hpp"
#include "formats/ply/comment_escapes.hpp"
#include "formats/ply/compressed_reader.hpp"
#include "formats/ply/extra_columns.hpp"
#include "formats/ply/plain_reader.hpp"
#include "formats/ply/point_size.hpp"
#include "scene/comments.hpp"

namespace splatpack::ply {
namespace {

/// The length of a header, with the one line end after `end_header`: the first byte of data may look like another.
std::optional<size_t> headerLength(std::string_view start) {
  const size_t first_end = start.find_first_of("\r\n");
  const bool ends_lines_with_return =
      first_end < start.size() && start[first_end] == '\r' && !start.substr(first_end).starts_with("\r\n");
  for (std::string_view rest = start; !rest.empty();) {
    const std::string_view line = takeLine(rest);
    if (lowerCase(trim(line)) != "end_header") continue;
    const size_t line_end = line.data() + line.size() - start.data();
    return ends_lines_with_return ? std::min(start.size(), line_end + 1) : start.size() - rest.size();
  }
  return std::nullopt;
}

/// "f_rest_" for "f_rest_12", and nothing for a name that does not end with a number.
std::string_view familyOf(std::string_view name) {
  const std::string_view family = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const bool is_known = family == "f_dc_" || family == "f_rest_" || family == "scale_" || family == "rot_";
  return is_known && family != name ? family : "";
}

bool isSplatProperty(std::string_view name) {
  return !familyOf(name).empty() || name == "opacity" || name == "opacity_linear" || name == "filter_3d";
}

/// CloudCompare puts `scalar_` before each property that it does not know, and converters for it put `scal_`. They
/// get their own names back if that makes splats. Of two for one name, the shorter is the older.
void removePrefixes(std::vector<Property>& properties) {
  std::map<std::string, Property*> originals;
  for (Property& property : properties) {
    std::string name = property.name;
    while (name.starts_with("scal_") || name.starts_with("scalar_")) name.erase(0, name.find('_') + 1);
    if (!isSplatProperty(name) || property.length_type != Type::kNone) continue;
    Property*& original = originals[name];
    if (original == nullptr || property.name.size() < original->name.size()) original = &property;
  }
  for (const char* name : {"rot_0", "rot_1", "rot_2", "rot_3", "scale_0", "scale_1"}) {
    if (!originals.contains(name)) return;
  }
  for (const auto& [name, property] : originals) property->name = name;
}

/// PLY has no 16-bit float, so tools that write those declare them as `ushort`. A family of properties that are
/// negative as often as not shows that. Says whether it found one.
bool findHalves(std::vector<Property>& properties) {
  std::map<std::string_view, bool> has_other_types;
  for (const Property& property : properties) has_other_types[familyOf(property.name)] |= property.type != Type::kU16;
  has_other_types.erase("");
  if (std::ranges::all_of(has_other_types, [](const auto& family) { return family.second; })) return false;
  for (Property& property : properties) {
    const bool is_position = property.name == "x" || property.name == "y" || property.name == "z";
    if (property.type == Type::kU16 && (is_position || isSplatProperty(property.name))) property.type = Type::kF16;
  }
  return true;
}

bool isInteger(Type type) { return type != Type::kF16 && type != Type::kF32 && type != Type::kF64; }
bool isSignedInteger(Type type) {
  return type == Type::kI8 || type == Type::kI16 || type == Type::kI32 || type == Type::kI64;
}

/// Whole numbers in all of a family of properties, or in `opacity`, have been quantized to a range that the file does
/// not state. Signed rotations are the exception, because a quaternion of any length means the same.
Status checkNotQuantized(const Element& vertex) {
  for (const std::string_view family : {"f_dc_", "f_rest_", "scale_", "rot_", "opacity"}) {
    const auto is_member = [&](const Property& one) { return familyOf(one.name) == family || one.name == family; };
    const auto is_quantized = [&](const Property& one) {
      return !is_member(one) || (isInteger(one.type) && !(family == "rot_" && isSignedInteger(one.type)));
    };
    const auto first = std::ranges::find_if(vertex.properties, is_member);
    if (first == vertex.properties.end() || !std::ranges::all_of(vertex.properties, is_quantized)) continue;
    return Problem{code::kSuspectValues, linePath(first->line),
                   text({"The PLY has whole numbers in ", quote(first->name),
                         ", and does not say what range they stand for. Export the scene with floats."})};
  }
  return {};
}

class PlyFile final : public FileReader {
 public:
  using FileReader::FileReader;

  Task<bool> next(const BatchFormat& format, Batch& batch) override {
    if (!std::exchange(has_started_, true)) columns_.carry(format.columns);
    const bool has_more = co_await FileReader::next(format, batch);
    co_await columns_.fill(batch);
    co_return has_more;
  }

  bool hasNormals() const override { return columns_.hasNormals(); }

 private:
  Task<> readHeader() override {
    constexpr size_t kMaxHeaderBytes = 1 << 20;
    const Buffer<uint8_t> start = co_await request_.file.peek(kMaxHeaderBytes);
    const std::optional<size_t> length = headerLength(asText(start.span()));
    if (!length) co_await fail(truncated("its header"));
    const Buffer<uint8_t> header_text = co_await request_.file.take(*length, "its header");
    header_ = co_await parseHeader(asText(header_text.span()));
    for (Element& element : header_.elements) {
      if (element.name != "vertex") continue;
      removePrefixes(element.properties);
      if (header_.encoding == Encoding::kAscii || !findHalves(element.properties)) continue;
      request_.warn(
          makeError(code::kRuleBroken, "Splat properties are declared as ushort, and were read as 16-bit floats."));
    }

    std::vector<std::string> comments;
    for (std::string_view rest = header_.comments; !rest.empty();) comments.push_back(unescapeComment(takeLine(rest)));
    info_.traits = traitsFromComments(std::move(comments));
    co_await (isCompressed(header_) ? openCompressed() : openPlain());
    co_await columns_.open(asText(header_text.span()), header_, info_);
    info_.has_only_logits &= !request_.options.ply_values_are_linear.value_or(false);
  }

  Task<> openPlain() {
    co_await plain_.open(header_);
    if (plain_.minBodyBytes() > request_.file.left()) co_await fail(truncated("its splats"));
    if (request_.options.ply_values_are_linear) plain_.setLinear(*request_.options.ply_values_are_linear);
    if (plain_.isFlat()) info_.traits.antialiased = false;
    info_.count = plain_.count();
    info_.sh_degree = plain_.shDegree();
    if (plain_.isPointCloud()) {
      co_await sizePoints();
    } else if (!request_.options.ply_values_are_linear) {
      co_await checkNotQuantized(*header_.find("vertex"));
    }
  }

  Task<> sizePoints() {
    const Buffer<uint8_t> start = co_await request_.file.peek(kPointSampleBytes);
    const float log_scale = findPointLogScale(header_, start.span());
    plain_.setPointLogScale(log_scale);
    request_.warn(makeError(code::kPointCloud, "The PLY has points, not splats. Each became a round splat of size ",
                            toDecimal(std::exp(log_scale), 2), ", from the spacing of the points."));
  }

  Task<> openCompressed() {
    co_await compressed_.open(header_);
    info_.count = compressed_.count();
    info_.sh_degree = compressed_.shDegree();
    co_await limitSplats(info_.count);
    for (const Element& element : header_.elements) {
      Buffer<uint8_t> rows =
          co_await request_.file.take(checkedMultiply(element.count, element.row_bytes), "its splats");
      for (size_t table = 0; table < tables_.size(); ++table) {
        if (compressed_.element(static_cast<CompressedReader::Table>(table)) == &element)
          std::swap(tables_[table], rows);
      }
    }
  }

  Task<bool> commitNext(SplatSink& sink) override {
    if (isCompressed(header_)) co_return commitCompressed(sink);
    if (plain_.done()) {
      if (plain_.valueKind() == ValueKind::kLinear) {
        const Error warning =
            makeError(code::kSuspectValues,
                      "The PLY has sizes and opacities in place of their logarithms and logits, and was read so.");
        request_.warn(withHint(warning, "plyValues", "If that is wrong, set plyValues to standard."));
      }
      co_return false;
    }
    const MutableBytes space = plain_.inputSpace();
    const size_t added = co_await request_.file.read(space);
    const bool is_last = added == 0 && !space.empty();
    if (columns_.wantsBytes()) {
      std::ranges::copy(space.first(added), columns_.appendInput(added));
      columns_.read(is_last);
    }
    co_await plain_.read(added, is_last, sink);
    if (plain_.valueKind() == ValueKind::kAmbiguous) {
      const Error error = makeError(code::kSuspectValues,
                                    "The PLY may have sizes and opacities in place of their logarithms and logits.");
      co_await fail(withHint(error, "plyValues", "Set plyValues to linear if it has, or else to standard."));
    }
    co_return true;
  }

  bool commitCompressed(SplatSink& sink) {
    const auto count = static_cast<size_t>(std::min<uint64_t>(Batch::kCapacity, info_.count - done_));
    for (size_t index = 0; count > 0 && index < tables_.size(); ++index) {
      const auto table = static_cast<CompressedReader::Table>(index);
      if (compressed_.element(table) == nullptr) continue;
      const uint64_t row_splats = table == CompressedReader::kChunks ? kBlockSplats : 1;
      const auto place = [&](uint64_t splat) {
        return tables_[index].data() + roundUp(splat, row_splats) / row_splats * compressed_.element(table)->row_bytes;
      };
      std::copy(place(done_), place(done_ + count), compressed_.window(table));
    }
    if (count > 0) compressed_.read(count, sink);
    done_ += count;
    return count > 0;
  }

  Header header_;
  ExtraColumnReader columns_;
  bool has_started_ = false;
  PlainReader plain_;
  CompressedReader compressed_;
  std::array<Buffer<uint8_t>, CompressedReader::kTableCount> tables_;
  uint64_t done_ = 0;
};

}  // namespace

std::unique_ptr<FileReader> makeFileReader(FileRequest request) {
  return std::make_unique<PlyFile>(std::move(request));
}

}  // namespace splatpack::ply
