#pragma once

#include <vector>

#include "tourney/arms/auto.hpp"
#include "tourney/arms/lfbo.hpp"
#include "tourney/arms/llm.hpp"
#include "tourney/arms/rag_seeded.hpp"
#include "tourney/arms/random.hpp"
#include "tourney/arms/then.hpp"
#include "tourney/arms/llm/services.hpp"
#include "tourney/retrieval/nearest.hpp"

namespace tourney::detail {

/// The shipped arms with their default settings, for commands that name arms at run time.
inline std::vector<any_arm> built_in_arms() {
  return {erase_arm<random_search>(),
          erase_arm<lfbo<>>(),
          erase_arm<llm<claude>>(),
          erase_arm<then<llm<claude>, lfbo<>>>(),
          erase_arm<llm<claude, nearest<3>>>(),
          erase_arm<rag_seeded_lfbo<>>(),
          erase_arm<auto_search>()};
}

}  // namespace tourney::detail
