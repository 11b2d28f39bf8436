#include <algorithm>

#include "accessor/component.hpp"
#include "gltf/attributes.hpp"
#include "gltf/readers.hpp"

SPLATPACK_SMALL_CODE_BEGIN

namespace splatpack::gltf {
namespace {

/// Everything that js/gltf reads from these objects without a check of its own is checked here.
class ConsumerChecker {
 public:
  explicit ConsumerChecker(Document& document) : document_(document) {}

  Status check(const Json& root) {
    const Json meshes = root["meshes"];
    const Json nodes = root["nodes"];
    const Json skins = root["skins"];
    const Json scenes = root["scenes"];
    SPLATPACK_TRY(mesh_targets_.allocate(meshes.size()));
    SPLATPACK_TRY(nodes_.allocate(nodes.size()));
    SPLATPACK_TRY(view_users_.allocate(document_.views.size()));
    materials_ = root["materials"].size();
    skins_ = skins.size();

    const size_t errors = root.errorCount();
    meshes.forEachItem([this](const Json& mesh) { checkMesh(mesh); });
    if (root.errorCount() > errors) document_.features |= kBrokenMeshes;
    nodes.forEachItem([this](const Json& node) { checkNode(node); });
    nodes.forEachItem([this](const Json& node) { checkAncestors(node); });
    scenes.forEachItem([this](const Json& scene) { checkScene(scene); });
    root["scene"].reference(scenes.size());
    skins.forEachItem([this](const Json& skin) { checkSkin(skin); });
    Status status;
    root["animations"].forEachItem([&](const Json& animation) {
      if (status) status = checkAnimation(animation);
    });
    if (root.errorCount() > errors) document_.features |= kBrokenConsumers;
    return status;
  }

 private:
  /// Indices of nodes are stored plus one, so that zeroed memory means none.
  struct Node {
    size_t parent;
    size_t walk;
    size_t morph_targets;
    bool has_matrix;
  };

  struct Sampler {
    const Accessor* output;
    /// The number of keyframes, multiplied by three if each has two tangents.
    int64_t slots;
  };

  /// The accessor that `json` refers to, or null if there is none that can be read.
  Accessor* use(const Json& json, int64_t usage) {
    const int64_t index = json.reference(document_.accessors.size());
    if (index == kNone || document_.accessors[index].valid == 0) return nullptr;
    document_.accessors[index].usage |= usage;
    return &document_.accessors[index];
  }

  static bool checkShape(const Json& json, const Accessor& row, int64_t rows, int64_t columns = 1) {
    if (row.rows == rows && row.columns == columns) return true;
    json.error(code::kInvalidProperty, "needs an accessor of % by % components", rows, columns);
    return false;
  }

  static void checkNumbers(const Json& json, int64_t count) {
    if (json && json.countNumbers() != count) json.error(code::kInvalidProperty, "must hold % numbers", count);
  }

  static void checkWeights(const Json& json, size_t targets) {
    const int64_t count = json.countNumbers();
    if (count == kNone) {
      checkNumbers(json, static_cast<int64_t>(targets));
    } else if (count != static_cast<int64_t>(targets)) {
      json.warn(code::kRuleBroken, "has % weights for % morph targets", count, static_cast<int64_t>(targets));
    }
  }

  /// `shortest` is the attribute with the fewest elements so far.
  void checkAttribute(const Json& json, bool in_target, const Accessor*& shortest) {
    Accessor* row = use(json, kVertex);
    if (row == nullptr) return;
    const AttributeCheck result =
        checkAttributeFormat(json.key(), *row, in_target, (document_.features & kQuantized) != 0);
    if (result.continuous) row->usage |= kContinuous;
    if (!result.allowed) json.warn(code::kRuleBroken, "has a format that glTF does not allow for it");
    if (json.key() == "POSITION" && row->has_bounds == 0) json.warn(code::kRuleBroken, "lacks min and max");
    if (row->view != kNone) {
      if (row->offset % 4 != 0 || row->stride % 4 != 0) json.warn(code::kMisaligned, "is not aligned to 4 bytes");
      const Accessor*& user = view_users_[row->view].accessor;
      if (user != nullptr && user != row && document_.views[row->view].stride == 0) {
        json.warn(code::kRuleBroken, "shares a view that has no byteStride with another attribute");
      }
      user = row;
    }
    if (shortest != nullptr && row->count != shortest->count) {
      json.warn(code::kRuleBroken, "has % elements where another attribute has %", row->count, shortest->count);
    }
    if (!in_target && (shortest == nullptr || row->count < shortest->count)) shortest = row;
  }

  void checkIndices(const Json& json, const Accessor* shortest) {
    Accessor* row = use(json, kIndices);
    if (row == nullptr || !checkShape(json, *row, 1)) return;
    if (!accessor::isIndexType(row->component_type)) {
      json.error(code::kUnsupportedIndexType, "has componentType %; indices are 5121, 5123 or 5125",
                 row->component_type);
      return;
    }
    if (row->normalized != 0 || (row->view != kNone && document_.views[row->view].stride != 0)) {
      json.warn(code::kRuleBroken, "may be neither normalized nor strided");
      row->normalized = 0;
    }
    if (shortest != nullptr && (row->indexed == kNone || shortest->count < document_.accessors[row->indexed].count)) {
      row->indexed = shortest - document_.accessors.data();
    }
  }

  /// Checks a primitive, and returns its number of morph targets.
  size_t checkPrimitive(const Json& json) {
    const Accessor* shortest = nullptr;
    json.required("attributes").forEachMember([&](const Json& member) { checkAttribute(member, false, shortest); });
    const Json targets = json["targets"];
    targets.forEachItem([&](const Json& target) {
      target.forEachMember([&](const Json& member) { checkAttribute(member, true, shortest); });
    });
    checkIndices(json["indices"], shortest);
    json["material"].reference(materials_);
    const Json mode = json["mode"];
    if (mode.integer() > 6) mode.error(code::kInvalidProperty, "is %; modes run from 0 to 6", mode.integer());

    const Json extensions = json["extensions"];
    if (const Json draco = extensions["KHR_draco_mesh_compression"]) {
      document_.features |= kDraco;
      draco.required("bufferView").reference(document_.views.size());
      draco.required("attributes").forEachMember([](const Json& id) { id.integer(); });
    }
    return targets.size();
  }

  void checkMesh(const Json& json) {
    size_t& max_targets = mesh_targets_[json.index()];
    json.required("primitives").forEachItem([&](const Json& primitive) {
      const size_t targets = checkPrimitive(primitive);
      if (targets != max_targets && targets != 0 && max_targets != 0) {
        primitive.warn(code::kRuleBroken, "differs from the rest of its mesh in its number of morph targets");
      }
      max_targets = std::max(max_targets, targets);
    });
    checkWeights(json["weights"], max_targets);
  }

  void checkInstancing(const Json& json) {
    int64_t count = kNone;
    json.required("attributes").forEachMember([&](const Json& member) {
      const bool is_rotation = member.key() == "ROTATION";
      const bool is_transform = is_rotation || member.key() == "TRANSLATION" || member.key() == "SCALE";
      Accessor* row = use(member, is_transform ? kInstance | kContinuous : kInstance);
      if (row == nullptr) return;
      if (is_transform) checkShape(member, *row, is_rotation ? 4 : 3);
      if (count == kNone) {
        row->instanced_nodes++;
      } else if (count != row->count) {
        member.error(code::kInvalidProperty, "has % instances where another attribute has %", row->count, count);
      }
      count = row->count;
    });
  }

  void checkTransform(const Json& json) {
    const Json matrix = json["matrix"];
    checkNumbers(matrix, 16);
    nodes_[json.index()].has_matrix = static_cast<bool>(matrix);
    for (const char* name : {"translation", "rotation", "scale"}) {
      const Json part = json[name];
      checkNumbers(part, part.key() == "rotation" ? 4 : 3);
      if (part && matrix) part.warn(code::kRuleBroken, "is ignored beside a matrix");
    }
  }

  void checkNode(const Json& json) {
    json["children"].forEachItem([&](const Json& item) {
      const int64_t child = item.reference(nodes_.size());
      if (child == kNone) return;
      size_t& parent = nodes_[child].parent;
      if (parent == json.index() + 1) return item.warn(code::kRuleBroken, "lists node % again", child);
      if (parent != 0) {
        item.error(code::kNodeCycle, "makes node % a child again, after node %. Nodes must form trees", child,
                   static_cast<int64_t>(parent - 1));
      }
      parent = json.index() + 1;
    });
    const int64_t mesh = json["mesh"].reference(mesh_targets_.size());
    const size_t targets = nodes_[json.index()].morph_targets = mesh == kNone ? 0 : mesh_targets_[mesh];
    checkWeights(json["weights"], targets);
    json["skin"].reference(skins_);
    checkTransform(json);
    checkInstancing(json["extensions"]["EXT_mesh_gpu_instancing"]);
    if (const Json asset = json["externalAsset"]) {
      asset.warn(code::kUnsupportedFeature, "places another glTF file here, which was left out. Load it by itself");
    }
  }

  /// Walks up the parents until it reaches a node that an earlier walk visited, so that all walks together visit each
  /// node once.
  void checkAncestors(const Json& json) {
    const size_t walk = json.index() + 1;
    size_t at = walk;
    for (; at != 0 && nodes_[at - 1].walk == 0; at = nodes_[at - 1].parent) nodes_[at - 1].walk = walk;
    if (at != 0 && nodes_[at - 1].walk == walk) {
      json.error(code::kNodeCycle, "lies under node %, which is its own ancestor", static_cast<int64_t>(at - 1));
    }
  }

  void checkScene(const Json& json) {
    json["nodes"].forEachItem([this](const Json& item) {
      const int64_t node = item.reference(nodes_.size());
      if (node != kNone && nodes_[node].parent != 0) item.warn(code::kRuleBroken, "is not a root node");
    });
  }

  void checkSkin(const Json& json) {
    const Json joints = json.required("joints");
    joints.forEachItem([this](const Json& joint) { joint.reference(nodes_.size()); });
    json["skeleton"].reference(nodes_.size());
    const Json matrices = json["inverseBindMatrices"];
    const Accessor* row = use(matrices, kInverseBind | kContinuous);
    const auto count = static_cast<int64_t>(joints.size());
    if (row != nullptr && checkShape(matrices, *row, 4, 4) && row->count < count) {
      matrices.error(code::kInvalidProperty, "has % matrices for % joints", row->count, count);
    }
  }

  Sampler readSampler(const Json& json) {
    const Json interpolation = json["interpolation"];
    const int64_t kind = interpolation.choice("LINEAR STEP CUBICSPLINE");
    if (interpolation && kind == kNone) interpolation.error(code::kInvalidProperty, "is unknown: $");
    const Json input = json.required("input");
    const Accessor* times = use(input, kKeyframes | kContinuous);
    const Accessor* output = use(json.required("output"), kKeyframes | kContinuous);
    if (times == nullptr || !checkShape(input, *times, 1)) return {};
    if (times->count == 0) {
      input.error(code::kInvalidProperty, "has no keyframes");
      return {};
    }
    if (times->component_type != accessor::kFloat || times->has_bounds == 0) {
      input.warn(code::kRuleBroken, "should be floats with min and max");
    }
    return {output, times->count * (kind == 2 ? 3 : 1)};
  }

  void checkChannel(const Json& json, std::span<const Sampler> samplers) {
    enum Path { kTranslation, kRotation, kScale, kWeights };
    const Json target = json.required("target");
    const int64_t node = target["node"].reference(nodes_.size());
    const int64_t path = target.required("path").choice("translation rotation scale weights");
    const Json sampler = json.required("sampler");
    const int64_t index = sampler.reference(samplers.size());
    if (index == kNone || samplers[index].output == nullptr) return;

    const Accessor& output = *samplers[index].output;
    const int64_t slots = samplers[index].slots;
    const bool is_transform = path != kNone && path != kWeights;
    if (is_transform && node != kNone && nodes_[node].has_matrix) {
      target.warn(code::kRuleBroken, "moves a node that has a matrix");
    }
    if (path != kNone && !checkShape(sampler, output, path == kWeights ? 1 : path == kRotation ? 4 : 3)) return;
    if (output.count < slots || (is_transform ? output.count != slots : output.count % slots != 0)) {
      sampler.error(code::kInvalidProperty, "has % output values where its keyframes take %", output.count, slots);
    } else if (path == kWeights && node != kNone) {
      const auto targets = static_cast<int64_t>(nodes_[node].morph_targets);
      if (output.count / slots != targets) {
        sampler.warn(code::kRuleBroken, "has % weights for % morph targets", output.count / slots, targets);
      }
    }
  }

  Status checkAnimation(const Json& json) {
    const Json list = json.required("samplers");
    Buffer<Sampler> samplers;
    SPLATPACK_TRY(samplers.allocate(list.size()));
    list.forEachItem([&](const Json& sampler) { samplers[sampler.index()] = readSampler(sampler); });
    json.required("channels").forEachItem([&](const Json& channel) { checkChannel(channel, samplers.span()); });
    return {};
  }

  struct ViewUser {
    const Accessor* accessor;
  };

  Document& document_;
  Buffer<size_t> mesh_targets_;
  Buffer<Node> nodes_;
  Buffer<ViewUser> view_users_;
  size_t materials_ = 0;
  size_t skins_ = 0;
};

}  // namespace

Status checkConsumers(const Json& root, Document& document) { return ConsumerChecker(document).check(root); }

}  // namespace splatpack::gltf

SPLATPACK_SMALL_CODE_END
