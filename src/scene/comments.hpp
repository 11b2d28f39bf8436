#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "splatpack/gaussians.hpp"

// What trainers, and our own writers, say about a scene in the comments of a PLY or a SOG.
namespace splatpack {

inline constexpr const char* kAntialiasedMark = "SplatRenderMode: mip";

/// Changes the trait that a comment states, if it states one, and says whether it did.
bool applyComment(std::string_view comment, Traits& traits);

/// The traits of a PLY with these comments. The last word on each matter wins.
Traits traitsFromComments(std::vector<std::string> comments);

/// Whether a comment says that the splats are flat discs.
bool saysFlat(std::string_view comment);

/// The scene's comments, each on one line, without those that described the file that it came from.
std::vector<std::string> freeComments(const Traits& traits);

/// Those, then the ones that tell our readers what differs from the habits of PLY.
std::vector<std::string> markedComments(const Traits& traits, std::string_view default_axes = "RDF");

}  // namespace splatpack
