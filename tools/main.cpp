// The native command line. It has the npm package's `convert` and `compare`, with the flags that batch jobs need most.
#include <getopt.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "core/unicode.hpp"
#include "splatpack/splatpack.hpp"

namespace {

using namespace splatpack;

constexpr int kFailed = 1;
constexpr int kMisused = 2;

/// The parsed flags.
struct Command {
  ConvertOptions options;
  ReadOptions reading;
  std::string output;
  std::optional<step::Crop> crop;
  step::Transform transform;
  std::optional<step::Straighten> straighten;
  std::optional<double> voxel_size;
  std::optional<step::DropFloaters> floaters;
  std::optional<step::Simplify> amount;
  std::optional<Quality> quality;
  std::string side_by_side;
  uint32_t width = CompareOptions().canvas.width;
  float max_opacity = 1;
  bool makes_levels = false;
  bool is_quiet = false;
};

/// Reads numbers with commas between them, and says whether the text was exactly those.
template <typename... Numbers>
bool parse(const std::string& text, Numbers&... numbers) {
  std::istringstream stream(text + ',');
  const bool are_signs_right = !(std::is_unsigned_v<Numbers> && ...) || !text.starts_with('-');
  return are_signs_right && ((stream >> numbers && stream.get() == ',') && ...) && stream.peek() == EOF;
}

/// The commands that take a flag.
enum class Scope { kConvert, kCompare, kBoth };

/// Reads a size such as 500000, 500KB or 2.5MB. The units are powers of 1,000.
bool parseBytes(const std::string& text, uint64_t& bytes) {
  std::istringstream stream(lowerCase(text));
  double number = 0;
  std::string unit;
  if (!(stream >> number)) return false;
  std::getline(stream >> std::ws, unit);
  for (const std::string_view name : {"b", "kb", "mb", "gb"}) {
    if ((unit.empty() || unit == name) && number >= 0 && number < 1e18) return bytes = std::llround(number), true;
    number *= 1000;
  }
  return false;
}

struct Flag {
  const char* name;
  /// Null for a flag that takes no value.
  const char* value;
  /// The option's name in the library's errors and hints.
  std::string_view option;
  const char* help;
  /// Applies the flag, and returns whether its value is well formed.
  bool (*apply)(Command& command, const std::string& value);
  Scope scope = Scope::kConvert;
};

using Text = const std::string&;

constexpr Flag kFlags[] = {
    {"crop", "x,y,z,X,Y,Z", "crop", "Keep the splats whose centres are in the box from x,y,z to X,Y,Z",
     [](Command& c, Text text) {
       auto& [min, max, invert, upright] = c.crop.emplace();
       return parse(text, min[0], min[1], min[2], max[0], max[1], max[2]);
     }},
    {"straighten", nullptr, "straighten", "Then stand the scene upright, with its ground level at y = 0, and centre it",
     [](Command& c, Text) { return c.straighten = c.straighten.value_or(step::Straighten{}), true; }},
    {"height", "H", "height", "Straighten, and scale the subject to this height",
     [](Command& c, Text text) { return parse(text, c.straighten.emplace().height.emplace()); }},
    {"scale", "S", "scale", "Then scale about the origin",
     [](Command& c, Text text) { return parse(text, c.transform.scale); }},
    {"translate", "X,Y,Z", "translate", "Then move the scene by this offset",
     [](Command& c, Text text) {
       auto& [x, y, z] = c.transform.translate;
       return parse(text, x, y, z);
     }},
    {"drop-floaters", nullptr, "dropFloaters", "Then drop splats that hang in the air",
     [](Command& c, Text) { return c.floaters.emplace(), true; }},
    {"simplify", "25%|N", "simplify", "Then merge the splats down to a percentage or a count",
     [](Command& c, Text text) {
       step::Simplify& amount = c.amount.emplace();
       if (!text.ends_with('%')) return parse(text, amount.count.emplace());
       return parse(text.substr(0, text.size() - 1), amount.ratio) && (amount.ratio /= 100, true);
     }},
    {"quality", "fast|best", "quality", "best also fits the merged splats to pictures of the original; default fast",
     [](Command& c, Text text) {
       c.quality = lowerCase(text) == "best" ? Quality::kBest : Quality::kFast;
       return c.quality == Quality::kBest || lowerCase(text) == "fast";
     }},
    {"max-opacity", "A", "maxOpacity", "The maximum opacity of a merged splat: 1 (default) to 1.5625",
     [](Command& c, Text text) { return parse(text, c.max_opacity); }},
    {"levels", "auto", "levels", "lod-meta.json: generate the levels of detail, even from several inputs",
     [](Command& c, Text text) { return c.makes_levels = lowerCase(text) == "auto"; }},
    {"max-sh-degree", "N", "maxShDegree", "Drop spherical harmonics (SH) above this degree",
     [](Command& c, Text text) { return parse(text, c.options.job.max_sh_degree.emplace()); }},
    {"format-version", "N", "version", "SPZ: 4 (default) or 3. SOG: 2, or 3 where the scene needs it",
     [](Command& c, Text text) { return parse(text, c.options.write.version.emplace()); }},
    {"compression-level", "N", "compressionLevel", "SPZ 4: 1 to 22 (default 3). .ksplat: 0, 1 (default) or 2",
     [](Command& c, Text text) { return parse(text, c.options.write.compression_level.emplace()); }},
    {"palette-size", "N", "paletteSize", "SOG: the maximum number of entries in the SH palette",
     [](Command& c, Text text) { return parse(text, c.options.write.palette_size.emplace()); }},
    {"max-bytes", "500KB", "maxBytes", "SOG, SPZ: the best file of at most this size, in bytes, KB, MB or GB",
     [](Command& c, Text text) { return parseBytes(text, c.options.write.max_bytes.emplace()); }},
    {"min-psnr", "DB", "minPsnr", "SOG, SPZ: the smallest file with this PSNR in close views, such as 40",
     [](Command& c, Text text) { return parse(text, c.options.write.min_psnr.emplace()); }},
    {"full-precision", nullptr, "fullPrecision", "SOG: keep values exact even where that does not show",
     [](Command& c, Text) { return c.options.write.full_precision = true; }},
    {"voxel-size", "S", "voxelSize", ".voxel.json: the side of a voxel; default: one that suits the scene",
     [](Command& c, Text text) { return parse(text, c.voxel_size.emplace()); }},
    {"source-axes", "XYZ", "sourceAxes", "The axes that the inputs really have, such as RDF or RUB",
     [](Command& c, Text text) { return c.reading.source_axes = text, true; }, Scope::kBoth},
    {"ply-values", "linear|standard", "plyValues",
     "linear if a PLY stores plain sizes and opacities, not logarithms and logits",
     [](Command& c, Text text) { return *(c.reading.ply_values_are_linear = text == "linear") || text == "standard"; },
     Scope::kBoth},
    {"allow-loss", nullptr, "allowLoss", "Write the scene even if the output type would visibly change it",
     [](Command& c, Text) { return c.options.job.allow_loss = true; }},
    {"output", "OUT", "output", "The output file; every other file is then an input; also -o",
     [](Command& c, Text text) { return !(c.output = text).empty(); }},
    {"lod", "N", "lod", "The level of a lod-meta.json to read; default 0, the finest",
     [](Command& c, Text text) { return parse(text, c.reading.lod.emplace()); }, Scope::kBoth},
    {"max-splats", "N", "limits.splats", "Refuse a scene with more splats; default 2^26, or 2^30 for lod-meta.json",
     [](Command& c, Text text) { return parse(text, c.options.job.max_splats.emplace()); }, Scope::kBoth},
    {"threads", "N", "threads", "The number of threads; default: one for each core",
     [](Command& c, Text text) { return parse(text, c.options.job.threads); }, Scope::kBoth},
    {"force", nullptr, "overwrite", "Overwrite files that exist; also -f",
     [](Command& c, Text) { return c.options.overwrite = true; }, Scope::kBoth},
    {"quiet", nullptr, "quiet", "Do not print the summary; also -q",
     [](Command& c, Text) { return c.is_quiet = true; }},
    {"side-by-side", "PNG", "sideBySide", "Write the worst view: ORIGINAL, OTHER, and their difference times eight",
     [](Command& c, Text text) { return lowerCase(c.side_by_side = text).ends_with(".png"); }, Scope::kCompare},
    {"width", "N", "width", "The side of each picture in pixels; default 768",
     [](Command& c, Text text) { return parse(text, c.width); }, Scope::kCompare},
};

void printFlags(std::ostream& out, Scope scope) {
  for (const Flag& flag : kFlags) {
    if (flag.scope != scope) continue;
    std::string usage = std::string("  --") + flag.name + ' ' + (flag.value ? flag.value : "");
    usage.resize(std::max<size_t>(usage.size() + 1, 26), ' ');
    out << usage << flag.help << '\n';
  }
}

void printHelp(std::ostream& out) {
  out << "Usage: splatpack convert IN... OUT [options]\n\n"
         "Converts splats, merging several inputs. The name of OUT gives its type: .ply, .compressed.ply,\n"
         ".spz, .splat, .ksplat, .sog, .glb, meta.json (a SOG as loose files), lod-meta.json (a streamed SOG)\n"
         "or .voxel.json (collision voxels).\n\n";
  printFlags(out, Scope::kConvert);
  out << "\nUsage: splatpack compare ORIGINAL OTHER [options]\n\n"
         "Draws both scenes from twelve viewpoints, and prints the PSNR and SSIM of the pictures.\n\n";
  printFlags(out, Scope::kCompare);
  out << "\nOptions of both commands:\n";
  printFlags(out, Scope::kBoth);
  out << "\nExamples:\n"
         "  splatpack convert scene.ply scene.sog\n"
         "  splatpack convert scene.ply small.spz --simplify 25% --quality best\n"
         "  splatpack convert scene.ply streamed/lod-meta.json --levels auto\n"
         "  splatpack compare scene.ply scene.sog --side-by-side worst.png\n";
}

/// Prints an error or a warning, with the option that it names replaced by its flag. A hint about an option that has no
/// flag is left out.
void print(const char* severity, Error error) {
  const auto* flag = std::ranges::find(kFlags, error.option, &Flag::option);
  std::string& naming = error.hint.empty() ? error.message : error.hint;
  if (flag != std::end(kFlags)) {
    naming.replace(naming.find(flag->option), flag->option.size(), std::string("--") + flag->name);
  } else if (!error.option.empty()) {
    error.hint.clear();
  }
  const std::string file = error.file.empty() ? "" : error.file + ": ";
  const std::string hint = error.hint.empty() ? "" : ' ' + error.hint;
  const std::string place = error.path.empty() ? "" : " at " + error.path;
  std::cerr << severity << ": " << printable(file + error.message + hint + " (" + error.code + place + ")") << '\n';
}

int misuse(const std::string& message) {
  if (!message.empty()) std::cerr << "error: " << printable(message) << '\n';
  std::cerr << "See \"splatpack --help\".\n";
  return kMisused;
}

int fail(const Error& error) {
  print("error", error);
  return error.code == "invalid-option" ? misuse("") : kFailed;
}

/// The steps run in the order of `kFlags`, regardless of their order on the command line.
void addSteps(Command& command) {
  std::vector<Step>& steps = command.options.job.steps;
  const MergeOptions merge{command.quality.value_or(Quality::kFast), command.max_opacity};
  if (command.crop) steps.emplace_back(*command.crop);
  if (command.straighten) steps.emplace_back(*command.straighten);
  steps.emplace_back(command.transform);
  if (command.floaters) steps.emplace_back(*command.floaters);
  if (command.amount) steps.emplace_back(step::Simplify{command.amount->ratio, command.amount->count, merge});
  if (command.makes_levels) command.options.write.make_levels = merge;
}

std::atomic<bool> is_interrupted = false;

/// Returns whether the last file may come from a shell pattern such as *.ply, and so is not meant as the output. Such a
/// file exists, and has the same type as the one before it.
bool mayBeFromPattern(std::span<const std::string> files) {
  std::error_code ignored;
  return files.size() > 2 && fileTypeOf(files.back()) == fileTypeOf(files.end()[-2]) &&
         std::filesystem::exists(files.back(), ignored);
}

int runConvert(Command& command, std::vector<std::string> files) {
  if (!command.output.empty()) {
    files.push_back(command.output);
  } else if (mayBeFromPattern(files)) {
    return misuse(quoteName(files.back()) + " exists, and may be one more input. Name the output with -o.");
  }
  if (files.size() < 2) return misuse("Name at least one input, and then the output.");
  const bool is_one_scene =
      files.size() == 2 && fileTypeOf(files[0]) != FileType::kStreamedSog && !lowerCase(files[0]).ends_with(".ssog");
  command.makes_levels |= is_one_scene && fileTypeOf(files.back()) == FileType::kStreamedSog;
  if (command.quality && !command.amount && !command.makes_levels)
    return misuse("--quality applies only with --simplify or --levels auto.");
  const bool is_voxels = files.back().ends_with(".voxel.json");
  if (command.voxel_size && !is_voxels) return misuse("--voxel-size applies only to a .voxel.json.");
  if (!is_voxels && !fileTypeOf(files.back()))
    return misuse("The name " + quoteName(files.back()) + " has no known file extension.");
  addSteps(command);
  std::vector<Input> inputs;
  for (const std::string& file : std::span(files).first(files.size() - 1)) inputs.emplace_back(file, command.reading);
  // After a signal, the job cancels itself and removes what it has written.
  command.options.job.cancel = &is_interrupted;
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { is_interrupted = true; });

  const Expected<Written> written =
      is_voxels
          ? writeVoxels(inputs, files.back(), {command.options.job, command.voxel_size, command.options.overwrite})
          : convert(inputs, files.back(), command.options);
  if (!written) return fail(written.error());
  if (!command.is_quiet) {
    std::cerr << "Wrote " << printable(files.back()) << ": " << written->bytes << " bytes; " << written->splats_read
              << " splats in, " << written->splats_written << " out\n";
    if (written->encoded) {
      std::cerr << "It scores " << std::fixed << std::setprecision(1) << written->encoded->psnr
                << " dB in close views, with SH degree " << written->encoded->sh_degree << ".\n";
    }
  }
  return 0;
}

void printScores(const char* views, const Scores& scores) {
  std::cout << std::fixed << views << "  PSNR " << std::setprecision(2) << scores.psnr << " dB  SSIM "
            << std::setprecision(4) << scores.ssim << '\n';
}

int runCompare(const Command& command, const std::vector<std::string>& files) {
  if (files.size() != 2) return misuse("Name two splat files: the original, and then the other.");
  const std::string& target = command.side_by_side;
  std::error_code ignored;
  if (!command.options.overwrite && std::filesystem::exists(target, ignored))
    return fail({.code = "write-failed", .message = quoteName(target) + " exists. Add --force to overwrite it."});
  const Expected<Comparison> scores =
      compare({files[0], command.reading}, {files[1], command.reading},
              {.job = command.options.job, .canvas = {command.width, command.width}, .side_by_side = !target.empty()});
  if (!scores) return fail(scores.error());
  if (!target.empty()) {
    std::ofstream file(target, std::ios::binary);
    file.write(reinterpret_cast<const char*>(scores->side_by_side.data()), std::ssize(scores->side_by_side));
    if (!file.flush()) return fail({.code = "write-failed", .message = "Could not write " + quoteName(target) + "."});
  }
  printScores("All views  ", *scores);
  if (scores->close_views && scores->far_views) {
    printScores("Close views", *scores->close_views);
    printScores("Far views  ", *scores->far_views);
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<option> long_options;
  for (const Flag& flag : kFlags)
    long_options.push_back({flag.name, flag.value ? required_argument : no_argument, nullptr, 0});
  long_options.push_back({"help", no_argument, nullptr, 'h'});
  long_options.push_back({});

  Command command;
  command.options.job.on_warning = [](const Error& warning) { print("warning", warning); };
  std::vector<const Flag*> given;
  for (int index = 0, found = 0; (found = getopt_long(argc, argv, "fho:q", long_options.data(), &index)) != -1;) {
    if (found == 'h') return printHelp(std::cout), 0;
    if (found == '?') return misuse("");
    command.options.overwrite |= found == 'f';
    if (found == 'o') command.output = optarg;
    command.is_quiet |= found == 'q';
    if (found == 0) given.push_back(&kFlags[index]);
    if (found == 'o') given.push_back(std::ranges::find(kFlags, "output", &Flag::option));
    if (found != 0 || kFlags[index].apply(command, optarg ? optarg : "")) continue;
    return misuse(std::string("--") + kFlags[index].name + " takes " + kFlags[index].value + ", not " +
                  quoteName(optarg) + ".");
  }
  const std::span<char*> words(argv + optind, argv + argc);
  if (words.empty()) return printHelp(std::cerr), kMisused;
  const std::string name = words[0];
  if (name != "convert" && name != "compare")
    return misuse(quoteName(name) + " is not a command. The commands are convert and compare.");
  const Scope other = name == "convert" ? Scope::kCompare : Scope::kConvert;
  if (const auto foreign = std::ranges::find(given, other, &Flag::scope); foreign != given.end())
    return misuse(std::string("--") + (*foreign)->name + " is not a flag of " + name + ".");
  const std::vector<std::string> files(words.begin() + 1, words.end());
  return name == "convert" ? runConvert(command, files) : runCompare(command, files);
}
