// A user's arm that describes no settings, built before and after an edit.

#include <tourney/tourney.hpp>

struct in_order {
  static constexpr tourney::arm_traits traits{.name = "in_order"};
  static void search(tourney::run& run) {
    for (tourney::config id = FIRST_CONFIG; !run.done(); ++id) run.evaluate(id);
  }
};

int main(int argc, char** argv) { return tourney::tool_main<in_order>(argc, argv); }
