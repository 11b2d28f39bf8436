#include <set>

#include "native/open_input.hpp"
#include "native/option_checks.hpp"
#include "native/output_files.hpp"
#include "native/thread_host.hpp"
#include "pipeline/convert.hpp"
#include "pipeline/pictures.hpp"
#include "pipeline/survey.hpp"
#include "read/input_file.hpp"
#include "splatpack/splatpack.hpp"

namespace splatpack {
namespace {

constexpr uint32_t kMaxPictureSide = 16384;

size_t workersFor(const JobOptions& options) {
  const size_t threads = options.threads > 0 ? options.threads : std::thread::hardware_concurrency();
  return threads > 1 ? threads : 0;
}

/// One call of the API: its inputs, its host and its context.
class NativeJob final : private TaskHost::Shared, public ThreadHost {
 public:
  explicit NativeJob(const JobOptions& options, bool works_from_disk = false)
      : TaskHost::Shared(options.cancel),
        ThreadHost(*this, options.on_progress),
        context(*this, workersFor(options)),
        options_(options),
        max_splats_(options.max_splats.value_or(works_from_disk ? 1 << 30 : 1 << 26)) {
    checks.check(options);
  }

  Context context;
  OptionChecks checks;
  std::function<Task<>(std::string, Blobs)> on_write;

  InputRequest add(Input input) {
    checks.check(input);
    inputs_.push_back(std::move(input));
    return {inputs_.size() - 1, inputs_.back().steps};
  }

  SceneRequest sceneOf(std::span<const Input> inputs) {
    checks.expect(!inputs.empty(), "inputs", "must have at least one scene");
    SceneRequest scene{
        .steps = options_.steps, .axes = options_.axes, .max_splats = max_splats_, .allows_loss = options_.allow_loss};
    scene.max_sh_degree = options_.max_sh_degree.value_or(scene.max_sh_degree);
    for (const Input& input : inputs) scene.inputs.push_back(add(input));
    return scene;
  }

  /// Keeps the output in `file`. The job must write one file, in one piece.
  void writeTo(std::vector<uint8_t>& file) {
    on_write = [&file](std::string /*path*/, Blobs bytes) -> Task<> {
      file.resize(totalSize(bytes));
      co_await readAll(std::move(bytes), file.data());
    };
  }

  std::vector<std::filesystem::path> inputFiles() const {
    std::vector<std::filesystem::path> paths;
    for (const Input& input : inputs_) {
      if (const auto* path = std::get_if<std::filesystem::path>(&input.source)) paths.push_back(*path);
    }
    return paths;
  }

  Task<std::unique_ptr<Reader>> open(size_t input, LevelChoice level, int /*pass*/) override {
    return openInput(inputs_[input], level, max_splats_, [this](const Error& warning) { warn(warning); });
  }

  Task<> write(std::string path, Blobs bytes) override { return on_write(std::move(path), std::move(bytes)); }

  /// A file may be opened more than once, and each of its warnings is given once.
  void warn(const Error& warning) override {
    if (options_.on_warning && warned_.insert(warning.file + '\n' + warning.message).second)
      options_.on_warning(warning);
  }

 private:
  const JobOptions& options_;
  uint64_t max_splats_;
  std::deque<Input> inputs_;
  std::set<std::string> warned_;
};

class VectorReceiver final : public PlaneReceiver {
 public:
  Gaussians gaussians;

  Status begin(const Traits& traits, uint64_t count, int sh_degree, PlaneWindow& planes) override {
    gaussians = {traits, static_cast<size_t>(count), sh_degree};
    for (size_t i = 0; i < kMaxPlanes; ++i)
      (gaussians.*kGaussianArrays[i]).reserve(count * planes.stride(i) / sizeof(float));
    return {};
  }

  void receive(uint64_t /*first*/, size_t count, PlaneWindow& planes) override {
    for (size_t i = 0; i < kMaxPlanes; ++i) {
      const auto* values = reinterpret_cast<const float*>(planes.at(0)[i]);
      std::vector<float>& array = gaussians.*kGaussianArrays[i];
      array.insert(array.end(), values, values + count * planes.stride(i) / sizeof(float));
    }
  }
};

Task<JobSummary> countsOfSurvey(Context& context, SurveyRequest request) {
  const SurveyResult result = co_await surveyScene(context, std::move(request));
  co_return result.counts;
}

Task<Written> writeFiles(std::function<Task<JobSummary>()> work, std::filesystem::path main, OutputFiles& files) {
  co_await files.check(main);
  const JobSummary counts = co_await work();
  const uint64_t bytes = co_await files.commit();
  co_return Written{counts.read, counts.written, bytes, counts.encoded};
}

}  // namespace

Expected<Gaussians> read(const std::vector<Input>& inputs, const JobOptions& options) {
  NativeJob job(options);
  const SceneRequest scene = job.sceneOf(inputs);
  if (job.checks.error()) return *job.checks.error();
  VectorReceiver receiver;
  const Expected<JobSummary> counts = job.finish(collectScene(job.context, scene, receiver));
  if (!counts) return counts.error();
  return std::move(receiver.gaussians);
}

Expected<Written> convert(const std::vector<Input>& inputs, const std::filesystem::path& output,
                          const ConvertOptions& options) {
  constexpr size_t kMaxLevels = 64;
  const std::optional<FileType> type = options.type ? options.type : fileTypeOf(output);
  const bool is_streamed = type == FileType::kStreamedSog;
  NativeJob job(options.job, is_streamed);
  job.checks.expect(type.has_value(), "type",
                    "cannot be told from the output's name. End that in a splat file extension, such as .sog");
  // An environment that is given takes the place of any that the inputs have.
  std::vector<Input> scenes = inputs;
  for (Input& input : scenes) input.reading.environment &= !options.environment;
  ConvertRequest request{job.sceneOf(scenes), type.value_or(FileType::kPly), options.write, false, true};
  if (options.environment) request.scene.environment = job.add(*options.environment);

  const bool takes_levels = is_streamed && !options.write.make_levels;
  job.checks.check(options.write, request.type);
  job.checks.expect(is_streamed || !options.environment, "environment", "is a setting of a streamed SOG");
  job.checks.expect(!takes_levels || inputs.size() <= kMaxLevels, "inputs", "must be at most 64 levels");
  job.checks.expect(!takes_levels || std::ranges::none_of(options.job.steps, needsWholeScene), "levels",
                    "must be generated when a streamed SOG is simplified or has its floaters dropped");
  if (job.checks.error()) return *job.checks.error();

  OutputFiles files(output, options.overwrite, job.inputFiles());
  job.on_write = [&](std::string path, Blobs bytes) { return files.write(std::move(path), std::move(bytes)); };
  return job.finish(writeFiles([&] { return convertScene(job.context, request); }, output, files));
}

Expected<Gaussians> simplify(const Input& input, const step::Simplify& amount, JobOptions options) {
  options.steps.emplace_back(amount);
  return read({input}, options);
}

Expected<Written> buildLevels(const std::vector<Input>& inputs, const std::filesystem::path& folder,
                              const MergeOptions& merge, ConvertOptions options) {
  options.type = FileType::kStreamedSog;
  options.write.make_levels = merge;
  return convert(inputs, folder / "lod-meta.json", options);
}

Expected<SurveyReport> surveySplats(const Input& input, const JobOptions& options) {
  NativeJob job(options, true);
  const SurveyRequest request{job.sceneOf({&input, 1})};
  if (job.checks.error()) return *job.checks.error();
  Expected<SurveyResult> result = job.finish(surveyScene(job.context, request));
  if (!result) return result.error();
  SurveyReport& report = result->report;
  for (Point3* point : {&report.start.position, &*report.start.target, &report.min, &report.max}) {
    for (size_t axis = 0; axis < 3; ++axis) (*point)[axis] += result->counts.upright_shift[axis];
  }
  return report;
}

Expected<Written> writeVoxels(const std::vector<Input>& inputs, const std::filesystem::path& output,
                              const VoxelOptions& options) {
  NativeJob job(options.job, true);
  const double size = options.voxel_size.value_or(1);
  job.checks.expect(size > 0 && std::isfinite(size), "voxelSize", "must be a positive number");
  job.checks.expect(toUtf8(output).ends_with(".voxel.json"), "output", "must have a name that ends in .voxel.json");
  const VoxelRequest voxels{toUtf8(output.stem()) + ".bin", options.voxel_size};
  const SurveyRequest request{job.sceneOf(inputs), {}, voxels, false};
  if (job.checks.error()) return *job.checks.error();
  OutputFiles files(output, options.overwrite, job.inputFiles());
  job.on_write = [&](std::string path, Blobs bytes) { return files.write(std::move(path), std::move(bytes)); };
  return job.finish(writeFiles([&] { return countsOfSurvey(job.context, request); }, output, files));
}

Expected<std::vector<uint8_t>> render(const Input& input, const RenderOptions& options) {
  NativeJob job(options.job);
  const RenderRequest request{job.sceneOf({&input, 1}), options.camera, options.canvas, options.encoding};
  job.checks.check(options.camera)
      .check(options.canvas, 1, kMaxPictureSide - (options.encoding == PictureEncoding::kWebp));
  if (job.checks.error()) return *job.checks.error();
  std::vector<uint8_t> picture;
  job.writeTo(picture);
  const Expected<AnyCamera> camera = job.finish(renderScene(job.context, request));
  if (!camera) return camera.error();
  return picture;
}

Expected<Comparison> compare(const Input& a, const Input& b, const CompareOptions& options) {
  constexpr uint32_t kViews = 12;
  constexpr uint32_t kMinSide = 11;
  NativeJob job(options.job);
  CompareRequest request{
      {job.sceneOf({&a, 1}), job.sceneOf({&b, 1})}, options.cameras, options.canvas, options.side_by_side};
  for (uint32_t i = 0; options.cameras.empty() && i < kViews; ++i)
    request.cameras.emplace_back(AutoCamera{.index = i, .count = kViews});
  for (const AnyCamera& camera : request.cameras) job.checks.check(camera);
  if (job.checks.check(options.canvas, kMinSide, kMaxPictureSide).error()) return *job.checks.error();
  std::vector<uint8_t> picture;
  job.writeTo(picture);
  Expected<Comparison> comparison = job.finish(compareScenes(job.context, request));
  if (comparison) comparison->side_by_side = std::move(picture);
  return comparison;
}

}  // namespace splatpack
