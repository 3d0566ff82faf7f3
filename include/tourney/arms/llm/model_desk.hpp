#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "tourney/arms/llm/model_options.hpp"
#include "tourney/arms/llm/question.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

class answerers;
class reply_book;
class spending;

/// Where a campaign's arms get their replies: from a recorded file, or from live providers, whose
/// replies it journals. Arms first enrol and say what they will ask, so that a missing key or reply
/// is found before any run starts. After that, threads may call `answer` and `cost_of` at once.
class model_desk {
 public:
  TOURNEY_ENTRY explicit model_desk(model_options options = {});

  /// Gives the name under which to ask the provider, once the options have overridden it.
  TOURNEY_ENTRY std::string enrol(service const& declared);
  TOURNEY_ENTRY std::string enrol(any_provider custom);

  /// Registers a run's first question, the rounds that the run may take in all, and the most bytes
  /// that a later round adds to the prompt.
  TOURNEY_ENTRY void expect(question asked, int rounds = 1, std::size_t growth = 0);

  /// Writes the registered questions, and gives their number.
  TOURNEY_ENTRY std::size_t write_prompts(fs::path const& path) const;

  /// Throws unless every registered question can be answered, each provider's by one model.
  TOURNEY_ENTRY void require_ready();

  /// Throws if the journal has replies of these providers under other settings.
  TOURNEY_ENTRY void require_same_settings() const;

  /// For the manifest; empty if no arm asks a model.
  [[nodiscard]] TOURNEY_ENTRY std::map<std::string, std::string> controls() const;

  /// Whoever answers for a declared provider: that one itself, unless a file stands in for it.
  [[nodiscard]] TOURNEY_ENTRY std::string stand_in_for(std::string const& provider) const;

  /// The most that is still to be paid for, as a sentence; empty if nothing is.
  [[nodiscard]] TOURNEY_ENTRY std::string forecast() const;

  /// Journals live replies in this file, and reuses those that it holds.
  TOURNEY_ENTRY void record_to(fs::path const& path);

  /// Waits for the reply. Throws `campaign_stopped` if asking could pass the token cap, or if no
  /// request to the provider can succeed.
  TOURNEY_ENTRY model_reply answer(question const& asked);

  [[nodiscard]] TOURNEY_ENTRY turn_cost cost_of(std::string const& turn);

 private:
  using held_reply = reply_map::value_type;

  struct expected {
    question asked;
    int runs = 0;          ///< That share the question.
    int later_rounds = 0;  ///< Summed over those runs.
    std::size_t growth = 0;
  };

  [[nodiscard]] bool live() const { return options_.replies.empty(); }
  TOURNEY_ENTRY std::string enrol_service(service const& wanted, std::string const& declared);
  [[nodiscard]] TOURNEY_ENTRY held_reply const* find(reply_key const& key) const;
  [[nodiscard]] TOURNEY_ENTRY error missing_reply(question const& asked, std::size_t count) const;
  TOURNEY_ENTRY model_reply const& vouch_for(held_reply const& held, std::string const& provider);
  TOURNEY_ENTRY held_reply const& ask_live(question const& asked);

  model_options options_;
  std::set<std::string> declared_;  ///< Before any override.
  std::set<std::string> built_in_;
  std::map<std::string, any_provider> providers_;
  std::map<reply_key, expected> expected_;
  std::shared_ptr<spending> spending_;

  std::mutex mutex_;                        ///< Guards all that follows.
  std::map<reply_key, std::mutex> asking_;  ///< Held while asking, so that nothing is asked twice.
  std::shared_ptr<reply_book> book_;
  std::shared_ptr<answerers> answerers_;
  std::string stopped_;  ///< Why nothing more is sent.
};

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/arms/llm/model_desk.ipp"
#endif
