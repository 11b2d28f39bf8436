#include "formats/webp/prefix_writer.hpp"

#include <algorithm>

#include "formats/webp/prefix_code.hpp"

namespace splatpack::webp {
namespace {

/// Huffman's code lengths for at least two weights in rising order. The longest comes first.
std::vector<uint32_t> huffmanLengths(std::vector<uint64_t> weights) {
  const size_t leaves = weights.size();
  // Inner nodes are made in rising order of weight too, so the lightest node is at the front of one of two queues.
  std::vector<uint32_t> parents(2 * leaves - 1);
  size_t next_leaf = 0;
  size_t next_inner = leaves;
  while (weights.size() < parents.size()) {
    uint64_t sum = 0;
    for (int child = 0; child < 2; ++child) {
      const bool has_inner = next_inner < weights.size();
      const bool takes_leaf = next_leaf < leaves && (!has_inner || weights[next_leaf] <= weights[next_inner]);
      const size_t node = takes_leaf ? next_leaf++ : next_inner++;
      parents[node] = static_cast<uint32_t>(weights.size());
      sum += weights[node];
    }
    weights.push_back(sum);
  }
  std::vector<uint32_t> depths(parents.size());
  for (size_t node = parents.size() - 1; node-- > 0;) depths[node] = depths[parents[node]] + 1;
  depths.resize(leaves);
  return depths;
}

/// A symbol of the code for code lengths, and the uncoded bits that follow it.
struct LengthToken {
  uint32_t symbol, extra, extra_bits;
};

/// Lengths stand for themselves, and the symbols 17 and 18 for a short and a long run of zeros.
std::vector<LengthToken> tokenize(std::span<const uint8_t> lengths) {
  constexpr uint32_t kLongestRun = 138;
  std::vector<LengthToken> tokens;
  for (size_t at = 0; at < lengths.size();) {
    uint32_t zeros = 0;
    while (zeros < kLongestRun && at + zeros < lengths.size() && lengths[at + zeros] == 0) ++zeros;
    tokens.push_back(zeros >= 11  ? LengthToken{18, zeros - 11, 7}
                     : zeros >= 3 ? LengthToken{17, zeros - 3, 3}
                                  : LengthToken{lengths[at], 0, 0});
    at += zeros >= 3 ? zeros : 1;
  }
  return tokens;
}

}  // namespace

uint64_t PrefixWriter::fit(uint32_t max_length) {
  constexpr uint64_t kBitsToDescribeSymbol = 4;
  // Each holds a count above a symbol, so that no two are equal and every library sorts them alike.
  std::vector<uint64_t> used;
  for (size_t symbol = 0; symbol < counts_.size(); ++symbol) {
    if (counts_[symbol] > 0) used.push_back(uint64_t{counts_[symbol]} << 16 | symbol);
  }
  lengths_.assign(counts_.size(), 0);
  codes_.assign(counts_.size(), 0);
  has_choice_ = used.size() > 1;
  if (!has_choice_) {
    lengths_[used.empty() ? 0 : used[0] & 0xFFFF] = 1;
    return 0;
  }
  std::ranges::sort(used);

  // Raising the smallest counts makes the tree shallower.
  std::vector<uint32_t> lengths;
  for (uint64_t min_count = 1; lengths.empty() || lengths[0] > max_length; min_count *= 2) {
    std::vector<uint64_t> weights(used.size());
    for (size_t i = 0; i < used.size(); ++i) weights[i] = std::max(used[i] >> 16, min_count);
    lengths = huffmanLengths(std::move(weights));
  }
  uint64_t bits = 0;
  for (size_t i = 0; i < used.size(); ++i) {
    lengths_[used[i] & 0xFFFF] = static_cast<uint8_t>(lengths[i]);
    bits += (used[i] >> 16) * lengths[i] + kBitsToDescribeSymbol;
  }
  for (uint32_t length = 1, code = 0; length <= lengths[0]; ++length) {
    for (size_t symbol = 0; symbol < lengths_.size(); ++symbol) {
      if (lengths_[symbol] == length) codes_[symbol] = std::exchange(code, nextReversed(code, length));
    }
  }
  return bits;
}

void PrefixWriter::describe(BitWriter& out) const {
  constexpr uint32_t kMaxLengthCodeLength = 7;
  const auto first = static_cast<uint32_t>(std::ranges::find(lengths_, 1) - lengths_.begin());
  const bool is_simple = !has_choice_ && first < 256;
  out.write(is_simple, 1);
  if (is_simple) {
    // One symbol, which is given in eight bits.
    out.write(0b10, 2);
    return out.write(first, 8);
  }
  const std::vector<LengthToken> tokens = tokenize(lengths_);
  PrefixWriter length_code(kLengthCodeOrder.size());
  for (const LengthToken& token : tokens) length_code.count(token.symbol);
  length_code.fit(kMaxLengthCodeLength);
  out.write(kLengthCodeOrder.size() - 4, 4);
  for (const uint8_t symbol : kLengthCodeOrder) out.write(length_code.lengths_[symbol], 3);
  // The tokens cover the whole alphabet.
  out.write(0, 1);
  for (const LengthToken& token : tokens) {
    length_code.write(token.symbol, out);
    out.write(token.extra, token.extra_bits);
  }
}

}  // namespace splatpack::webp
