#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tourney/records/history.hpp"
#include "tourney/retrieval/transfer.hpp"
#include "tourney/support/entry.hpp"

namespace tourney::detail {

/// The results that `--prior` names. `auto` takes them whole, as a `transfer_model`. To a retriever
/// they are a corpus, whose neighbours come before those of the real one. Threads may share it.
class prior final : public corpus {
 public:
  static constexpr std::size_t most_sources = 8;

  struct entry {
    history past;
    bool only_fastest = false;
  };

  /// All that it offers one workload.
  struct offer {
    std::vector<transfer_source> sources;  ///< The likeliest to help first.
    transfer_model model;                  ///< Of those, and of the corpus's nearest.
  };

  /// `also` may be null.
  TOURNEY_ENTRY prior(std::vector<entry> entries, bool in_study,
                      std::shared_ptr<corpus const> also);

  /// From now on the workload gets no source that holds these very measurements, whatever its name.
  TOURNEY_ENTRY void withhold_copies(workload const& subject, evaluator& replayed);

  /// The first call for a workload says on standard error what it gets, and what is withheld.
  /// Unless `most` is 0, it bounds the sources and the corpus's neighbours together.
  [[nodiscard]] TOURNEY_ENTRY std::shared_ptr<offer const> offer_for(workload const& subject,
                                                                     std::size_t most = 0) const;

  [[nodiscard]] TOURNEY_ENTRY retrieval lookup(workload const& subject, std::size_t count,
                                               std::size_t depth) const override;
  [[nodiscard]] TOURNEY_ENTRY std::map<std::string, std::string> settings() const override;

 private:
  using workload_key = std::pair<std::string, std::string>;  ///< Its id and GPU.

  [[nodiscard]] TOURNEY_ENTRY std::vector<transfer_source> choose_sources(
      workload const& subject) const;

  std::vector<entry> entries_;  ///< Each with one verdict for each config.
  bool in_study_;
  std::shared_ptr<corpus const> also_;
  std::set<std::pair<workload_key, std::size_t>> copies_;
  mutable std::mutex mutex_;
  mutable std::set<workload_key> announced_;
  mutable std::map<std::pair<workload_key, std::size_t>, std::shared_ptr<offer const>> offers_;
};

/// Reads landscapes, folders of them, campaigns, stores of tunings and corpora. Null without paths.
TOURNEY_ENTRY std::shared_ptr<prior> open_prior(std::vector<std::filesystem::path> const& paths,
                                                bool in_study, std::shared_ptr<corpus const> also);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/retrieval/prior.ipp"
#endif
