#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "tourney/arms/llm/model_options.hpp"
#include "tourney/arms/llm/question.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// Where a campaign's arms get their replies: from a recorded file, or from live providers, whose
/// replies it journals. Arms first enrol and say what they will ask, so that a missing key or reply
/// is found before any run starts. After that, threads may call `answer` at once.
class model_desk {
 public:
  TOURNEY_ENTRY explicit model_desk(model_options options = {});

  /// Gives the name under which to ask the provider, once the options have overridden it.
  TOURNEY_ENTRY std::string enrol(service const& declared);
  TOURNEY_ENTRY std::string enrol(any_provider custom);

  /// Registers a run's first question, and the rounds that the run may take in all.
  TOURNEY_ENTRY void expect(question asked, int rounds = 1);

  /// Writes the registered questions, and gives their number.
  TOURNEY_ENTRY std::size_t write_prompts(fs::path const& path) const;

  /// Throws unless every registered question can be answered.
  TOURNEY_ENTRY void require_ready() const;

  /// For the manifest; empty if no arm asks a model.
  [[nodiscard]] TOURNEY_ENTRY std::map<std::string, std::string> controls() const;

  /// The requests and tokens still to be paid for, as a sentence; empty if there are none.
  [[nodiscard]] TOURNEY_ENTRY std::string forecast() const;

  /// Journals live replies in this file, and reuses those that it holds.
  TOURNEY_ENTRY void record_to(fs::path const& path);

  /// Waits for the reply. Throws `campaign_stopped` if asking would pass the token cap.
  TOURNEY_ENTRY model_reply answer(question const& asked);

 private:
  struct expected {
    question asked;
    int later_rounds = 0;  ///< Summed over the arms that share the question.
  };

  [[nodiscard]] bool live() const { return options_.replies.empty(); }
  [[nodiscard]] TOURNEY_ENTRY model_reply const* find(reply_key const& key) const;
  [[nodiscard]] TOURNEY_ENTRY error missing_reply(question const& asked, std::size_t count) const;
  TOURNEY_ENTRY model_reply ask_live(question const& asked, reply_key const& key);

  model_options options_;
  std::map<std::string, any_provider> providers_;
  std::map<reply_key, expected> expected_;

  std::mutex mutex_;                       ///< Guards all that follows.
  std::map<reply_key, std::mutex> turns_;  ///< Held while asking, so that nothing is asked twice.
  reply_map replies_;
  std::optional<journal> journal_;
  long long tokens_ = 0;  ///< Spent, and estimated for the requests in flight.
};

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/arms/llm/model_desk.ipp"
#endif
