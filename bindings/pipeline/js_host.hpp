#pragma once

#include <emscripten/emscripten.h>

#include <map>

#include "../common.hpp"
#include "formats/ply/extra_columns.hpp"
#include "formats/sog/blind.hpp"
#include "scene/context.hpp"
#include "values.hpp"

namespace splatpack::bindings {

/// The pipeline's host, on the methods of `JobHost` in js/convert/job.ts. When one of those fails, JavaScript
/// keeps the error and deletes the job, so no error has to pass through here.
class JsHost final : public Host {
 public:
  explicit JsHost(val js) : js_(std::move(js)) {}

  /// Resumes the task that waits for a call.
  void settle(uint32_t call, val result) {
    if (const auto found = calls_.find(call); found != calls_.end()) found->second->result.resolve(std::move(result));
  }

  void advance(uint32_t call, double done) {
    if (const auto found = calls_.find(call); found != calls_.end()) found->second->progress.set(done);
  }

  Task<std::unique_ptr<Reader>> open(size_t input, LevelChoice level, int pass) override {
    const val lod = level.lod ? val(*level.lod) : val::undefined();
    const val environment = level.environment ? val(*level.environment) : val::undefined();
    const val opened = co_await call(Progress(), "open", input, lod, environment, pass);
    auto reader = std::make_unique<JsReader>(*this, opened["reader"]);
    co_await reader->describe(opened);
    co_return reader;
  }

  void expectSecondPass() override { js_.call<void>("expectSecondPass"); }

  Task<> write(std::string path, Blobs bytes) override {
    co_await call(Progress(), "write", std::move(path), transferToJs(std::move(bytes)));
  }

  Result<BlobPtr> keep(Bytes bytes) override {
    const val blob = js_.call<val>("keep", addressOf(bytes.data()), bytes.size());
    if (blob.isUndefined()) return hostFailure();
    return BlobPtr(std::make_unique<JsBlob>(*this, blob, bytes.size()));
  }

  Task<Blobs> compress(Codec codec, Blobs bytes, Progress progress) override {
    const int kind = codec.kind;
    co_return toBlobs(co_await call(progress, "compress", kind, codec.setting, transferToJs(std::move(bytes))));
  }

  Task<Blobs> runTask(const char* name, Blobs arguments, bool in_worker, Progress progress) override {
    co_return toBlobs(
        co_await call(progress, "runTask", std::string(name), transferToJs(std::move(arguments)), in_worker));
  }

  void prepareWorkers(const char* module, size_t count) override {
    js_.call<void>("prepareWorkers", std::string(module), count);
  }

  Task<> pause() override {
    constexpr double kTimeSliceMilliseconds = 10;
    if (!is_ending_ && emscripten_get_now() - last_pause_ < kTimeSliceMilliseconds) co_return;
    co_await call(Progress(), "pause");
    last_pause_ = emscripten_get_now();
  }

  void warn(const Error& warning) override { is_ending_ |= !js_.call<bool>("warn", toValue(warning)); }

  void report(const ProgressReport& progress) override {
    const val encoded = progress.encoded ? val(*progress.encoded) : val::undefined();
    is_ending_ |= !js_.call<bool>("report", progress.fraction, encoded);
  }

  Blobs toBlobs(const val& blobs) {
    return mapItems(blobs, [&](const val& blob) -> BlobPtr {
      return std::make_unique<JsBlob>(*this, blob, as<size_t>(blob["size"]));
    });
  }

  /// Returns the blobs as a JavaScript array. JavaScript owns them from then on.
  static val transferToJs(Blobs&& blobs) {
    val array = val::array();
    for (const BlobPtr& blob : blobs) array.call<void>("push", static_cast<JsBlob&>(*blob).release());
    return array;
  }

  static val toValue(const Error& error) {
    val problem = val::object();
    problem.set("code", error.code);
    problem.set("path", error.path);
    problem.set("message", error.message);
    problem.set("hint", error.hint);
    problem.set("option", error.option);
    problem.set("file", error.file);
    return problem;
  }

  static Problem hostFailure() { return {code::kScratchFailed, "", "The host failed."}; }

 private:
  class JsBlob final : public Blob {
   public:
    JsBlob(JsHost& host, val blob, size_t size) : Blob(size), js_(host.js_), blob_(std::move(blob)) {}
    ~JsBlob() override {
      if (!blob_.isUndefined()) js_.call<void>("free", blob_);
    }

    Status read(size_t offset, MutableBytes out) const override {
      return js_.call<bool>("read", blob_, offset, addressOf(out.data()), out.size()) ? Status() : hostFailure();
    }
    Status spill() override { return js_.call<bool>("spill", blob_) ? Status() : hostFailure(); }
    val release() { return std::exchange(blob_, val::undefined()); }

   private:
    const val& js_;
    val blob_;
  };

  /// JavaScript decodes each file with the modules of a load, and copies their blocks here. Arrays come as planes.
  class JsReader final : public Reader {
   public:
    JsReader(JsHost& host, val reader) : host_(host), reader_(std::move(reader)) {}
    ~JsReader() override { host_.js_.call<void>("close", reader_); }

    Status describe(const val& given) {
      read(given["name"], info_.name);
      read(given["axes"], info_.traits.axes);
      read(given["hasStatedAxes"], info_.has_stated_axes);
      read(given["antialiased"], info_.traits.antialiased);
      read(given["linearColor"], info_.traits.linear_color);
      read(given["extras"], info_.traits.extras);
      info_.traits.comments = mapItems(given["comments"], as<std::string>);
      read(given["count"], info_.count);
      read(given["shDegree"], info_.sh_degree);
      read(given["canReopen"], info_.can_reopen);
      read(given["isInMemory"], info_.is_in_memory);
      read(given["hasMeshes"], info_.has_meshes);
      info_.level_counts = mapItems(given["levelCounts"], as<uint64_t>);
      read(given["chosenLevel"], info_.chosen_level);
      read(given["hasEnvironment"], info_.has_environment);
      read(given["type"], info_.type);
      read(given["version"], info_.variant);
      info_.other_gltf_parts = mapItems(given["otherParts"], as<std::string>);
      info_.unusable_columns = mapItems(given["unusableColumns"], as<std::string>);
      blind_.open(mapItems(given["blind"], [](const val& fields) { return mapItems(fields, toBlindField); }), info_);
      if (given["plyHeader"].isUndefined()) return {};
      const auto header = as<std::string>(given["plyHeader"]);
      Result<ply::Header> parsed = ply::parseHeader(header);
      SPLATPACK_TRY(parsed);
      SPLATPACK_TRY(columns_.open(header, std::move(*parsed), info_));
      info_.has_only_logits &= !as<bool>(given["hasLinearValues"]);
      return {};
    }

    Task<bool> next(const BatchFormat& format, Batch& batch) override {
      const int degree = std::min(info_.sh_degree, format.read_sh_degree);
      if (!std::exchange(has_started_, true)) {
        columns_.carry(format.columns);
        blind_.carry(format.columns);
        if (blind_.isCarried()) blind_images_ = host_.toBlobs(co_await host_.call(Progress(), "readBlind", reader_));
        co_await (info_.is_in_memory ? planes_.allocate(Layout::kFloats, info_.sh_degree)
                                     : packed_.allocate(kWindowBlocks * packedBlockBytes(degree)));
      }
      co_return co_await (info_.is_in_memory ? nextPlanes(degree, batch) : nextBlocks(degree, batch));
    }

    bool hasNormals() const override { return columns_.hasNormals(); }

   private:
    static sog::BlindField toBlindField(const val& given) {
      sog::BlindField field{as<std::string>(given["name"]), as<std::string>(given["type"])};
      read(given["range"], field.range);
      return field;
    }

    Task<bool> nextPlanes(int degree, Batch& batch) {
      val addresses = val::array();
      for (const uint8_t* plane : planes_.at(0)) addresses.call<void>("push", addressOf(plane));
      const auto count =
          as<size_t>(co_await host_.call(Progress(), "readPlanes", reader_, addresses, Batch::kCapacity));
      batch.takePlanes(planes_, count, info_.sh_degree, degree);
      co_return count > 0;
    }

    Task<bool> nextBlocks(int degree, Batch& batch) {
      const val given = co_await host_.call(Progress(), "readBlocks", reader_, degree, addressOf(packed_.data()),
                                            columns_.wantsBytes());
      if (given.isUndefined()) co_return false;
      if (columns_.wantsBytes()) {
        Blobs body = host_.toBlobs(given["body"]);
        uint8_t* destination = columns_.appendInput(static_cast<size_t>(totalSize(body)));
        co_await readAll(std::move(body), destination);
        columns_.read(as<bool>(given["isAtEnd"]));
      }
      batch.unpack(packed_.span().first(as<size_t>(given["bytes"])), degree);
      co_await columns_.fill(batch);
      co_await blind_.fill(batch, [&](size_t image, size_t offset, MutableBytes out) {
        return blind_images_[image]->read(offset, out);
      });
      co_return true;
    }

    JsHost& host_;
    val reader_;
    bool has_started_ = false;
    PlaneWindow planes_;
    Buffer<uint8_t> packed_;
    ply::ExtraColumnReader columns_;
    sog::BlindReader blind_;
    Blobs blind_images_;
  };

  /// A call that JavaScript has yet to answer.
  struct Call {
    Call(JsHost& owner, Progress part) : host(owner), id(owner.next_call_++), progress(part) { host.calls_[id] = this; }
    ~Call() { host.calls_.erase(id); }

    JsHost& host;
    uint32_t id;
    Progress progress;
    Deferred<val> result;
  };

  /// Calls an async method, whose first parameter is the number of the call.
  template <typename... Arguments>
  Task<val> call(Progress progress, const char* method, Arguments... arguments) {
    Call pending(*this, progress);
    js_.call<void>("settleWith", pending.id, js_.call<val>(method, pending.id, arguments...));
    val result = co_await pending.result;
    pending.progress.set(1.0);
    co_return result;
  }

  val js_;
  std::map<uint32_t, Call*> calls_;
  uint32_t next_call_ = 0;
  double last_pause_ = 0;
  /// Whether a callback has thrown or aborted.
  bool is_ending_ = false;
};

}  // namespace splatpack::bindings
