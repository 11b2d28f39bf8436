#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "splatpack/gaussians.hpp"

// Reads and writes the scene metadata that trainers, and our own writers, put in the comments of a PLY or a SOG.
namespace splatpack {

inline constexpr const char* kAntialiasedMark = "SplatRenderMode: mip";

/// If a comment states a trait, sets that trait and returns true.
bool applyComment(std::string_view comment, Traits& traits);

/// Returns the traits of a PLY with these comments. If comments disagree, the last one wins.
Traits traitsFromComments(std::vector<std::string> comments);

/// Whether a comment says that the splats are flat discs.
bool saysFlat(std::string_view comment);

/// The scene's comments, each on one line, without those that described the file that it came from.
std::vector<std::string> freeComments(const Traits& traits);

/// Returns `freeComments`, followed by comments that record the axes and the colour space if those are not the
/// defaults.
std::vector<std::string> markedComments(const Traits& traits, std::string_view default_axes = "RDF");

}  // namespace splatpack
