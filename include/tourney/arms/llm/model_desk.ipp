#pragma once

#include <fmt/ranges.h>

#include <set>
#include <tuple>

#include "tourney/arms/llm/line_files.hpp"
#include "tourney/arms/llm/model_desk.hpp"
#include "tourney/arms/llm/prompt.hpp"
#include "tourney/arms/llm/services.hpp"

namespace tourney::detail {

/// Rough figures for code and JSON, used where no provider has counted.
inline constexpr long long bytes_per_token = 3;
inline constexpr long long usual_reply_tokens = 1000;

inline long long rough_tokens(std::string const& text) {
  return std::ssize(text) / bytes_per_token;
}

inline long long tokens_of(model_reply const& reply, std::string const& prompt) {
  return reply.input_tokens.value_or(rough_tokens(prompt)) +
         reply.output_tokens.value_or(rough_tokens(reply.text));
}

/// The providers that have answered this prompt and repetition.
inline std::vector<std::string> answerers_of(reply_map const& replies, reply_key const& key) {
  std::vector<std::string> names;
  auto const last = replies.lower_bound({key.prompt_hash, key.repetition + 1, ""});
  for (auto at = replies.lower_bound({key.prompt_hash, key.repetition, ""}); at != last; ++at) {
    names.push_back(at->first.provider);
  }
  return names;
}

TOURNEY_ENTRY model_desk::model_desk(model_options options) : options_(std::move(options)) {
  if (!live()) replies_ = read_replies(read_file(options_.replies), options_.replies);
}

TOURNEY_ENTRY std::string model_desk::enrol(service const& declared) {
  auto connected = connect_service(declared, options_);
  return providers_.emplace(connected.name, connected).first->first;
}

TOURNEY_ENTRY std::string model_desk::enrol(any_provider custom) {
  if (!options_.provider.empty()) return enrol(service{});
  if (!options_.model.empty() || !options_.base_url.empty()) {
    throw error(fmt::format(
        "--model and --base-url do not apply to {}; add --provider to replace it", custom.name));
  }
  return providers_.emplace(custom.name, custom).first->first;
}

TOURNEY_ENTRY void model_desk::expect(question asked, int rounds) {
  auto& entry = expected_[key_of(asked)];
  entry.asked = std::move(asked);
  entry.later_rounds += rounds - 1;
}

TOURNEY_ENTRY std::size_t model_desk::write_prompts(fs::path const& path) const {
  std::vector<question const*> order;
  for (auto const& entry : expected_) order.push_back(&entry.second.asked);
  std::stable_sort(order.begin(), order.end(), [](question const* a, question const* b) {
    return std::tie(a->workload, a->repetition) < std::tie(b->workload, b->repetition);
  });
  std::string lines;
  for (auto const* asked : order) lines += prompt_line(*asked) + '\n';
  publish(path, lines);
  return order.size();
}

TOURNEY_ENTRY model_reply const* model_desk::find(reply_key const& key) const {
  if (auto const exact = replies_.find(key); exact != replies_.end()) return &exact->second;
  // A file may stand in for the one provider of a study, whoever answered it. Where providers are
  // compared, or the file has a choice of replies, only the declared one will do.
  auto const others = answerers_of(replies_, key);
  if (providers_.size() > 1 || others.size() != 1 || (live() && !others[0].empty())) return nullptr;
  return &replies_.at({key.prompt_hash, key.repetition, others[0]});
}

TOURNEY_ENTRY error model_desk::missing_reply(question const& asked, std::size_t count) const {
  auto const file = options_.replies.string();
  auto const lack = fmt::format(
      "{} has no reply to {} of the {} prompts, such as that to {} for repetition {} of {}", file,
      count, expected_.size(), asked.provider, asked.repetition, asked.workload);
  if (auto const others = answerers_of(replies_, key_of(asked)); !others.empty()) {
    return error(
        fmt::format("{}. It has replies from \"{}\": choose with --provider and --model, or ask "
                    "the declared provider too",
                    lack, fmt::join(others, "\", \"")));
  }
  return error(fmt::format(
      "{}. A prompt changes with the kernel, the GPU model and the corpus: export the prompts with "
      "`prompts --out FILE`, then add their replies with `tourney ask FILE --out {}`",
      lack, file));
}

TOURNEY_ENTRY void model_desk::require_ready() const {
  std::vector<question const*> missing;
  std::set<std::string> needed;
  for (auto const& [key, entry] : expected_) {
    if (!live() && entry.later_rounds > 0) {
      throw error(
          "an arm takes several rounds, and later rounds quote fresh timings, so they need a live "
          "provider; drop --replies, or leave that arm out with --arms");
    }
    if (find(key) == nullptr) missing.push_back(&entry.asked);
    if (find(key) == nullptr || entry.later_rounds > 0) needed.insert(key.provider);
  }
  if (!live() && !missing.empty()) throw missing_reply(*missing.front(), missing.size());
  for (auto const& name : needed) {
    try {
      providers_.at(name).require_ready();
    } catch (error const& failure) {
      throw error(fmt::format(
          "cannot ask {}: {}. A study can also run on recorded replies, with --replies FILE; see "
          "docs/llm.md",
          name, failure.what()));
    }
  }
}

TOURNEY_ENTRY std::map<std::string, std::string> model_desk::controls() const {
  if (providers_.empty()) return {};
  std::map<std::string, std::string> all{{"prompt template", prompt_template_hash()}};
  std::set<std::string> models;
  if (live()) {
    for (auto const& entry : providers_) models.insert(entry.first);
    all["model settings"] =
        fmt::format("max_output_tokens={} effort={} schema={}", options_.max_output_tokens,
                    options_.effort.empty() ? "default" : options_.effort, options_.schema);
  } else {
    std::string used;  // Not the file's bytes, so that it may grow or be reordered.
    for (auto const& entry : expected_) {
      if (auto const* reply = find(entry.first)) {
        models.insert(reply->model);
        used += sha256(reply_line(entry.first, *reply));
      }
    }
    all["replies"] = sha256(used);
  }
  all["model"] = fmt::format("{}", fmt::join(models, ", "));
  return all;
}

TOURNEY_ENTRY std::string model_desk::forecast() const {
  long long requests = 0;
  long long input = 0;
  bool may_stop_early = false;
  for (auto const& [key, entry] : expected_) {
    int const count = (find(key) == nullptr ? 1 : 0) + entry.later_rounds;
    requests += count;
    input += count * rough_tokens(entry.asked.request.prompt);
    may_stop_early |= entry.later_rounds > 0;
  }
  if (!live() || requests == 0) return {};
  return fmt::format(
      "{}{} request{} to a live model: roughly {} input and {} output tokens{}",
      may_stop_early ? "up to " : "", requests, requests == 1 ? "" : "s", input,
      requests * usual_reply_tokens,
      options_.token_cap > 0 ? fmt::format(", capped at {}", options_.token_cap) : "");
}

TOURNEY_ENTRY void model_desk::record_to(fs::path const& path) {
  if (!live() || expected_.empty()) return;
  if (path.extension() == ".gz") {
    throw error(path.string() + " cannot grow a reply at a time; choose a name without .gz");
  }
  // Opening a journal drops a last line that lacks its newline, so look before opening.
  std::string const bytes = fs::exists(path) ? read_file(path) : "";
  replies_ = read_replies(bytes, path);
  std::string_view const start = R"({"format":"tourney-reply")";
  if (replies_.empty() && !start.starts_with(std::string_view(bytes).substr(0, start.size()))) {
    throw error(path.string() + " exists and holds no replies; move it, or write elsewhere");
  }
  journal_.emplace(path);
  auto const tail = bytes.substr(bytes.rfind('\n') + 1);
  if (json::accept(tail)) journal_->append(tail);
  for (auto const& [key, reply] : replies_) {
    auto const known = expected_.find(key);
    tokens_ += tokens_of(reply, known == expected_.end() ? "" : known->second.asked.request.prompt);
  }
}

TOURNEY_ENTRY model_reply model_desk::answer(question const& asked) {
  auto const key = key_of(asked);
  std::unique_lock shared(mutex_);
  auto& turn = turns_[key];
  shared.unlock();
  std::scoped_lock const only_asker(turn);
  shared.lock();
  if (auto const* known = find(key)) return *known;
  if (!live()) throw missing_reply(asked, 1);
  shared.unlock();
  return ask_live(asked, key);
}

TOURNEY_ENTRY model_reply model_desk::ask_live(question const& asked, reply_key const& key) {
  auto const estimate = rough_tokens(asked.request.prompt) + usual_reply_tokens;
  std::unique_lock shared(mutex_);
  if (options_.token_cap > 0 && tokens_ + estimate > options_.token_cap) {
    throw campaign_stopped(fmt::format(
        "stopped at the cap of {} tokens: {} are spent, and the next request needs about {}. "
        "Nothing is lost; run the same command with a higher --token-cap to go on",
        options_.token_cap, tokens_, estimate));
  }
  tokens_ += estimate;
  shared.unlock();
  stopwatch const waited;
  model_reply reply;
  try {
    reply = providers_.at(asked.provider).ask(asked.request);
  } catch (...) {
    shared.lock();
    tokens_ -= estimate;
    throw;
  }
  if (!reply.latency_seconds) reply.latency_seconds = waited.seconds();
  if (reply.model.empty()) reply.model = asked.provider;
  shared.lock();
  tokens_ += tokens_of(reply, asked.request.prompt) - estimate;
  try {
    if (journal_) journal_->append(reply_line(key, reply));
  } catch (error const& failure) {
    throw campaign_stopped(failure.what());  // A full disk is no fault of the arm.
  }
  return replies_[key] = std::move(reply);
}

}  // namespace tourney::detail
