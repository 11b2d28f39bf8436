// PLY, compressed PLY and arrays in memory, to any layout.
#include "formats/ply/compressed_reader.hpp"
#include "formats/ply/plain_reader.hpp"
#include "sink.hpp"

namespace splatpack::bindings {
namespace {

using ply::CompressedReader;

class PlyFile {
 public:
  RawProblem open(const std::string& header, float point_log_scale) {
    Result<ply::Header> parsed = ply::parseHeader(header);
    if (!parsed) return marshal(parsed);
    header_ = std::move(*parsed);
    const Status opened = isCompressed() ? compressed_.open(header_) : plain_.open(header_);
    plain_.setPointLogScale(point_log_scale);
    return marshal(opened);
  }
  bool isCompressed() const { return ply::isCompressed(header_); }
  std::string comments() const { return header_.comments; }
  double count() const { return static_cast<double>(isCompressed() ? compressed_.count() : plain_.count()); }
  int shDegree() const { return isCompressed() ? compressed_.shDegree() : plain_.shDegree(); }

  double minBodyBytes() const { return static_cast<double>(plain_.minBodyBytes()); }
  bool isFlat() const { return !isCompressed() && plain_.isFlat(); }
  bool hasLaterRows() const { return plain_.hasLaterRows(); }
  size_t separateRowBytes() const { return plain_.separateRowBytes(); }
  void startRun(size_t rows) { plain_.startRun(rows); }
  uint32_t inputAddress() { return addressOf(plain_.inputSpace().data()); }
  size_t inputBytes() { return plain_.inputSpace().size(); }
  RawProblem read(size_t added, bool is_last, SplatSink& sink) { return marshal(plain_.read(added, is_last, sink)); }
  bool done() const { return plain_.done(); }
  size_t leftoverBytes() const { return plain_.leftover().size(); }
  double positionError() const { return plain_.positionError(); }
  size_t displacedCount() const { return plain_.displacedCount(); }
  void setLinear(bool is_linear) { plain_.setLinear(is_linear); }
  int valueKind() const { return static_cast<int>(plain_.valueKind()); }
  bool rowSeemsLinear(const std::string& row) const {
    return plain_.rowSeemsLinear({reinterpret_cast<const uint8_t*>(row.data()), row.size()});
  }

  size_t elementCount() const { return header_.elements.size(); }
  double elementRows(size_t index) const { return static_cast<double>(header_.elements[index].count); }
  size_t elementRowBytes(size_t index) const { return header_.elements[index].row_bytes; }
  /// Which of the compressed reader's tables an element is, or -1.
  int elementTable(size_t index) const {
    for (int table = 0; table < CompressedReader::kTableCount; ++table) {
      if (compressed_.element(static_cast<CompressedReader::Table>(table)) == &header_.elements[index]) return table;
    }
    return -1;
  }
  uint32_t tableAddress(int table) {
    return addressOf(compressed_.window(static_cast<CompressedReader::Table>(table)));
  }
  void readCompressed(size_t splats, SplatSink& sink) { compressed_.read(splats, sink); }

 private:
  ply::Header header_;
  ply::PlainReader plain_;
  CompressedReader compressed_;
};

class PlaneSource {
 public:
  RawProblem open(int layout, int sh_degree, float x, float y, float z) {
    layout_ = static_cast<Layout>(layout);
    sh_degree_ = sh_degree;
    origin_ = {x, y, z};
    return marshal(window_.allocate(layout_, sh_degree));
  }
  uint32_t planeAddress(size_t plane) { return addressOf(window_.at(0)[plane]); }
  size_t planeStride(size_t plane) const { return window_.stride(plane); }
  void read(size_t count, SplatSink& sink) { readPlanes(window_, layout_, sh_degree_, origin_, count, sink); }

 private:
  PlaneWindow window_;
  Layout layout_ = Layout::kFloats;
  int sh_degree_ = 0;
  Vec3 origin_{};
};

}  // namespace

EMSCRIPTEN_BINDINGS(splat) {
  bindProblem();
  bindSink();
  emscripten::class_<PlyFile>("PlyFile")
      .constructor<>()
      .function("open", &PlyFile::open)
      .function("isCompressed", &PlyFile::isCompressed)
      .function("comments", &PlyFile::comments)
      .function("count", &PlyFile::count)
      .function("shDegree", &PlyFile::shDegree)
      .function("minBodyBytes", &PlyFile::minBodyBytes)
      .function("isFlat", &PlyFile::isFlat)
      .function("hasLaterRows", &PlyFile::hasLaterRows)
      .function("separateRowBytes", &PlyFile::separateRowBytes)
      .function("startRun", &PlyFile::startRun)
      .function("inputAddress", &PlyFile::inputAddress)
      .function("inputBytes", &PlyFile::inputBytes)
      .function("read", &PlyFile::read)
      .function("done", &PlyFile::done)
      .function("leftoverBytes", &PlyFile::leftoverBytes)
      .function("positionError", &PlyFile::positionError)
      .function("displacedCount", &PlyFile::displacedCount)
      .function("setLinear", &PlyFile::setLinear)
      .function("valueKind", &PlyFile::valueKind)
      .function("rowSeemsLinear", &PlyFile::rowSeemsLinear)
      .function("elementCount", &PlyFile::elementCount)
      .function("elementRows", &PlyFile::elementRows)
      .function("elementRowBytes", &PlyFile::elementRowBytes)
      .function("elementTable", &PlyFile::elementTable)
      .function("tableAddress", &PlyFile::tableAddress)
      .function("readCompressed", &PlyFile::readCompressed);
  emscripten::class_<PlaneSource>("PlaneSource")
      .constructor<>()
      .function("open", &PlaneSource::open)
      .function("planeAddress", &PlaneSource::planeAddress)
      .function("planeStride", &PlaneSource::planeStride)
      .function("read", &PlaneSource::read);
}

}  // namespace splatpack::bindings
