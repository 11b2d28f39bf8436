#include "scene/comments.hpp"

#include <algorithm>
#include <cmath>

#include "core/parse_number.hpp"
#include "core/unicode.hpp"
#include "splat/axes.hpp"

namespace splatpack {
namespace {

constexpr std::string_view kAxesMark = "splatpack axes ";
constexpr std::string_view kLinearMark = "splatpack color-space linear";

/// What follows `start` in a comment, in lower case and without surrounding spaces.
std::optional<std::string> valueAfter(std::string_view start, std::string_view comment) {
  const std::string lower = lowerCase(comment);
  if (!lower.starts_with(start)) return std::nullopt;
  return std::string(trim(std::string_view(lower).substr(start.size())));
}

std::optional<bool> antialiasingIn(std::string_view comment) {
  const auto mode = valueAfter("splatrendermode:", comment);
  if (mode == "default" || mode == "mip" || mode == "2dgs") return mode == "mip";
  auto flag = valueAfter("antialiased ", comment);
  if (const auto rest = valueAfter("postshot.anti_aliasing", comment)) flag = valueAfter("=", *rest);
  if (flag == "0" || flag == "1") return flag == "1";
  return std::nullopt;
}

/// Returns the axes that a "vertical axis" comment implies, or an empty string if it names no direction.
std::string_view axesFromUp(std::string_view comment) {
  // Right-handed axes with up along +X, +Y, +Z, -X, -Y and -Z.
  constexpr std::string_view kAxesByUp[] = {"URF", "RUB", "RFU", "DRB", "RDF", "RBD"};
  const auto hint = valueAfter("vertical axis:", comment);
  if (!hint) return {};
  // Nerfstudio writes "Vertical Axis: z" for +Z. Brush writes "Vertical axis", and means +X, -Y or -Z.
  if (hint == "x") return "URF";
  if (hint == "y") return "RDF";
  if (hint == "z") return comment.find("axis") == std::string_view::npos ? "RFU" : "RBD";
  std::vector<double> up;
  for (std::string_view rest = *hint; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t,"));
    const std::optional<double> value = parseNumber(word);
    if (!value || !std::isfinite(*value)) return {};
    up.push_back(*value);
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t,", word.size())));
  }
  if (up.size() != 3) return {};
  const auto longest = std::ranges::max_element(up, {}, [](double value) { return std::abs(value); });
  return *longest == 0 ? "" : kAxesByUp[longest - up.begin() + (*longest < 0 ? 3 : 0)];
}

std::string onOneLine(std::string_view comment) {
  std::u32string line;
  bool follows_control = false;
  for (const char32_t c : decodeUtf8(comment)) {
    if (!isControl(c) || !follows_control) line += isControl(c) ? U' ' : c;
    follows_control = isControl(c);
  }
  return std::string(trim(encodeUtf8(line)));
}

}  // namespace

bool applyComment(std::string_view comment, Traits& traits) {
  const std::string_view axes = comment.starts_with(kAxesMark) ? comment.substr(kAxesMark.size()) : axesFromUp(comment);
  if (const std::optional<bool> antialiased = antialiasingIn(comment)) {
    traits.antialiased = *antialiased;
  } else if (isAxes(axes)) {
    traits.axes = axes;
  } else if (comment == kLinearMark) {
    traits.linear_color = true;
  } else {
    return false;
  }
  return true;
}

Traits traitsFromComments(std::vector<std::string> comments) {
  Traits traits{.axes = "RDF"};
  for (const std::string& comment : comments) applyComment(comment, traits);
  traits.comments = std::move(comments);
  return traits;
}

bool saysFlat(std::string_view comment) { return valueAfter("splatrendermode:", comment) == "2dgs"; }

std::vector<std::string> freeComments(const Traits& traits) {
  std::vector<std::string> lines;
  for (const std::string& comment : traits.comments) {
    const std::string line = onOneLine(comment);
    // A comment that says the splats are flat discs is kept, since no edit changes that.
    const bool stays_true = !traits.antialiased && saysFlat(line);
    Traits ignored;
    const bool describes_source = applyComment(line, ignored) || valueAfter("sh degree:", line);
    if (!line.empty() && (stays_true || !describes_source)) lines.push_back(line);
  }
  return lines;
}

std::vector<std::string> markedComments(const Traits& traits, std::string_view default_axes) {
  std::vector<std::string> lines = freeComments(traits);
  if (traits.axes != default_axes) lines.push_back(std::string(kAxesMark) + traits.axes);
  if (traits.linear_color) lines.emplace_back(kLinearMark);
  return lines;
}

}  // namespace splatpack
