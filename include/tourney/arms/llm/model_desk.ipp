#pragma once

#include <fmt/ranges.h>

#include <tuple>

#include "tourney/arms/llm/answerers.hpp"
#include "tourney/arms/llm/model_desk.hpp"
#include "tourney/arms/llm/prompt.hpp"
#include "tourney/arms/llm/reply_book.hpp"
#include "tourney/arms/llm/services.hpp"
#include "tourney/arms/llm/spending.hpp"
#include "tourney/support/stopwatch.hpp"

namespace tourney::detail {

/// A line that states no settings is taken to have had the default ones.
inline std::string settings_in(reply_key const& key) {
  return key.settings.empty() ? model_options().settings() : key.settings;
}

TOURNEY_ENTRY model_desk::model_desk(model_options options)
    : options_(std::move(options)),
      spending_(std::make_shared<spending>(options_.token_cap)),
      book_(std::make_shared<reply_book>()),
      answerers_(std::make_shared<answerers>()) {
  if (!live()) book_->read(options_.replies);
}

TOURNEY_ENTRY std::string model_desk::enrol_service(service const& wanted,
                                                    std::string const& declared) {
  declared_.insert(declared);
  if (!options_.model.empty() && declared_.size() > 1) {
    throw error(fmt::format(
        "--model would put one model in place of both {}, under their old labels; drop it, or keep "
        "the arms of one of them with --arms",
        fmt::join(declared_, " and ")));
  }
  auto name = service_name(wanted, options_);
  if (built_in_.insert(name).second) {
    // Whom an address or a key is for depends on who else is asked.
    for (auto const& each : built_in_)
      providers_[each] = connect_service(each, options_, built_in_);
  }
  return name;
}

TOURNEY_ENTRY std::string model_desk::enrol(service const& declared) {
  return enrol_service(declared, fmt::format("{}/{}", declared.provider, declared.model));
}

TOURNEY_ENTRY std::string model_desk::enrol(any_provider custom) {
  if (!options_.provider.empty()) return enrol_service({}, custom.name);
  if (!options_.model.empty()) {
    throw error(
        fmt::format("--model does not apply to {}; add --provider to replace it", custom.name));
  }
  return providers_.emplace(custom.name, custom).first->first;
}

TOURNEY_ENTRY void model_desk::expect(question asked, int rounds, std::size_t growth) {
  auto& entry = expected_[key_of(asked)];
  entry.asked = std::move(asked);
  ++entry.runs;
  entry.later_rounds += rounds - 1;
  if (rounds > 1) entry.growth = std::max(entry.growth, growth);
}

TOURNEY_ENTRY std::size_t model_desk::write_prompts(fs::path const& path) const {
  require_own_output(path, "a file of prompts",
                     [&](std::string_view bytes) { return holds_only_prompts(bytes, path); });
  std::vector<question const*> order;
  order.reserve(expected_.size());
  for (auto const& entry : expected_) order.push_back(&entry.second.asked);
  std::stable_sort(order.begin(), order.end(), [](question const* a, question const* b) {
    return std::tie(a->workload, a->repetition) < std::tie(b->workload, b->repetition);
  });
  std::string lines;
  for (auto const* asked : order) lines += prompt_line(*asked) + '\n';
  publish(path, lines);
  return order.size();
}

// A file may stand in for the one provider of a study, whoever answered it and however, unless the
// command line asks for something else. Where there is a choice, only an exact match will do.
TOURNEY_ENTRY model_desk::held_reply const* model_desk::find(reply_key const& key) const {
  auto found = book_->answering(key);
  auto const prefer = [&](std::string reply_key::*field, std::string const& wanted,
                          bool unstated_will_do, bool any_will_do) {
    auto const is_exact = [&](held_reply const* held) { return held->first.*field == wanted; };
    bool const has_exact = std::any_of(found.begin(), found.end(), is_exact);
    std::erase_if(found, [&](held_reply const* held) {
      if (has_exact) return !is_exact(held);
      return !any_will_do && !(unstated_will_do && (held->first.*field).empty());
    });
  };
  bool const alone = providers_.size() == 1;
  bool const named = !options_.provider.empty() || !options_.model.empty();
  auto const settings = options_.settings();
  prefer(&reply_key::provider, key.provider, alone && !(live() && named),
         alone && !live() && !named);
  auto const is_from_another = [&](held_reply const* held) {
    return held->first.provider != found[0]->first.provider;
  };
  if (std::any_of(found.begin(), found.end(), is_from_another)) return nullptr;
  prefer(&reply_key::settings, settings, true, !live() && settings == model_options().settings());
  return found.size() == 1 ? found[0] : nullptr;
}

TOURNEY_ENTRY error model_desk::missing_reply(question const& asked, std::size_t count) const {
  auto const file = options_.replies.string();
  auto const lack = fmt::format(
      "{} has no reply to {} of the {} prompts, such as that to {} for repetition {} of {}", file,
      count, expected_.size(), asked.provider, asked.repetition, asked.workload);
  std::vector<std::string> others;
  for (auto const* held : book_->answering(key_of(asked))) {
    auto const& key = held->first;
    others.push_back(fmt::format("\"{}\"{}{}", key.provider, key.settings.empty() ? "" : " with ",
                                 key.settings));
  }
  if (!others.empty()) {
    return error(fmt::format(
        "{}. It has replies from {}: choose with --provider, --model and the flags of those "
        "settings, or ask the declared provider too",
        lack, fmt::join(others, ", ")));
  }
  if (!book_->first_damage().empty()) {
    return error(fmt::format("{}. First mend what was skipped: {}", lack, book_->first_damage()));
  }
  return error(fmt::format(
      "{}. A prompt changes with the kernel, the GPU model and the corpus: export the prompts with "
      "`prompts --out FILE`, then add their replies with `tourney ask FILE --out {}`",
      lack, file));
}

TOURNEY_ENTRY model_reply const& model_desk::vouch_for(held_reply const& held,
                                                       std::string const& provider) {
  auto const& [key, reply] = held;
  // A reply whose provider named no model has the provider's name in its place.
  auto fault =
      answerers_->note(provider, {key.provider, reply.model == key.provider ? "" : reply.model,
                                  live() ? "" : settings_in(key)});
  for (auto const& other : built_in_) {
    if (fault.empty() && built_in_.contains(provider))
      fault = answerers_->tell_apart(provider, other);
  }
  if (fault.empty()) return reply;
  stopped_ =
      fmt::format("{}. Remove the wrong model's lines from {}, and ask the right one for them",
                  fault, book_->path().string());
  throw provider_lost(stopped_);
}

TOURNEY_ENTRY void model_desk::require_ready() {
  if (!options_.base_urls.empty() && built_in_.empty() && !providers_.empty()) {
    throw error(fmt::format("--base-url does not apply to {}; add --provider to replace it",
                            providers_.begin()->first));
  }
  std::vector<question const*> missing;
  std::set<std::string> needed;
  for (auto const& [key, entry] : expected_) {
    if (!live() && entry.later_rounds > 0) {
      throw error(
          "an arm takes several rounds, and later rounds quote fresh timings, so they need a live "
          "provider; drop --replies, or leave that arm out with --arms");
    }
    auto const* const held = find(key);
    if (held != nullptr) vouch_for(*held, key.provider);
    if (held == nullptr) missing.push_back(&entry.asked);
    if (held == nullptr || entry.later_rounds > 0) needed.insert(key.provider);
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

TOURNEY_ENTRY void model_desk::require_same_settings() const {
  for (auto const& entry : book_->all()) {
    auto const& key = entry.first;
    bool const is_ours = key.provider.empty() || providers_.contains(key.provider);
    if (!is_ours || settings_in(key) == options_.settings()) continue;
    throw error(fmt::format(
        "{} holds replies {} {}, and this command asks with {}; use those "
        "settings, or write elsewhere",
        book_->path().string(),
        key.settings.empty() ? "that state no settings, and so count as made with" : "made with",
        settings_in(key), options_.settings()));
  }
}

TOURNEY_ENTRY std::map<std::string, std::string> model_desk::controls() const {
  if (providers_.empty()) return {};
  std::map<std::string, std::string> all{{"prompt template", prompt_template_hash()}};
  std::set<std::string> models;
  if (live()) {
    for (auto const& entry : providers_) models.insert(entry.first);
    all["model settings"] = options_.settings();
  } else {
    std::string used;  // Not the file's bytes, so that it may grow or be reordered.
    for (auto const& entry : expected_) {
      if (auto const* held = find(entry.first)) {
        models.insert(held->second.model);
        used += sha256(reply_line(entry.first, held->second));
      }
    }
    all["replies"] = sha256(used);
  }
  all["model"] = fmt::format("{}", fmt::join(models, ", "));
  return all;
}

TOURNEY_ENTRY std::string model_desk::stand_in_for(std::string const& provider) const {
  for (auto const& entry : expected_) {
    auto const* const held =
        !live() && entry.first.provider == provider ? find(entry.first) : nullptr;
    if (held != nullptr)
      return held->first.provider.empty() ? held->second.model : held->first.provider;
  }
  return provider;
}

TOURNEY_ENTRY std::string model_desk::forecast() const {
  long long const reply = options_.max_output_tokens;
  long long requests = 0;
  long long input = 0;
  long long each_once = 0;  // A shared question that fails is asked again by the next run.
  for (auto const& [key, entry] : expected_) {
    int const first = find(key) == nullptr ? 1 : 0;
    long long const prompt = most_input_tokens(entry.asked.request);
    long long const later = entry.later_rounds * (prompt + static_cast<long long>(entry.growth));
    requests += first + entry.later_rounds;
    input += first * prompt + later;
    each_once += (prompt + reply) * first * entry.runs + later + entry.later_rounds * reply;
  }
  if (!live() || requests == 0) return {};
  long long const worst = each_once * (1 + options_.http.retries);
  auto text =
      fmt::format("up to {} request{} to a live model: at most {} input and {} output tokens",
                  requests, requests == 1 ? "" : "s", input, requests * reply);
  if (worst > input + requests * reply) {
    text += fmt::format(", or {} in all if tries go unanswered and are repeated", worst);
  }
  if (options_.token_cap > 0) text += fmt::format(", capped at {}", options_.token_cap);
  return text;
}

TOURNEY_ENTRY void model_desk::record_to(fs::path const& path) {
  if (!live() || expected_.empty()) return;
  book_->record_to(path);
  long long most_input = 0;
  for (auto const& [key, entry] : expected_) {
    most_input = std::max(
        most_input, most_input_tokens(entry.asked.request) + static_cast<long long>(entry.growth));
  }
  long long spent = 0;
  for (auto const& held : book_->all()) spent += tokens_of(held.second, most_input, options_);
  spending_->record_to(path.string() + ".sent", spent);
}

TOURNEY_ENTRY model_reply model_desk::answer(question const& asked) {
  auto const key = key_of(asked);
  std::unique_lock shared(mutex_);
  auto& asking = asking_[key];
  shared.unlock();
  std::scoped_lock const only_asker(asking);
  shared.lock();
  auto const* held = book_->of_turn(asked.turn, options_.settings());
  if (held == nullptr) held = find(key);
  if (held == nullptr) {
    if (!live()) throw missing_reply(asked, 1);
    shared.unlock();
    held = &ask_live(asked);
    shared.lock();
  }
  return vouch_for(*held, asked.provider);
}

TOURNEY_ENTRY turn_cost model_desk::cost_of(std::string const& turn) {
  std::scoped_lock const lock(mutex_);
  auto const* const held = book_->of_turn(turn, options_.settings());
  return {held == nullptr ? std::nullopt : std::optional<model_reply>(held->second),
          spending_->unanswered(turn)};
}

TOURNEY_ENTRY model_desk::held_reply const& model_desk::ask_live(question const& asked) {
  long long const most_input = most_input_tokens(asked.request);
  long long const most = most_input + options_.max_output_tokens;
  bool in_flight = false;
  std::optional<stopwatch>
      waited;  // From the first try, since a wait for the cap is not the model's.
  auto const end_try = [&](std::optional<long long> used) {
    if (std::exchange(in_flight, false)) spending_->end_try(asked.turn, most, used);
  };
  auto const begin_try = [&] {
    spending_->begin_try(asked.turn, most);
    in_flight = true;
    if (!waited) waited.emplace();
    if (std::scoped_lock const lock(mutex_); !stopped_.empty()) {
      end_try(0);
      throw provider_lost(stopped_);
    }
  };
  auto const try_failed = [&](bool may_be_billed) {
    end_try(may_be_billed ? std::nullopt : std::optional(0LL));
  };

  kept_reply reply{{}, asked.round > 0 ? asked.turn : ""};
  try {
    static_cast<model_reply&>(reply) =
        providers_.at(asked.provider).ask(asked.request, {begin_try, try_failed});
  } catch (provider_lost const& failure) {
    std::scoped_lock const lock(mutex_);
    stopped_ = failure.what();
    throw;
  } catch (...) {
    end_try(std::nullopt);
    throw;
  }
  if (!reply.latency_seconds) reply.latency_seconds = waited->seconds();
  if (reply.model.empty()) reply.model = asked.provider;
  auto key = key_of(asked);
  key.settings = options_.settings();
  std::scoped_lock const lock(mutex_);
  try {
    auto const& held = book_->add(key, reply);
    end_try(tokens_of(reply, most_input, options_));
    return held;
  } catch (error const& failure) {
    end_try(std::nullopt);
    throw campaign_stopped(failure.what());  // A full disk is no fault of the arm.
  }
}

}  // namespace tourney::detail
