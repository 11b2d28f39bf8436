#include "formats/sog/meta_writer.hpp"

#include <cmath>

#include "formats/sog/writer.hpp"
#include "scene/comments.hpp"
#include "write/zip.hpp"

namespace splatpack::sog {
namespace {

std::string describe(const Meta& meta, const SogSettings& settings, const std::string& trait_members) {
  const std::vector<std::string> names = fileNames(meta.sh_degree, nullptr);
  const auto files = [&](size_t first, size_t count) {
    return JsonText::array(std::span(names).subspan(first, count));
  };
  const auto coded = [&](JsonObject group, const Meta::Codebook& codebook, const JsonText& list) {
    return group.add("codebook", JsonText::array(codebook)).add("files", list);
  };
  const std::span<const double> bounds = meta.mean_bounds;
  JsonObject means;
  means.add("mins", JsonText::array(bounds.first(3))).add("maxs", JsonText::array(bounds.last(3)));

  JsonObject json;
  json.add("version", settings.version).add("asset", JsonObject().add("generator", "splatpack"));
  json.add("count", meta.count).add("means", means.add("files", files(0, 2)));
  json.add("scales", coded({}, meta.scales, files(3, 1))).add("quats", JsonObject().add("files", files(2, 1)));
  json.add("sh0", coded({}, meta.colors, files(4, 1)));
  const double peak_root = std::round(kUnitAlphaCode * std::sqrt(double{meta.peak_opacity})) / kUnitAlphaCode;
  if (peak_root > 1) json.add("opacity", JsonObject().add("max", peak_root * peak_root));
  if (meta.sh_degree > 0) {
    const JsonObject palette = JsonObject().add("count", meta.palette_size).add("bands", meta.sh_degree);
    json.add("shN", coded(palette, meta.sh, files(5, 2)));
  }
  if (settings.blind && settings.blind->imageCount() > 0) json.add("blind", settings.blind->describe());
  return JsonText(json.addMembers(trait_members)).str();
}

}  // namespace

ImageSize ImageSize::forSplats(size_t count) {
  const auto width = 4 * static_cast<size_t>(std::ceil(std::sqrt(static_cast<double>(count)) / 4));
  return {width, roundUp(count, 4 * width) / width};
}

std::string modelMember(const Traits& traits) {
  if (traits.antialiased) return JsonObject().add("model", "antialiased").members();
  return std::ranges::any_of(traits.comments, saysFlat) ? JsonObject().add("model", "2dgs").members() : "";
}

std::string traitMembers(const Traits& traits) {
  const std::vector<std::string> comments = markedComments(traits);
  JsonObject members;
  members.addMembers(modelMember(traits));
  if (!traits.extras.empty()) members.add("extras", JsonText::raw(traits.extras));
  if (!comments.empty()) members.add("comments", JsonText::array(comments));
  return members.members();
}

std::vector<std::string> fileNames(int sh_degree, const BlindWriter* blind) {
  std::vector<std::string> names{"means_l.webp", "means_u.webp", "quats.webp", "scales.webp", "sh0.webp"};
  if (sh_degree > 0) names.insert(names.end(), {"shN_centroids.webp", "shN_labels.webp"});
  for (size_t i = 0; blind && i < blind->imageCount(); ++i) names.push_back(blind->fileName(i));
  names.emplace_back("meta.json");
  return names;
}

Task<Blobs> packSog(Context& context, Blobs images, Meta meta, SogSettings settings, std::string trait_members) {
  const std::string json = describe(meta, settings, trait_members);
  co_await context.append(images, asBytes(json));
  if (!settings.is_bundle) co_return images;
  const std::vector<std::string> names = fileNames(meta.sh_degree, settings.blind);
  co_return co_await zipFiles(context, names, std::move(images), settings.deflates_meta);
}

}  // namespace splatpack::sog
