#pragma once

#include "formats/sog/blind.hpp"
#include "scene/context.hpp"
#include "splatpack/gaussians.hpp"

// What is the same however a SOG's pixels were chosen: its settings, its `meta.json` and its archive.
namespace splatpack::sog {

struct SogSettings {
  int version = 2;
  /// The most entries of the palette.
  size_t palette_size = 1;
  /// Whether the files become one ZIP archive.
  bool is_bundle = false;
  /// Whether that archive deflates `meta.json`, which is a large share of a site's small pieces.
  bool deflates_meta = false;
  /// Whether the palette has fewer entries where more would hardly show.
  bool is_palette_sized_by_error = false;
  /// Whether the splats come from a SOG, so that each of their SH vectors should find its entry again.
  bool keeps_palette = false;
  /// Whether scales and colours take all 256 values of their codebooks.
  bool has_full_codebooks = false;
  /// Only for a SOG that is made on the thread which has this.
  const BlindWriter* blind = nullptr;
};

struct ImageSize {
  size_t width, height;

  /// Nearly square, with sides that are multiples of four.
  static ImageSize forSplats(size_t count);
};

/// The numbers that a reader needs besides the pixels.
struct Meta {
  using Codebook = std::array<float, 256>;

  size_t count = 0;
  std::array<double, 6> mean_bounds{};
  Codebook scales{};
  Codebook colors{};
  float peak_opacity = 0;
  int sh_degree = 0;
  size_t palette_size = 0;
  Codebook sh{};
};

/// The members that `meta.json` and `lod-meta.json` have for a scene's traits, as JSON text.
std::string traitMembers(const Traits& traits);

/// Of those, `model` alone.
std::string modelMember(const Traits& traits);

/// The images, and `meta.json` last.
std::vector<std::string> fileNames(int sh_degree, const BlindWriter* blind);

/// Adds `meta.json` to the images. Gives a blob for each of `fileNames`, or the pieces of their archive.
Task<Blobs> packSog(Context& context, Blobs images, Meta meta, SogSettings settings, std::string trait_members);

}  // namespace splatpack::sog
