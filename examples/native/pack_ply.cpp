// Packs a plain PLY into the compact layout, and writes its colour plane: pack_ply SCENE.ply COLOR.bin
#include <fstream>
#include <iostream>
#include <string>

#include "formats/ply/plain_reader.hpp"

using namespace splatpack;

namespace {

Result<uint64_t> pack(std::istream& in, std::ostream& out) {
  std::string header_text;
  for (std::string line; !line.starts_with("end_header") && std::getline(in, line);) header_text += line + '\n';
  const Result<ply::Header> header = ply::parseHeader(header_text);
  SPLATPACK_TRY(header);
  ply::PlainReader reader;
  SPLATPACK_TRY(reader.open(*header));

  SplatSink sink;
  SPLATPACK_TRY(sink.open(Layout::kCompact, /*sh_degree=*/0, /*origin=*/{}));
  while (!reader.done()) {
    const MutableBytes space = reader.inputSpace();
    in.read(reinterpret_cast<char*>(space.data()), static_cast<std::streamsize>(space.size()));
    SPLATPACK_TRY(reader.read(static_cast<size_t>(in.gcount()), /*is_last=*/!in, sink));
    const size_t bytes = sink.collect() * sink.window().stride(kColorPlane);
    out.write(reinterpret_cast<const char*>(sink.window().at(0)[kColorPlane]), static_cast<std::streamsize>(bytes));
  }
  return reader.count();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "Usage: pack_ply SCENE.ply COLOR.bin\n";
    return 2;
  }
  std::ifstream in(argv[1], std::ios::binary);
  std::ofstream out(argv[2], std::ios::binary);
  const Result<uint64_t> count = pack(in, out);
  if (!count) {
    std::cerr << count.problem().code << ": " << count.problem().message << '\n';
    return 1;
  }
  std::cout << *count << " splats\n";
  return out.flush() ? 0 : 1;
}
