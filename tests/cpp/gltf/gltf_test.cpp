#include "accessor/dense.hpp"
#include "accessor/rules.hpp"
#include "accessor/sparse.hpp"
#include "catch.hpp"
#include "gltf/document.hpp"
#include "gltf/uri.hpp"

using namespace splatpack;

namespace {

Status parse(const std::string& text, gltf::Document& document) {
  // An exact copy, so that a sanitizer sees any read past the end.
  const std::vector<uint8_t> bytes(text.begin(), text.end());
  return gltf::parseDocument(bytes, 256, document);
}

std::string withAsset(const std::string& members) { return R"({"asset":{"version":"2.0"},)" + members + "}"; }

/// Each finding as "code path", errors marked with "!".
std::vector<std::string> findingsOf(const std::string& members) {
  gltf::Document document;
  REQUIRE(parse(withAsset(members), document));
  std::vector<std::string> found;
  found.reserve(document.findings.size());
  for (const auto& [problem, is_error] : document.findings) {
    found.push_back(std::string(is_error ? "!" : "") + problem.code + " " + problem.path);
  }
  return found;
}

std::string richFile() {
  return withAsset(R"("buffers":[{"byteLength":240,"uri":"data:;base64,)" + std::string(320, 'B') + R"("}],
    "bufferViews":[{"buffer":0,"byteLength":96,"byteStride":16},{"buffer":0,"byteOffset":96,"byteLength":144.0}],
    "accessors":[{"bufferView":0,"componentType":5126,"type":"VEC3","count":6,"min":[0,0,0],"max":[1,1,1],"sparse":
      {"count":2,"indices":{"bufferView":1,"componentType":5123},"values":{"bufferView":1,"byteOffset":4}}},
      {"bufferView":1,"componentType":5121,"type":"SCALAR","count":3},
      {"bufferView":1,"componentType":5126,"type":"SCALAR","count":6,"min":[0],"max":[123456789012345678901234]}],
    "meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1,"targets":[{"POSITION":0}]}]}],
    "nodes":[{"children":[1],"name":"a \"b\" \\"},{"mesh":0,"skin":0}],"skins":[{"joints":[0]}],"scenes":[{"nodes":[0]}],
    "animations":[{"samplers":[{"input":2,"output":0}],"channels":[{"sampler":0,"target":{"node":0,"path":"scale"}}]}])");
}

}  // namespace

TEST_CASE("glTF tables hold what the JSON says") {
  gltf::Document document;
  REQUIRE(parse(richFile(), document));
  CHECK(document.findings.empty());
  CHECK(document.features == gltf::kSparse);
  CHECK(document.buffers[0].size == 240);
  CHECK(document.blob[2] == 0x41);  // "BBBB" is 04 10 41.
  const gltf::Accessor& positions = document.accessors[0];
  CHECK((positions.stride == 16 && positions.rows == 3 && positions.sparse_count == 2 && positions.value_offset == 4));
  CHECK(positions.usage == (gltf::kVertex | gltf::kKeyframes | gltf::kContinuous));
  CHECK(document.accessors[1].indexed == 0);
}

TEST_CASE("every glTF problem is listed, each with its place") {
  using List = std::vector<std::string>;
  CHECK(findingsOf(R"("accessors":[{"componentType":5124,"type":"VEC3","count":1},7],"scene":0)") ==
        List{"!unsupported-component-type /accessors/0/componentType", "!invalid-property /accessors/1",
             "!invalid-reference /scene"});
  CHECK(findingsOf(R"("meshes":[{"primitives":[{"attributes":{"a/b~\u001b":0}}]}])") ==
        List{R"(!invalid-reference /meshes/0/primitives/0/attributes/a~1b~0\x1b)"});
  CHECK(findingsOf(R"("nodes":[{"children":[1]},{"children":[0],"mesh":null}])") ==
        List{"rule-broken /nodes/1/mesh", "!node-cycle /nodes/0"});
  // The stride times this count is 2⁶⁰, which wraps to 0 in 32 bits.
  CHECK(findingsOf(R"("buffers":[{"byteLength":256}],"bufferViews":[{"buffer":0,"byteLength":256,"byteStride":128}],
      "accessors":[{"bufferView":0,"componentType":5126,"type":"SCALAR","count":9007199254740992}])") ==
        List{"!view-too-short /accessors/0"});
}

TEST_CASE("only primitives that have morph targets must agree on their number") {
  const auto mesh = [](const std::string& first) {
    return findingsOf(R"("meshes":[{"primitives":[{"attributes":{})" + first +
                      R"(},{"attributes":{},"targets":[{},{}]},{"attributes":{}}]}])");
  };
  CHECK(mesh("").empty());
  CHECK(mesh(R"(,"targets":[{}])") == std::vector<std::string>{"rule-broken /meshes/0/primitives/1"});
}

TEST_CASE("half of a surrogate pair is read as some character, and a whole pair as its own") {
  gltf::Document document;
  REQUIRE(parse(withAsset(R"("extras":["\ud83d","\uDE00\ud83d\n\ude00","\ud83d\ud83d\ude00\ude00"],
      "images":[{"uri":"\\ud83d\ud83d\ude00"}])"),
                document));
  const uint8_t* uri = document.blob.data();
  CHECK(std::string(uri, uri + document.images[0].size) == "\\ud83d\xf0\x9f\x98\x80");
}

TEST_CASE("damaged glTF JSON never yields a readable accessor that leaves its view") {
  const std::string whole = richFile();
  const std::string alphabet = "0123456789-.e\"\\{}[],:nx";
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed)
  size_t parsed = 0;
  for (size_t round = 0; round < 3000; round++) {
    std::string text = round < whole.size() && round % 4 == 0 ? whole.substr(0, round) : whole;
    if (!text.empty()) text[random() % text.size()] = alphabet[random() % alphabet.size()];
    gltf::Document document;
    if (!parse(text, document)) continue;
    parsed++;
    for (const gltf::Accessor& row : document.accessors.span()) {
      if (row.valid == 0 || row.view == gltf::kNone || row.count == 0) continue;
      const int64_t size = row.rows * row.columns * accessor::componentBytes(row.component_type);
      if (row.offset + row.stride * (row.count - 1) + size > document.views[row.view].length) FAIL(text);
    }
  }
  CHECK(parsed > 500);
}

TEST_CASE("data URIs decode as in RFC 4648's examples") {
  const auto decode = [](const char* uri, size_t capacity = 6) {
    std::vector<uint8_t> out(capacity);
    const auto size = gltf::decodeDataUri(uri, out);
    return size ? std::string(out.begin(), out.begin() + static_cast<ptrdiff_t>(*size)) : "malformed";
  };
  CHECK(decode("data:;base64,Zg==") == "f");
  CHECK(decode("data:;base64,Zm9vYmE") == "fooba");
  CHECK(decode("data:a/b;base64,Zm9v\nYg%3D%3D") == "foob");
  CHECK(decode("DATA:a/b; BASE64 ,Zm9v") == "foo");
  CHECK(decode("data:;base64,Zg==b28=Yg==") == "foob");
  CHECK(decode("data:,f%6Fo%") == "foo%");
  CHECK(decode("data:;base64,Zm9vYmFy", 5) == "malformed");
  CHECK(decode("data:;base64,Zm*v") == "malformed");
  CHECK(decode("data:;base64") == "malformed");
}

TEST_CASE("dense accessor kernels follow the specification") {
  const std::vector<uint8_t> padded{1, 2, 9, 9, 3, 4, 9, 9, 5, 6, 9, 9, 7, 8};
  std::vector<uint8_t> tight(8);
  accessor::restride(padded.data(), {8, 4}, tight.data(), {4, 2}, 2, 2, 2);
  CHECK(tight == std::vector<uint8_t>{1, 2, 3, 4, 5, 6, 7, 8});

  const std::vector<int8_t> bytes{-128, -127, 0, 127, 64};
  std::vector<float> floats(5);
  accessor::dequantize(bytes.data(), accessor::kInt8, true, floats);
  CHECK(floats == std::vector<float>{-1, -1, 0, 1, static_cast<float>(64.0 / 127)});

  for (size_t count = 2; count < 11; count++) {
    std::vector<float> values(3 * count);
    for (size_t i = 0; i < values.size(); i++) values[i] = static_cast<float>(i);
    values[1] = NAN;
    values.back() = INFINITY;
    std::vector<float> low(3, INFINITY);
    std::vector<float> high(3, -INFINITY);
    const auto end = static_cast<float>(values.size());
    CHECK(accessor::extendRange(values, low, high) == 2);
    CHECK(low == std::vector<float>{0, 4, 2});
    CHECK(high == std::vector<float>{end - 3, end - 2, end - 4});
  }
}

TEST_CASE("sparse kernels touch only their own run of elements") {
  const std::vector<uint16_t> numbers{1, 10, 12, 13};
  const accessor::Indices indices{numbers.data(), numbers.size(), 2};
  CHECK(accessor::firstUnsorted(indices) == 4);
  CHECK(accessor::firstUnsorted({"\x01\x05\x05\x02", 4, 1}) == 2);

  const std::vector<uint8_t> values{9, 9, 9, 1, 2, 3, 4, 5, 6, 9, 9, 9};
  std::vector<uint8_t> elements(9);
  accessor::scatter(indices, values.data(), 3, 10, elements);
  CHECK(elements == std::vector<uint8_t>{1, 2, 3, 0, 0, 0, 4, 5, 6});

  std::vector<uint32_t> kept(3);
  REQUIRE(accessor::sparsify(elements, 3, 10, kept.data()) == 2);
  CHECK((kept[0] == 10 && kept[1] == 12 && elements[3] == 4));

  const std::vector<float> deltas(values.begin(), values.end());
  std::vector<float> sums(12, 1);
  accessor::addWeightedSparse(indices, deltas.data(), 3, 2, 10, 4, sums);
  CHECK(sums == std::vector<float>{3, 5, 7, 1, 1, 1, 1, 1, 9, 11, 13, 1});
}

TEST_CASE("rules about glTF values tell good data from bad") {
  using accessor::Rule;
  const auto holds = [](Rule rule, const std::vector<float>& values, size_t stride) {
    return accessor::holds(rule, values.data(), values.size() / stride, stride);
  };
  CHECK((holds(Rule::kNormal, {0, 0.6F, 0.8F}, 3) && !holds(Rule::kNormal, {0, 0, 1, 0, 0, 0.99F}, 3)));
  CHECK((holds(Rule::kTangent, {1, 0, 0, -1}, 4) && !holds(Rule::kTangent, {1, 0, 0, 0}, 4)));
  CHECK((holds(Rule::kRotation, {0.5F, 0.5F, 0.5F, 0.5F}, 4) && !holds(Rule::kRotation, {0, 0, 0, 2}, 4)));
  CHECK((holds(Rule::kColor, {0, 1}, 1) && !holds(Rule::kColor, {0, 1.5F}, 1)));
  CHECK((holds(Rule::kTime, {0, 1, 2}, 1) && !holds(Rule::kTime, {0, 1, 1}, 1) && !holds(Rule::kTime, {-1}, 1)));
  CHECK(!holds(Rule::kInverseBind, std::vector<float>(16), 16));

  const auto faults = [](const std::vector<float>& arrays) {
    return accessor::influenceFaults(arrays.data(), 1, 1, 3);
  };
  CHECK(faults({0, 2, 0, 0, 0.25F, 0.75F, 0, 0}) == 0);
  CHECK(faults({1, 1, 0, 0, 0.25F, 0.5F, 0, 0}) == (accessor::kRepeatedJoint | accessor::kWeightSum));
  CHECK(faults({3, 1, 0, 0, 1, -1, 0, 0}) == (accessor::kUnknownJoint | accessor::kNegativeWeight));
}
