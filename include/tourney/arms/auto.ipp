#pragma once

#include <optional>

#include "tourney/arms/auto.hpp"
#include "tourney/arms/auto_engine.hpp"
#include "tourney/retrieval/nearest.hpp"

namespace tourney {

TOURNEY_ENTRY void auto_search::set_up(detail::arm_setup& setup) {
  corpus_ = setup.corpus;
  if (corpus_) nearest<>{}.set_up(setup);
  setup.settings["auto design"] = "1";
}

TOURNEY_ENTRY void auto_search::search(run& current) const {
  detail::auto_settings const settings;
  std::optional<retrieval> found;
  if (corpus_) found = corpus_->lookup(current.workload(), settings.neighbours);
  detail::search_automatically(current, found, settings);
}

}  // namespace tourney
