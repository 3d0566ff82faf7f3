#pragma once

#include "tourney/arms/built_in.hpp"

namespace tourney::detail {

TOURNEY_ENTRY std::vector<any_arm> built_in_arms() {
  return {erase_arm<random_search>(),
          erase_arm<lfbo<>>(),
          erase_arm<llm<claude>>(),
          erase_arm<then<llm<claude>, lfbo<>>>(),
          erase_arm<llm<claude, nearest<3>>>(),
          erase_arm<rag_seeded_lfbo<>>(),
          erase_arm<auto_search>(),
          erase_arm<hints_only<>>()};
}

}  // namespace tourney::detail
