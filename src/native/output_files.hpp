#pragma once

#include <filesystem>
#include <fstream>
#include <vector>

#include "scene/host.hpp"

namespace splatpack {

/// The files that a conversion writes: one file, or a scene's files and then its index. Each is written under a
/// temporary name, and `commit` renames them all. Destroying this object before `commit` leaves nothing behind.
class OutputFiles {
 public:
  OutputFiles(std::filesystem::path main, bool overwrites, std::vector<std::filesystem::path> inputs)
      : main_(std::move(main)), overwrites_(overwrites), inputs_(std::move(inputs)) {}
  ~OutputFiles();

  /// Refuses a path that may not be written.
  Task<> check(std::filesystem::path path) const;
  /// As `Host::write`.
  Task<> write(std::string name, Blobs bytes);
  /// Gives the files their final names, and returns their total size.
  Task<uint64_t> commit();

 private:
  struct File {
    std::filesystem::path path, temporary;
  };

  Task<> start(std::filesystem::path path);
  Task<> endFile();

  std::filesystem::path main_;
  bool overwrites_;
  std::vector<std::filesystem::path> inputs_;
  std::vector<File> files_;
  /// The folders that were created, outermost first.
  std::vector<std::filesystem::path> made_folders_;
  std::ofstream stream_;
  std::vector<uint8_t> window_;
  uint64_t bytes_ = 0;
};

}  // namespace splatpack
