#pragma once

// Slow to compile: include it from .ipp files only.

#include <string>

#include "tourney/family/family.hpp"
#include "tourney/measure/station.hpp"
#include "tourney/records/file_format.hpp"
#include "tourney/search/json.hpp"
#include "tourney/support/output_guard.hpp"

BOOST_HANA_ADAPT_STRUCT(tourney::tolerance, relative_l2, worst);

namespace tourney::detail {

inline constexpr file_format dump_format{"tourney dump"};

struct dump_record {
  BOOST_HANA_DEFINE_STRUCT(dump_record, (std::string, workload), (std::string, family),
                           (std::vector<dimension>, shape), (json_text, config),
                           (tourney::tolerance, tolerance));
};

/// The default config, with the knobs that a JSON object names changed.
inline config config_with(search_space const& space, std::string const& changes_text) {
  json const changes = parse_json(changes_text, "--config");
  if (!changes.is_object()) {
    throw error(R"(--config takes a JSON object, as in '{"threads": 256}')");
  }
  json wanted = config_json(space, *space.default_config());
  wanted.update(changes);
  auto const found = find_config(space, wanted);
  if (auto const* const reason = std::get_if<std::string>(&found)) {
    throw error(fmt::format("--config: {}; `list` shows the knobs", *reason));
  }
  return std::get<config>(found);
}

/// Writes the tensors of one launch as .npy files, and dump.json beside them.
inline void dump_launch(station const& where, workload const& subject, config id, tolerance bounds,
                        fs::path const& folder) {
  require_own_output(folder / "dump.json", "the record of a dump", [](std::string_view bytes) {
    return bytes.find(dump_format.name) != std::string_view::npos;
  });
  where.device().dump(subject, id, folder);
  dump_format.save(folder / "dump.json",
                   dump_record{subject.id, subject.family, subject.shape,
                               config_text(subject.space, id), bounds},
                   2);
}

}  // namespace tourney::detail
