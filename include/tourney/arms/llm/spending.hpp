#pragma once

// Slow to compile: include it from .ipp files only.

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "tourney/arms/llm/model_options.hpp"
#include "tourney/arms/llm/provider.hpp"
#include "tourney/records/file_format.hpp"
#include "tourney/search/run.hpp"
#include "tourney/support/output_guard.hpp"

namespace tourney::detail {

/// A token is at least one byte. Providers add their own framing, and words on the schema.
inline long long most_input_tokens(model_request const& request) {
  constexpr long long framing = 1024;
  return std::ssize(request.prompt) + std::ssize(request.schema) + framing;
}

/// What the provider did not count is taken at its most.
inline long long tokens_of(model_reply const& reply, long long most_input,
                           model_options const& options) {
  return reply.input_tokens.value_or(most_input) +
         reply.output_tokens.value_or(options.max_output_tokens);
}

inline constexpr file_format request_format{"tourney-request"};

/// A try is written before it is sent, and again once it is answered or known to be free.
struct request_record {
  BOOST_HANA_DEFINE_STRUCT(request_record, (std::string, turn), (long long, tokens),
                           (bool, settled));
};

/// Holds all sittings to the token cap. A try is charged the most that it can cost until it is
/// answered, and for good if it never is: a time-out or a kill does not stop the provider's bill.
class spending {
 public:
  explicit spending(long long cap) : cap_(cap) {}
  spending(spending const&) = delete;
  spending& operator=(spending const&) = delete;

  ~spending() {
    std::error_code left_behind;  // Which does no harm.
    if (journal_ && unanswered_tokens_ == 0) fs::remove(path_, left_behind);
  }

  /// Keeps the unanswered tries in this file, and counts those that it holds.
  void record_to(fs::path const& path, long long answered_tokens) {
    require_own_output(path, "a file of requests", [](std::string_view bytes) {
      std::string_view const start = R"({"format":"tourney-request")";
      return start.starts_with(bytes.substr(0, start.size()));
    });
    journal opened(path);
    for (auto const& line : opened.lines()) {
      count(request_format.read<request_record>(parse_json(line, path.string()), path.string()));
    }
    path_ = path;
    journal_ = std::move(opened);
    answered_tokens_ = answered_tokens;
  }

  /// Waits for the tries in flight, if they may leave room. Throws if there is none.
  void begin_try(std::string const& turn, long long most) {
    std::unique_lock lock(mutex_);
    auto const fits = [&] {
      return cap_ == 0 || answered_tokens_ + unanswered_tokens_ + most <= cap_;
    };
    ended_.wait(lock, [&] { return fits() || in_flight_ == 0; });
    if (!fits()) {
      throw campaign_stopped(fmt::format(
          "stopped at the cap of {} tokens: {} are spent{}, and the next request may take up to "
          "{}, "
          "with its --max-output-tokens. Nothing is lost; run the same command with a higher "
          "--token-cap to go on",
          cap_, answered_tokens_,
          unanswered_tokens_ > 0
              ? fmt::format(", tries that went unanswered may have cost {}", unanswered_tokens_)
              : "",
          most));
    }
    write({turn, most, false});
    ++in_flight_;
  }

  /// `used` is empty if the try may have been billed, and gave no reply.
  void end_try(std::string const& turn, long long most, std::optional<long long> used) {
    std::scoped_lock const lock(mutex_);
    --in_flight_;
    ended_.notify_all();
    if (!used) return;
    answered_tokens_ += *used;
    write({turn, most, true});
  }

  [[nodiscard]] int unanswered(std::string const& turn) {
    std::scoped_lock const lock(mutex_);
    auto const found = unanswered_.find(turn);
    return found == unanswered_.end() ? 0 : found->second;
  }

 private:
  void count(request_record const& entry) {
    unanswered_[entry.turn] += entry.settled ? -1 : 1;
    unanswered_tokens_ += entry.settled ? -entry.tokens : entry.tokens;
  }

  void write(request_record const& entry) {
    try {
      if (journal_) journal_->append(to_text(request_format.write(entry)));
    } catch (error const& failure) {
      throw campaign_stopped(failure.what());  // A full disk is no fault of the arm.
    }
    count(entry);
  }

  long long cap_;
  fs::path path_;
  std::optional<journal> journal_;
  std::mutex mutex_;  ///< Guards all that follows.
  std::condition_variable ended_;
  int in_flight_ = 0;
  long long answered_tokens_ = 0;
  long long unanswered_tokens_ = 0;        ///< Those in flight included.
  std::map<std::string, int> unanswered_;  ///< By turn.
};

}  // namespace tourney::detail
