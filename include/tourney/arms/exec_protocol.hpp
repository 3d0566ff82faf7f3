#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/ranges.h>

#include <iterator>
#include <string>
#include <utility>
#include <variant>

#include "tourney/search/json.hpp"
#include "tourney/search/run.hpp"

namespace tourney::detail {

/// What is said to an arm in another process, as docs/rivals.md defines it. A request that is no
/// part of it throws.
class exec_protocol {
 public:
  static constexpr int most_draws = 1000;

  explicit exec_protocol(run& current) : run_(current), reported_(current.history().size()) {}

  std::string greeting() {
    auto const usual = space().default_config();
    return to_text({{"protocol", 1},
                    {"seed", run_.random().bits() >> 32},
                    {"attempts", run_.remaining()},
                    {"in_flight", run_.room()},
                    {"workload", encode(run_.workload())},
                    {"knobs", knobs_json(space())},
                    {"default", usual ? config_json(space(), *usual) : json()},
                    {"listed", space().listed()}});
  }

  std::string answer(std::string const& line) {
    auto const quoted = to_text(line.substr(0, 80));
    json const request = parse_json(line, "its command's line " + quoted);
    std::string const verb =
        request.is_object() && request.size() == 1 ? request.begin().key() : "";
    if (verb == "evaluate") return to_text(evaluate(request.front()));
    if (verb == "propose") return to_text(propose(request.front()));
    if (verb == "wait") return to_text(wait());
    if (verb == "valid") return to_text(validity(request.front()));
    if (verb == "draw") return to_text(draw(request.front()));
    if (verb == "list") return listing();
    throw error(fmt::format(
        "its command wrote {}, which is no request; see docs/rivals.md, and print all else to "
        "standard error",
        quoted));
  }

  /// Changes with each attempt that is made, and each result.
  [[nodiscard]] std::pair<int, int> progress() const { return {run_.remaining(), run_.pending()}; }

 private:
  [[nodiscard]] search_space const& space() const { return run_.space(); }
  [[nodiscard]] int remaining() const { return run_.done() ? 0 : run_.remaining(); }

  json evaluate(json const& given) {
    if (run_.pending() > 0) throw error("its command must wait for its proposals before evaluate");
    spend(given, [&](config id) { run_.evaluate(id); });
    json result = news(given)["results"].at(0);
    result["remaining"] = remaining();
    return result;
  }

  json propose(json const& given) {
    spend(given, [&](config id) { run_.propose(id); });
    return news(given);
  }

  json wait() {
    run_.next();
    return news({});
  }

  template <class Submit>
  void spend(json const& given, Submit const& submit) {
    auto const found = find_config(space(), given);
    if (auto const* const reason = std::get_if<std::string>(&found)) {
      run_.reject(*reason);
    } else {
      submit(std::get<config>(found));
    }
  }

  /// The results not yet told. One without a config can only be that of the last `proposed`.
  json news(json const& proposed) {
    json results = json::array();
    for (attempt const& line : run_.history().subspan(reported_)) {
      results.push_back({{"config", line.id ? config_json(space(), *line.id) : proposed},
                         {"status", name_of(line.result.status)},
                         {"us", line.result.ok() ? json(line.result.us) : json()},
                         {"message", line.result.message}});
    }
    reported_ = run_.history().size();
    return {
        {"results", std::move(results)}, {"pending", run_.pending()}, {"remaining", remaining()}};
  }

  [[nodiscard]] json validity(json const& given) const {
    return {{"valid", std::holds_alternative<config>(find_config(space(), given))}};
  }

  json draw(json const& count) {
    if (!count.is_number_integer() || count < 1 || count > most_draws) {
      throw error(fmt::format("its command may draw 1 to {} configs at once", most_draws));
    }
    return {{"levels", space().draw(run_.random(), count.get<std::size_t>())}};
  }

  /// As text at once, since millions of JSON values would take gigabytes.
  [[nodiscard]] std::string listing() const {
    if (!space().listed()) {
      throw error("its command asked for the list of a space that is too large to have one");
    }
    std::string text = R"({"levels":[)";
    for (config id = 0; id < space().size(); ++id) {
      fmt::format_to(std::back_inserter(text), "{}[{}]", id > 0 ? "," : "",
                     fmt::join(space().levels(id), ","));
    }
    return text + "]}";
  }

  run& run_;
  std::size_t reported_;
};

}  // namespace tourney::detail
