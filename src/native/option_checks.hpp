#pragma once

#include "splatpack/splatpack.hpp"

namespace splatpack {

/// Checks options, and keeps the first error, so that the pipeline can assume valid values. In JavaScript the schema
/// does this.
class OptionChecks {
 public:
  OptionChecks& check(const Input& input);
  OptionChecks& check(const JobOptions& job);
  OptionChecks& check(const WriteOptions& options, FileType type);
  OptionChecks& check(const AnyCamera& camera);
  OptionChecks& check(const Canvas& canvas, uint32_t min_side, uint32_t max_side);
  /// `rule` completes a sentence that starts with the option's name.
  OptionChecks& expect(bool holds, const char* option, const char* rule);

  const std::optional<Error>& error() const { return error_; }

 private:
  void check(const Step& step);
  void check(const MergeOptions& merge);

  std::optional<Error> error_;
};

}  // namespace splatpack
