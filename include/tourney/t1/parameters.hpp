#pragma once

// Slow to compile: include it from .ipp files only.

#include <set>
#include <span>
#include <string>
#include <vector>

#include "tourney/search/json.hpp"
#include "tourney/t1/field.hpp"

namespace tourney::detail::t1 {

/// A file's ConfigurationSpace.
class parameters {
 public:
  static constexpr std::size_t most_conditions = 1000;

  explicit parameters(field const& space) {
    auto const listed = space["TuningParameters"].items();
    if (listed.empty()) space["TuningParameters"].refuse("must list a parameter");
    search_space::require_within("knobs", listed.size(), search_space::max_knobs);
    for (auto const& one : listed) add(one);
    auto const rules = space["Conditions"].items();
    search_space::require_within("conditions", rules.size(), most_conditions);
    // Files leave names out of a condition's Parameters, so its expression decides.
    for (auto const& rule : rules) conditions.push_back(rule["Expression"].formula(names));
  }

  [[nodiscard]] std::vector<value> scope_at(std::span<level const> levels) const {
    std::vector<value> scope;
    scope.reserve(levels.size());
    for (std::size_t knob = 0; knob < levels.size(); ++knob)
      scope.push_back(values[knob].at(levels[knob]));
    return scope;
  }

  std::vector<std::string> names;
  std::vector<std::vector<value>> values;
  std::vector<knob_info> knobs;
  point preferred;  ///< Each Default, or else the first value.
  std::vector<expression> conditions;

 private:
  static value as_type(std::string const& type, value const& given) {
    if (given.is() == value::kind::list) throw undefined("one is a list");
    if (type == "string") return given;
    if (type == "float") return value(given.real());
    long long const whole = as_whole(given);
    if (type == "bool" ? whole != 0 && whole != 1 : type == "uint" && whole < 0)
      throw undefined(given.source() + " is no " + type);
    return type == "bool" ? value(whole == 1) : value(whole);
  }

  static knob_value describe(value const& one, std::size_t position) {
    using kind = knob_value::kind;
    if (!one.is_number()) return {kind::name, static_cast<double>(position), one.source()};
    return {one.is() == value::kind::boolean ? kind::boolean : kind::number, one.real(),
            one.source()};
  }

  void add(field const& entry) {
    knob_info knob{entry["Name"].text(), "", {}, true};
    if (!is_name(knob.name)) entry["Name"].refuse("must be the name of a macro");
    if (std::count(names.begin(), names.end(), knob.name) > 0)
      entry["Name"].refuse("is " + knob.name + ", as an earlier one is");
    auto const type = entry["Type"].choice({"int", "uint", "float", "bool", "string"});
    value const listed = entry["Values"].formula({}, expression::steps_once)();
    auto& own = values.emplace_back();
    std::set<std::string> seen;
    try {
      for (auto const& given : listed.items()) {
        value const one = as_type(type, given);
        if (!seen.insert(one.source()).second) continue;
        knob.values.push_back(describe(one, own.size()));
        own.push_back(one);
      }
    } catch (undefined const& cause) {
      entry["Values"].refuse(fmt::format("must be a list of {} values: {}", type, cause.what()));
    }
    if (own.empty()) entry["Values"].refuse("is empty");
    search_space::require_within("values of " + knob.name, own.size(), search_space::max_values);

    json usual = entry["Default"] ? entry["Default"].raw() : json();
    if (usual.is_array() && !usual.empty()) usual = json(usual[0]);
    preferred.push_back(find_level(knob, usual).value_or(0));
    names.push_back(knob.name);
    knobs.push_back(std::move(knob));
  }
};

}  // namespace tourney::detail::t1
