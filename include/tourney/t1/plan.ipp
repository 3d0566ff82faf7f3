#pragma once

#include <memory>

#include "tourney/t1/brief.hpp"
#include "tourney/t1/plan.hpp"

namespace tourney::detail::t1 {

TOURNEY_ENTRY plan plan_from(std::string const& sent) {
  auto told = brief::from(sent);
  auto const file = std::make_shared<description const>(std::move(told.document), told.path);
  if (data_note(file->data_files) != told.data)
    throw error("a data file of " + told.path + " has changed since the start; run it again");
  plan made{
      file->arguments,
      [file](std::span<level const> levels) { return file->launch.at(file->all.scope_at(levels)); },
      file->judged_by == reference::stored, std::move(told.witness_module),
      std::move(told.witness_levels)};
  if (made.witness_module.empty()) return made;
  made.witness_size =
      (file->judged_by == reference::kernel ? file->reference_launch() : file->launch)
          .at(file->all.scope_at(made.witness_levels));
  return made;
}

}  // namespace tourney::detail::t1
