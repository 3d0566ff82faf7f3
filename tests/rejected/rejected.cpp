// A sound study, and under each macro one mistake. The comment beside a macro's first use is the
// text that the compiler's first error must hold.

#include "tourney/arms/llm.hpp"
#include "tourney/arms/random.hpp"
#include "tourney/arms/then.hpp"
#include "tourney/cli/main.hpp"

using namespace tourney;

struct kernel;
struct other_kernel;

template <>
struct tourney::family<kernel> {
#if defined(NO_ABOUT)  // a family needs static constexpr tourney::about
#elif defined(BAD_ID)  // about.id needs the family's name
  static constexpr tourney::about about{.id = "kernel-{rows}x{cols}"};
#else
  static constexpr tourney::about about{.id = "kernel-{rows}"};
#endif
#if !defined(NO_TOLERANCE)  // a family needs static constexpr tourney::tolerance
  static constexpr tourney::tolerance tolerance{};
#endif

  struct size {
#if defined(FLOAT_IN_SHAPE)  // a shape holds integers, booleans and enums
    float rows;
#else
    int rows;
#endif
  };
  struct compiled {
    int tile = 2;
  };
#if !defined(NO_SHAPE)  // a family needs struct shape
  using shape = size;
#endif
#if !defined(NO_VARIANT)  // a family needs struct variant
  using variant = compiled;
#endif
#if !defined(NO_OPTIONS)  // a family needs struct options
  using options = no_options;
#endif

#if defined(NO_SPACE)            // a family needs static constexpr tourney::space
#elif defined(NO_VALUES)         // the space is empty; give it a knob
  static constexpr tourney::space space{knob<&compiled::tile> { "" }};
#elif defined(NO_VARIANTS)       // its rules refuse every variant
  static constexpr tourney::space space{knob<&compiled::tile, 2>{""}, rule {
                                          "",
                                          [](compiled v) { return v.tile > 2; }
                                        }};
#elif defined(REPEATED_VALUE)    // a knob lists a value twice
  static constexpr tourney::space space{knob<&compiled::tile, 2, 2> { "" }};
#elif defined(UNLISTED_DEFAULT)  // the default config is outside its space
  static constexpr tourney::space space{knob<&compiled::tile, 4, 8> { "" }};
#else
  static constexpr tourney::space space{
      knob<&compiled::tile, 2, 4>{""}, rule {
        "",
        [](size s, compiled v) { return int(s.rows) % v.tile == 0; }
      }};
#endif

#if !defined(NO_BUFFERS)  // a family needs struct buffers
  struct buffers {};
#endif
#if !defined(NO_DECLARE)  // a family needs static buffers declare
  static void declare() {}
#endif
#if !defined(NO_REFERENCE)  // a family needs static void reference
  static void reference() {}
#endif
#if defined(TEMPLATE_FOR_FILE)  // a family with a kernel_file needs static void launch
  static constexpr kernel_file kernel{"kernel.cu", "kernel"};
#endif
#if !defined(NO_LAUNCH)  // static void launch
  template <compiled V>
  static void launch() {}
#endif
};

#if defined(NOT_A_FAMILY)  // this tag is not a family
using its_workloads = workloads<on<other_kernel, "8">>;
#elif defined(NAME_CLASH)          // two families have one name
template <>
struct tourney::family<other_kernel> : family<kernel> {};
using its_workloads = workloads<on<kernel, "8">, on<other_kernel, "16">>;
#elif defined(NO_WORKLOAD)         // a study needs a workload
using its_workloads = workloads<>;
#elif defined(MALFORMED_SHAPE)     // this shape does not match the family's about.id
using its_workloads = workloads<on<kernel, "8x8">>;
#elif defined(IMPOSSIBLE_SHAPE)    // no config can run this shape
using its_workloads = workloads<on<kernel, "7">>;
#elif defined(DUPLICATE_WORKLOAD)  // a workload is listed twice
using its_workloads = workloads<on<kernel, "8">, on<kernel, "08">>;
#else
using its_workloads = workloads<on<kernel, "8", "6">>;
#endif

struct own_arm {
#if !defined(NO_TRAITS)  // an arm needs static constexpr tourney::arm_traits
  static constexpr arm_traits traits{.name = "own"};
#endif
#if !defined(NO_SEARCH)  // an arm needs void search
  static void search(run& /*current*/) {}
#endif
#if defined(BAD_SET_UP)  // set_up must take a tourney::arm_setup&
  void set_up(int /*other*/) {}
#endif
#if defined(UNCOPYABLE_ARM)  // an arm must be default-constructible and copyable
  std::unique_ptr<int> state;
#endif
};

#if defined(NO_ARM)  // a study needs an arm
using its_arms = arms<>;
#elif defined(DUPLICATE_ARM)        // an arm is listed twice
using its_arms = arms<random_search, random_search>;
#elif defined(COSTLY_STAGES)        // stages need more attempts than the budget
using its_arms = arms<then<llm<claude>, llm<claude>>>;
#elif defined(ENDLESS_FIRST_STAGE)  // the first stage would spend the whole budget
using its_arms = arms<then<random_search, llm<claude>>>;
#elif defined(NO_RETRIEVER)         // a retrieval arm needs a retriever
using its_arms = arms<contextual_rag_llm<claude>>;
#elif defined(BAD_PROVIDER)         // a provider needs
using its_arms = arms<llm<int>>;
#elif defined(BAD_RETRIEVER)        // a retriever needs
using its_arms = arms<llm<claude, int>>;
#elif defined(MANY_ROUNDS)          // 1 to 4 rounds
using its_arms = arms<llm<claude, no_retrieval, llm_options{.rounds = 5}>>;
#elif defined(NO_PROPOSALS)         // at least one proposal
using its_arms = arms<llm<claude, no_retrieval, llm_options{.proposals = 0}>>;
#else
using its_arms = arms<own_arm, then<llm<claude>, random_search>>;
#endif

struct own_evaluator : evaluator {
  static constexpr char const* name = "own";
  measurement measure(workload const& subject, config id, double best_us) override;
  std::vector<measurement> compare(workload const& subject, std::span<config const> ids) override;
};

#if defined(ZERO_BUDGET)  // the budget is zero
using its_study = study<its_workloads, its_arms, budget{.attempts = 0}>;
#elif defined(ZERO_REPETITIONS)  // at least one repetition
using its_study = study<its_workloads, its_arms, budget{}, repetitions{0}>;
#elif defined(TWO_BUDGETS)       // a study has one budget
using its_study = study<its_workloads, its_arms, budget{}, budget{}, own_evaluator>;
#elif defined(UNKNOWN_POLICY)    // after its arms, a study takes
using its_study = study<its_workloads, its_arms, policies<own_evaluator, own_arm>{}>;
#elif defined(BAD_TEST)          // a test needs a name
using its_study = study<its_workloads, its_arms, policies<own_evaluator, paired<int>>{}>;
#elif defined(NO_CUDA_HEADER)    // a study on a GPU needs <tourney/tourney.cuh>
using its_study = study<its_workloads, its_arms>;
#else
using its_study =
    study<its_workloads, its_arms, budget{.attempts = 30}, repetitions{2}, own_evaluator>;
#endif

int main(int argc, char** argv) { return tourney::main<its_study>(argc, argv); }
