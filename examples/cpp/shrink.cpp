// Writes a scene with a quarter of its splats, and a picture of the result: shrink SCENE SMALL.spz PICTURE.png
#include <fstream>
#include <iostream>
#include <splatpack/splatpack.hpp>

namespace {

int report(const splatpack::Error& error) {
  std::cerr << error.file << ": " << error.message << " (" << error.code << ")\n";
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "Usage: shrink SCENE SMALL.spz PICTURE.png\n";
    return 2;
  }
  splatpack::ConvertOptions converting;
  converting.job.steps = {splatpack::step::Simplify{.ratio = 0.25}};
  const auto written = splatpack::convert({argv[1]}, argv[2], converting);
  if (!written) return report(written.error());
  std::cout << written->splats_read << " splats in, " << written->splats_written << " out\n";

  const auto png = splatpack::render(argv[2], {.canvas = {160, 120}, .encoding = splatpack::PictureEncoding::kPng});
  if (!png) return report(png.error());
  std::ofstream picture(argv[3], std::ios::binary);
  picture.write(reinterpret_cast<const char*>(png->data()), static_cast<std::streamsize>(png->size()));
  return picture.flush() ? 0 : 1;
}
