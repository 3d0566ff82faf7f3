#include "helpers/scripted_program.hpp"
#include "helpers/t1_file.hpp"
#include "tourney/measure/npy.hpp"
#include "tourney/t1/document.hpp"
#include "tourney/t1/workload.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;
using namespace testing;

template <class T>
std::string bytes_of_all(std::vector<T> const& values) {
  return {reinterpret_cast<char const*>(values.data()), values.size() * sizeof(T)};
}

t1::parameters space_with(std::vector<std::string> const& values,
                          std::vector<std::string> const& rules) {
  json space;
  for (auto const& list : values) {
    std::string const name(1, static_cast<char>('a' + space["TuningParameters"].size()));
    space["TuningParameters"].push_back({{"Name", name}, {"Type", "int"}, {"Values", list}});
  }
  for (auto const& rule : rules) space["Conditions"].push_back({{"Expression", rule}});
  return t1::parameters(t1::field(space, "file"));
}

struct described_file : t1_file {
  [[nodiscard]] t1::description described() const { return {text, folder / "k.json"}; }
  [[nodiscard]] std::string refused() const {
    return error_of([&] {
      auto const file = described();
      t1::workload_of(file, "");
      for (auto const& one : file.arguments) std::ignore = one.fill.host ? one.fill.host() : "";
    });
  }
};

TEST_SUITE("t1") {
  TEST_CASE("a census lists just the configs that meet every condition, in order") {
    random_stream random(1);
    for (int round = 0; round < 30; ++round) {
      std::vector<std::string> rules;
      auto const knob = [&] { return static_cast<char>('a' + random.below(5)); };
      while (random.below(4) > 0)
        rules.push_back(fmt::format("({} + {}) % 3 != {}", knob(), knob(), random.below(3)));
      auto const all = space_with(std::vector<std::string>(5, "range(3)"), rules);
      t1::condition_model const model(all);
      std::vector<level> wanted;
      for (int at = 0; at < 243; ++at) {
        point levels;
        for (int unit = 81; unit > 0; unit /= 3)
          levels.push_back(static_cast<level>(at / unit % 3));
        if (model.rules_met(levels) == rules.size())
          wanted.insert(wanted.end(), levels.begin(), levels.end());
      }
      CHECK(t1::census(all).table() == wanted);
    }
  }

  TEST_CASE("a vast space is counted by pruning, and searched where it cannot be listed") {
    std::vector<std::string> const wide(6, "range(100)");
    auto const chain = space_with(wide, {"f == e", "a == b", "d == e", "b == c", "c + 1 == d"});
    CHECK(t1::space_of(chain, t1::census(chain)).size() == 99);

    auto const loose = space_with(wide, {"a < b"});
    CHECK(t1::count_configs(loose).configs == 4950e8);
    CHECK(t1::count_configs(loose).exact);

    auto const tangled = space_with(wide, {"(a + b + c + d + e + f) % 7 == 3"});
    t1::census const cut_short(tangled, 10'000);
    CHECK_FALSE(cut_short.count());
    auto const space = t1::space_of(tangled, cut_short);
    CHECK_FALSE(space.listed());
    CHECK(space.admits(point{3, 0, 0, 0, 7, 0}));
    CHECK_FALSE(space.admits(point{4, 0, 0, 0, 7, 0}));
  }

  TEST_CASE("a division by zero counts only where no other condition rules it out") {
    std::vector<std::string> const values{"range(3)", "range(3)"};
    CHECK(t1::census(space_with(values, {"4 % a == 0", "a * b > 0"})).count() == 4);
    CHECK_MENTIONS(error_of([&] { std::ignore = t1::census(space_with(values, {"4 % a == 0"})); }),
                   "Conditions[0].Expression, at position 3: division by zero");
  }

  TEST_CASE_FIXTURE(described_file, "a file for KTT is read by KTT's rules") {
    kernel()["Arguments"][1].update({{"FillType", "Generator"}, {"DataSource", "i / 2"}});
    auto const file = described();
    auto const size = file.launch.at(file.all.scope_at(point{0, 0}));
    CHECK(size.grid == std::array{10U, 2U, 1U});
    CHECK(size.block == std::array{96U, 1U, 1U});
    CHECK(file.source().kernel == "add<float>");
    CHECK(file.arguments[1].fill.host() == bytes_of_all<float>({0, 0.5, 1, 1.5}));
    CHECK(file.arguments[2].fill.constant == bytes_of_all<int>({16777217}));
    CHECK(file.arguments[0].bounds.compared);
    auto const space = t1::workload_of(file, "").space;
    CHECK(space.size() == 17);
    CHECK(space.count_variants().configs == 6);
  }

  TEST_CASE_FIXTURE(described_file, "a file for Kernel Tuner is read by its rules") {
    text["ConfigurationSpace"] = json::parse(R"({"TuningParameters": [
      {"Name": "block_size_x", "Type": "int", "Values": [64, 96, 2048, 64], "Default": [96]},
      {"Name": "loop_unroll_factor_k", "Type": "int", "Values": "[0, 2]", "Default": 5}]})");
    kernel()["ProblemSize"] = json::array({1000, "3"});
    kernel()["GridDivX"] = json::array({"block_size_x", "2"});
    kernel()["Arguments"][0]["Size"] = "ProblemSize[0] + max(block_size_x)";
    write("k.cu",
          "grid_size_x\n  #pragma  unroll loop_unroll_factor_k\n#pragma unroll "
          "loop_unroll_factor_k2\n");
    auto const file = described();
    auto const space = t1::workload_of(file, "").space;
    CHECK(space.size() == 4);
    CHECK(space.describe(*space.default_config()) == "block_size_x=96 loop_unroll_factor_k=0");
    CHECK(file.launch.at(file.all.scope_at(point{1, 0})).grid == std::array{6U, 3U, 1U});
    CHECK(file.arguments[0].count == 3048);
    CHECK(file.arguments[1].fill.is == t1::filling::kind::normal);

    std::string source = read_file(folder / "k.cu");
    auto const prelude = file.source().prelude(space, 3, source);
    for (char const* line : {"#define kernel_tuner 1", "#define block_size_y 1",
                             "#define grid_size_x 6", "constexpr int loop_unroll_factor_k = 2;"})
      CHECK_MENTIONS(prelude, line);
    CHECK(file.source().prelude(space, 2, source).find("unroll") == std::string::npos);
    CHECK(source == "grid_size_x\n\n#pragma unroll loop_unroll_factor_k2\n");
  }

  TEST_CASE_FIXTURE(described_file, "a knob is compiled wherever the source may use it") {
    for (char const* header :
         {"THREADS", "#define JOIN(a, b) a##b", "#include <cuda_fp16.h>", "#include NAME"}) {
      write("k.h", header);
      CHECK(t1::workload_of(described(), "").space.knobs()[1].compiled);
    }
  }

  TEST_CASE_FIXTURE(described_file, "each of KTT's methods of validation bounds what it should") {
    auto const objection = [&](char const* method, std::vector<float> const& got) {
      kernel()["ReferenceArguments"][0] = {{"TargetName", "out"},
                                           {"FillValue", -10},
                                           {"ValidationMethod", method},
                                           {"ValidationThreshold", 0.1}};
      return described().arguments[0].objection({"out", {}, {4}, bytes_of_all(got)});
    };
    CHECK(objection("AbsoluteDifference", {-10, -10.04F, -9.96F, -10}).empty());
    CHECK_MENTIONS(objection("AbsoluteDifference", {-10, -10.06F, -9.94F, -10}), "add up to 0.12");
    CHECK(objection("SideBySideRelativeComparison", {-10, -10.9F, -9.1F, -10}).empty());
    CHECK_MENTIONS(objection("SideBySideRelativeComparison", {-10, -10, -12, -10}),
                   "out[2] is -12");
  }

  TEST_CASE_FIXTURE(described_file, "a mistake in a file is named by its place") {
    write("three.bin", bytes_of_all<float>({1, 2, 3}));
    write("fine.npy", npy_bytes({"", "<f8", {4}, bytes_of_all<double>({1, 2, 0.1, 4})}));
    json const sound = text;
    auto const from = [](char const* name) {
      return json{{"Type", "float"},
                  {"MemoryType", "Vector"},
                  {"Size", 4},
                  {"FillType", "BinaryRaw"},
                  {"DataSource", name}};
    };
    for (auto const& [place, given, wanted] :
         std::vector<std::tuple<char const*, json, char const*>>{
             {"/ConfigurationSpace/TuningParameters/0/Name", "a b",
              "[0].Name must be the name of a macro"},
             {"/ConfigurationSpace/TuningParameters/1/Name", "KIND", "as an earlier one is"},
             {"/ConfigurationSpace/TuningParameters/0/Values", "[1, -1]", "-1 is no uint"},
             {"/ConfigurationSpace/TuningParameters/0/Values", "4", "needs a list"},
             {"/ConfigurationSpace/Conditions/0/Expression", "KIND > 9", "has no config"},
             {"/ConfigurationSpace/Conditions", "none", "Conditions must be a list"},
             {"/KernelSpecification/Language", "OpenCL", "runs only CUDA"},
             {"/KernelSpecification/KernelFile", "gone.cu", "KernelFile is gone.cu"},
             {"/KernelSpecification/LocalSize", nullptr, "LocalSize.X is missing"},
             {"/KernelSpecification/CompilerOptions/0", "--time=/tmp/x", "may write files"},
             {"/KernelSpecification/Arguments/0/FillType", "Script", "[0].FillType is Script"},
             {"/KernelSpecification/Arguments/0/Size", 0, "Size must be from 1"},
             {"/KernelSpecification/Arguments/2/FillValue", 3e9, "which is no int32"},
             {"/KernelSpecification/Arguments/1", from("three.bin"), "three.bin holds 3 values"},
             {"/KernelSpecification/Arguments/1", from("fine.npy"), "fine.npy holds float64"}}) {
      text = sound;
      text[json::json_pointer(place)] = given;
      CHECK_MENTIONS(refused(), wanted);
    }
  }

  TEST_CASE_FIXTURE(t1_file, "a slip in an optional key or a flag is named") {
    kernel()["Comment"] = "Other keys do no harm.";
    kernel()["GridDivX"] = json::array();
    CHECK_MENTIONS(refusal({program("own_tool"), "tune", saved(), "--atempts", "20"}), "--atempts");
    CHECK_MENTIONS(refusal({program("own_tool"), "tune", saved(), "--range", "n=1:9"}),
                   "not expected");
    kernel()["Arguments"][0]["accesstype"] = "ReadOnly";
    CHECK_MENTIONS(error_of([&] { return t1::read_document(saved()); }),
                   "Arguments[0].accesstype is no key of T1. Did you mean AccessType?");
    kernel()["Arguments"][0]["AccessType"] = "WriteOnly";
    CHECK(t1::read_document(saved()) == text);
    kernel()["ReferenceArgument"] = json::array();
    CHECK_MENTIONS(error_of([&] { return t1::read_document(saved()); }),
                   "Did you mean ReferenceArguments?");
  }

  TEST_CASE_FIXTURE(t1_file, "without CUDA a space is counted, and tuning says what it needs") {
    knobs()[0]["Values"] = "range($kinds)";
    auto const listed =
        succeed({program("own_tool"), "space", saved(), "--json", "--set", "kinds=10"});
    CHECK(json::parse(listed)["configs"] == 29);
    CHECK_MENTIONS(refusal({program("own_tool"), "tune", saved(), "--set", "kinds=10", "--store",
                            folder / "store"}),
                   "built without CUDA");
    CHECK_MENTIONS(refusal({"env", "TOURNEY_NVRTC=/absent/libnvrtc.so",
                            "TOURNEY_CACHE_DIR=" + folder.path().string(), program("own_tool"),
                            "compile", saved(), "--set", "kinds=10", "--arch", "sm_90"}),
                   "cannot load NVRTC");
  }
}

}  // namespace
