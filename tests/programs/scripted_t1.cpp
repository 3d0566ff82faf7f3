// The tourney command on a scripted device. It reads briefs and takes real modules from NVRTC, but
// runs nothing: a config's result is the level of its first knob, and its time its block's size.
// With SCRIPTED_FAMILY it is a study of the manual's plain kernel, whose last variant is the
// fastest.

#include <cstdlib>
#include <map>
#include <tourney/t1/plan.hpp>
#include <tourney/tourney.hpp>

struct smooth;

template <>
struct tourney::family<smooth> {
  static constexpr tourney::about about{.id = "smooth-{rows}x{cols}"};
  static constexpr tourney::kernel_file kernel{"../../studies/examples/smooth.cu", "smooth"};
  static constexpr tourney::tolerance tolerance{};
  struct shape {
    int rows, cols;
  };
  struct variant {
    int items = 1;
    bool unrolled = false;
  };
  using options = no_options;
  static constexpr tourney::space space{knob<&variant::items, 1, 2>{""},
                                        knob<&variant::unrolled, false, true>{""}};
  struct buffers {};
  static void declare() {}
  static void reference() {}
  static void launch() {}
};

namespace {

using namespace tourney;
using namespace tourney::detail;

class scripted_files final : public device {
 public:
  device_info info() override { return {"Scripted GPU", 90, "no toolkit"}; }

  opened_workload open(std::string const& /*id*/, input_set const& /*kind*/) override {
    if (modules_.contains(brief_module)) plan_ = t1::plan_from(modules_.at(brief_module));
    return {};
  }

  void install(std::string const& module, std::string const& code) override {
    modules_[module] = code;
  }

  slot load(std::span<level const> levels, variant_address const& variant) override {
    if (modules_.at(variant.module).find("\177ELF") == std::string::npos) std::abort();
    loaded_.emplace_back(levels.begin(), levels.end());
    return loaded_.size() - 1;
  }

  slot load_peer() override { std::abort(); }
  void unload() override { loaded_.clear(); }

  /// All levels from 2 on give the same result.
  accuracy check(slot at, int /*poison*/) override {
    auto const result = [](point const& levels) { return std::min<int>(levels[0], 2); };
    if (plan_.witness_module.empty() || result(loaded_[at]) == result(plan_.witness_levels))
      return {};
    throw candidate_failure(outcome::wrong, "out[0] differs");
  }

  void check_order(slot /*at*/) override {}
  bool shares_state(slot /*at*/) override { return false; }
  bool is_shared(bool /*thorough*/) override { return false; }

  std::vector<double> time(std::span<slot const> turns) override {
    std::vector<double> samples;
    for (slot const at : turns) {
      point const& levels = loaded_[at];
      samples.push_back(plan_.size_at ? plan_.size_at(levels).block[0]
                                      : 9U - levels[0] - levels[1]);
    }
    return samples;
  }

  std::vector<sabotage> prove_check(slot /*at*/) override { return {}; }
  std::vector<host_tensor> dump(slot /*at*/) override { return {}; }

 private:
  std::map<std::string, std::string> modules_;
  t1::plan plan_;
  std::vector<point> loaded_;
};

struct scripted_gpu {
  [[maybe_unused]] static constexpr bool is_device = true;
  static void equip(study_definition& tool) {
    tool.make_device = [] { return std::make_unique<scripted_files>(); };
  }

  template <bool, class Tag>
  static void attach(study_definition& study) {
    study.families = {erase_family<Tag>()};
    equip(study);
  }
};

}  // namespace

int main(int argc, char** argv) {
  using of_family =
      study<workloads<on<smooth, "4x4">>, arms<random_search>, policies<scripted_gpu, on_demand>{}>;
  if (std::getenv("SCRIPTED_FAMILY") != nullptr) return tourney::main<of_family>(argc, argv);
  return tool_main<scripted_gpu>(argc, argv);
}
