#pragma once

// Slow to compile: include it from .ipp files only.

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tourney/t1/arguments.hpp"

namespace tourney::detail::t1 {

/// What two right kernels may differ by, if they add in another order or with fast math. `given`
/// replaces the bound of the L2 error.
inline tolerance usual_tolerance(number_type type, std::optional<double> given) {
  if (type.kind != 'f') return {};
  double const relative_l2 = given.value_or(type.bytes == 2 ? 2e-3 : type.bytes == 4 ? 1e-4 : 1e-9);
  return {.relative_l2 = relative_l2, .worst = 30 * relative_l2, .infinities = true};
}

inline std::vector<std::string> const validation_methods{
    "SideBySideComparison", "AbsoluteDifference", "SideBySideRelativeComparison", "Scaled"};

/// KTT's relative comparison passes an error this small.
inline constexpr double negligible_error = 1e-4;

/// KTT's two methods that `tolerance` cannot state. The check has refused every NaN before.
inline std::string objection_to(host_array const& got, host_array const& wanted, bool summed,
                                double threshold) {
  long double sum = 0;
  for (std::size_t at = 0; at < got.size(); ++at) {
    long double const miss = got[at] == wanted[at] ? 0 : std::abs(got[at] - wanted[at]);
    sum += miss;
    if (summed || miss <= negligible_error || miss <= threshold * std::abs(wanted[at])) continue;
    return fmt::format("{}[{}] is {}, not {}: a relative error over {}", got.origin, at,
                       static_cast<double>(got[at]), static_cast<double>(wanted[at]), threshold);
  }
  if (!summed || sum <= threshold) return {};
  return fmt::format("the errors of {} add up to {:.4g}, over {}", got.origin,
                     static_cast<double>(sum), threshold);
}

/// Sets the bounds of an argument that has `expected` values. Integers must be equal.
inline void validate_by(argument& target, std::string const& method, std::optional<double> given) {
  target.bounds = usual_tolerance(target.type, given);
  if (target.type.kind != 'f' || method == "Scaled") return;
  double const threshold = given.value_or(1e-4);
  bool const relative = method == "SideBySideRelativeComparison";
  target.bounds = relative ? tolerance{HUGE_VAL, threshold, negligible_error, true}
                           : tolerance{0, 0, threshold, true};
  if (method == "SideBySideComparison") return;
  target.objection = [relative, threshold, fill = *target.expected,
                      wanted = std::make_shared<host_array>()](host_array const& got) {
    wanted->type = got.type;
    while (wanted->size() < got.size()) wanted->bytes += fill.host ? fill.host() : fill.constant;
    return objection_to(got, *wanted, !relative, threshold);
  };
}

inline std::optional<double> threshold_in(field const& entry) {
  field const threshold = entry["ValidationThreshold"];
  if (!threshold) return std::nullopt;
  if (threshold.number().real() < 0) threshold.refuse("cannot be negative");
  return threshold.number().real();
}

/// Gives each target of ReferenceArguments its expected values and its bounds, and says which. An
/// entry without a method has that of the last one with a method, as in KTT.
inline std::string adopt_references(std::vector<field> const& entries, argument_reader& reader,
                                    std::vector<argument>& arguments) {
  std::vector<std::string> told;
  for (auto const& entry : entries) {
    std::string name = entry["TargetName"].text();
    std::replace_if(name.begin(), name.end(), std::not_fn(is_in_name), '_');
    auto const target = std::find_if(arguments.begin(), arguments.end(),
                                     [&](argument const& one) { return one.name == name; });
    if (target == arguments.end() || !target->writable)
      entry["TargetName"].refuse("is " + name + ", and no vector of that name may be written");
    if (entry["FillType"].text_or("") == "Random") entry["FillType"].refuse("cannot be Random");
    target->expected = reader.fill_for(*target, entry);
    field rules = entry;
    for (auto const& other : entries) {
      if (!entry["ValidationMethod"] && !threshold_in(entry) && other["ValidationMethod"])
        rules = other;
    }
    auto const method = rules["ValidationMethod"].choice(validation_methods, validation_methods[0]);
    validate_by(*target, method, threshold_in(rules));
    told.push_back(name);
  }
  return fmt::format("checked against the stored values of {}", fmt::join(told, ", "));
}

/// For a reference that a kernel computes: all that may be written, unless `Output` says otherwise.
inline void compare_outputs(std::vector<field> const& entries, std::optional<double> given,
                            std::vector<argument>& arguments) {
  auto const is_marked = [](field const& entry) {
    return entry["Output"] && entry["Output"].number().truth();
  };
  bool const any_marked = std::any_of(entries.begin(), entries.end(), is_marked);
  for (std::size_t at = 0; at < entries.size(); ++at) {
    if (arguments[at].writable &&
        (is_marked(entries[at]) || !(any_marked || entries[at]["Output"])))
      arguments[at].bounds = usual_tolerance(arguments[at].type, given);
  }
}

}  // namespace tourney::detail::t1
