#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "tourney/arms/llm/prompt.hpp"
#include "tourney/arms/llm/value_lists.hpp"
#include "tourney/search/json.hpp"
#include "tourney/support/digest.hpp"

namespace tourney::detail {
namespace prompting {

inline constexpr std::string_view task =
    "You are tuning a GPU kernel for one problem size on one GPU. Each config that you propose "
    "will be checked for correctness and then timed. Only the fastest correct one counts.\n";

inline std::string workload_section(workload const& subject) {
  std::vector<std::string> extents;
  extents.reserve(subject.shape.size());
  for (auto const& side : subject.shape) {
    extents.push_back(fmt::format("{}={}", side.name, side.extent));
  }
  std::string text = "\n## Workload\n";
  auto const add = [&](std::string_view label, std::string const& fact) {
    if (!fact.empty()) text += fmt::format("{}: {}\n", label, fact);
  };
  add("Name", subject.id);
  add("Kernel", subject.summary);
  add("Types", subject.types);
  add("Shape", fmt::format("{}", fmt::join(extents, ", ")));
  add("Accuracy", subject.checks);
  add("GPU", subject.gpu);
  return text;
}

inline std::string source_section(std::string const& source) {
  if (source.empty()) return {};
  std::size_t longest = 2;  // The fence outruns any backticks in the source, which so stays code.
  std::size_t ticks = 0;
  for (char const letter : source)
    longest = std::max(longest, ticks = letter == '`' ? ticks + 1 : 0);
  return fmt::format(
      "\n## Source\nWhat is timed is the GPU time of one launch, from a cold L2 cache.\n"
      "{0}cuda\n{1}{2}{0}\n",
      std::string(longest + 1, '`'), source, source.back() == '\n' ? "" : "\n");
}

inline std::string space_section(workload const& subject, std::vector<value_list> const& values) {
  auto const& space = subject.space;
  std::string text = "\n## Knobs\nThese are the only values allowed for this workload.\n";
  for (std::size_t at = 0; at < values.size(); ++at) {
    auto const& knob = space.knobs()[at];
    text += fmt::format("- {} {}{}{}\n", knob.name, values[at].text(),
                        knob.text.empty() ? "" : ": ", knob.text);
  }
  auto const [configs, exact] = space.count();
  text += exact
              ? fmt::format("\n## Rules\n{:.0f} combinations of these values are valid.\n", configs)
              : fmt::format(
                    "\n## Rules\nAbout {:.2g} combinations of these values are valid, by an "
                    "estimate from samples.\n",
                    configs);
  if (!subject.rules.empty()) {
    text +=
        fmt::format("A valid config meets all of these:\n- {}\n", fmt::join(subject.rules, "\n- "));
  }
  if (auto const id = space.default_config()) {
    text += fmt::format(
        "\n## Default\nThis config is valid. It is timed anyway, so leave it out.\n{}\n",
        to_text(config_json(space, *id)));
  }
  return text;
}

inline std::string retrieved_section(search_space const& space, retrieval const& found) {
  if (found.neighbours.empty()) return {};
  std::string text =
      "\n## Results on similar workloads\n"
      "The fastest configs known for other workloads, nearest workload first. The times are "
      "theirs, "
      "not this workload's. Every config listed is valid here, and you may propose it.\n";
  for (auto const& other : found.neighbours) {
    text += fmt::format("{}{}{}:\n", other.id, other.gpu.empty() ? "" : " on ", other.gpu);
    for (auto const& known : other.hints) {
      text += fmt::format("- {:.2f} us {}{}\n", known.us, to_text(config_json(space, known.id)),
                          known.mapped ? " (adapted: the timed config is not valid here)" : "");
    }
  }
  return text;
}

inline std::string results_section(search_space const& space, std::span<attempt const> results,
                                   std::size_t room) {
  if (results.empty()) return {};
  std::vector<attempt> ranked(results.begin(), results.end());
  std::stable_sort(ranked.begin(), ranked.end(), [](attempt const& a, attempt const& b) {
    return a.result.ok() && (!b.result.ok() || a.result.us < b.result.us);
  });
  std::string text =
      "\n## Results so far\n"
      "Attempts on this workload, fastest first. Learn from them, and propose none of them "
      "again.\n";
  for (auto const& tried : ranked) {
    if (tried.result.status == outcome::duplicate) continue;
    auto const verdict = tried.result.ok()
                             ? fmt::format("{:.2f} us", tried.result.us)
                             : fmt::format("{} ({:.200})", name_of(tried.result.status),
                                           to_text(tried.result.message));
    auto const line =
        fmt::format("- {} {}\n", verdict, tried.id ? to_text(config_json(space, *tried.id)) : "");
    if (text.size() + line.size() > room) break;
    text += line;
  }
  return text;
}

inline std::string reply_section(int wanted) {
  return fmt::format(
      "\n## Reply\n"
      "Propose {} different configs, the most promising first. Consider what limits this kernel at "
      "this size on this GPU. Spend most of them on the configs that you expect to be fastest, and "
      "the rest on the choices that you are least sure of. A config that is invalid or repeated "
      "wastes its attempt.\n"
      "Reply with one JSON object and nothing else, with no spaces and one config to a line. Give "
      "every knob in every config, by name:\n"
      "{{\"configs\":[\n{{...}},\n{{...}}\n]}}\n",
      wanted);
}

/// Closed, with every property required, as the providers' strict modes demand.
inline json object_schema(json const& properties) {
  json names = json::array();
  for (auto const& entry : properties.items()) names.push_back(entry.key());
  return {{"type", "object"},
          {"properties", properties},
          {"required", names},
          {"additionalProperties", false}};
}

inline json reply_schema(search_space const& space, std::vector<value_list> const& values,
                         int wanted) {
  json knobs = json::object();
  for (std::size_t at = 0; at < values.size(); ++at) {
    json types = json::array();
    for (auto const& value : values[at].values) {
      json const type = value.type_name();
      if (std::find(types.begin(), types.end(), type) == types.end()) types.push_back(type);
    }
    json& knob = knobs[space.knobs()[at].name] = {{"type", types.size() == 1 ? types[0] : types}};
    if (!values[at].summarised) knob["enum"] = values[at].values;
  }
  json const list = {{"type", "array"},
                     {"items", object_schema(knobs)},
                     {"minItems", wanted},
                     {"maxItems", wanted}};
  return object_schema({{"configs", list}});
}

}  // namespace prompting

TOURNEY_ENTRY model_request write_request(workload const& subject, retrieval const& found,
                                          int wanted, std::span<attempt const> results,
                                          std::size_t room) {
  using namespace prompting;
  auto const values = usable_values(subject.space);
  auto const text = std::string(task) + workload_section(subject) + source_section(subject.source) +
                    space_section(subject, values) + retrieved_section(subject.space, found) +
                    results_section(subject.space, results, room) + reply_section(wanted);
  // A prompt travels as JSON. Bytes that are not UTF-8 are replaced now, so that its hash survives.
  return {json::parse(to_text(text)).get<std::string>(),
          to_text(reply_schema(subject.space, values, wanted))};
}

TOURNEY_ENTRY std::size_t room_for_results(search_space const& space, int attempts) {
  constexpr std::size_t heading_or_verdict = 256;
  std::size_t line = heading_or_verdict;
  for (auto const& knob : space.knobs()) {
    std::size_t longest = 0;
    for (auto const& value : knob.values) {
      longest = std::max(longest, to_text(json{{knob.name, value_json(value)}}).size());
    }
    line += longest;
  }
  return heading_or_verdict + line * static_cast<std::size_t>(attempts);
}

TOURNEY_ENTRY std::string prompt_template_hash() {
  std::vector<level> const only{0};
  knob_info const knob{"knob", "text", {knob_value{}}};
  workload const probe{
      "id",     "family", "summary",     "types",  "source",
      "checks", "gpu",    {{"side", 1}}, {"rule"}, search_space({knob}, only, only)};
  retrieval const found{1, {{"neighbour", "gpu", 1, 1, {{0, 1, true}}}}};
  std::vector<attempt> const results{{0, {}, 0, ""}, {0, failure(outcome::wrong, "cause"), 0, ""}};
  auto const request = write_request(probe, found, 1, results);
  return sha256(request.prompt + request.schema);
}

}  // namespace tourney::detail
