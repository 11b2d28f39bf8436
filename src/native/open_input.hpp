#pragma once

#include "scene/reader.hpp"
#include "splatpack/splatpack.hpp"

namespace splatpack {

/// Opens a reader for a file or for arrays. A file's type is detected from its first bytes and its name. Errors and
/// warnings name the file.
Task<std::unique_ptr<Reader>> openInput(const Input& input, LevelChoice level, uint64_t max_splats,
                                        std::function<void(Error)> warn);

/// `Gaussians` has an array for each plane of `Layout::kFloats`.
inline constexpr std::vector<float> Gaussians::* kGaussianArrays[kMaxPlanes] = {
    &Gaussians::positions, &Gaussians::rotations, &Gaussians::scales,
    &Gaussians::colors,    &Gaussians::opacities, &Gaussians::sh};

}  // namespace splatpack
