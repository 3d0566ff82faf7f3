#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <vector>

#include "tourney/family/describe.hpp"
#include "tourney/tune/code_text.hpp"
#include "tourney/tune/table_plan.hpp"

// Names in the code come from the study's own compiled families. Text from a stored file appears
// only inside an escaped literal.

namespace tourney::detail {

/// An item of a list of string views.
inline std::string cpp_bytes(std::string_view bytes) {
  constexpr std::size_t in_a_line = 256;
  std::string text = "      {\n";
  for (std::size_t at = 0; at < bytes.size(); at += in_a_line)
    text += cpp_string(bytes.substr(at, in_a_line)) + '\n';
  return text + fmt::format("      , {}}},\n", bytes.size());
}

/// A config's variant or options as designated initializers, which must be in field order.
inline std::string cpp_initializer(any_family const& kind, std::vector<knob_info> const& knobs,
                                   std::span<level const> levels, bool compiled) {
  std::vector<std::pair<std::ptrdiff_t, std::string>> fields;
  for (std::size_t at = 0; at < knobs.size(); ++at) {
    knob_info const& knob = knobs[at];
    if (knob.compiled != compiled) continue;
    knob_value const& value = knob.values[levels[at]];
    std::string const scope =
        value.is == knob_value::kind::name
            ? fmt::format("decltype(family::{}::{})::", compiled ? "variant" : "options", knob.name)
            : "";
    fields.emplace_back(kind.field_offsets[at],
                        fmt::format(".{} = {}{}", knob.name, scope, value.text));
  }
  std::sort(fields.begin(), fields.end());
  std::string text;
  for (auto const& field : fields) text += (text.empty() ? "" : ", ") + field.second;
  return '{' + text + '}';
}

/// The prefix keeps a dimension's name from being a keyword or a term.
inline std::string cpp_dimension(id_pattern const& pattern, std::size_t at) {
  return cpp_identifier("s_" + std::string(pattern.name(at)));
}

inline std::string cpp_feature(id_pattern const& pattern, shape_feature const& feature) {
  using enum shape_feature::kind;
  std::vector<std::string> sides;
  sides.reserve(feature.sides.size());
  for (auto const& [at, tile] : feature.sides) {
    std::string const name = cpp_dimension(pattern, at);
    sides.push_back(feature.is == waste ? fmt::format("tiles({}, {})", name, tile) : name);
  }
  auto const product = fmt::format("{}", fmt::join(sides, " * "));
  if (feature.is == doublings)
    return fmt::format("doublings({}, {}, {})", product, feature.first, feature.second);
  if (feature.is == waste && feature.first == 1) return fmt::format("waste({})", product);
  char const* const name = feature.is == waste ? "waste" : feature.is == above ? "above" : "ragged";
  return fmt::format("{}({}, {})", name, product, feature.first);
}

/// The members `reach` and `estimates`.
inline std::string cpp_estimates(id_pattern const& pattern, table_plan const& plan) {
  std::vector<std::string> bounds;
  std::vector<std::string> parameters;
  for (std::size_t at = 0; at < pattern.dimensions(); ++at) {
    bounds.push_back(fmt::format("{{{}, {}}}", plan.reach[at].least, plan.reach[at].most));
    parameters.push_back("[[maybe_unused]] double " + cpp_dimension(pattern, at));
  }
  std::string sums;
  for (std::size_t at = 0; at < plan.estimates.size(); ++at) {
    sums += fmt::format("        // general[{}]\n        {:.4f}", at, plan.estimates[at].constant);
    for (auto const& [weight, feature] : plan.estimates[at].terms) {
      sums += fmt::format("\n            {} {:.4f} * {}", weight < 0 ? '-' : '+', std::abs(weight),
                          cpp_feature(pattern, feature));
    }
    sums += ",\n";
  }
  return fmt::format(
      R"(  // The least and the most of each dimension for which the estimates count.
  static constexpr long long reach[][2] = {{{}}};
  // For each general config, log2 of its cost, but for a part that all share. The least wins.
  static std::array<double, {}> estimates(
      {}) {{
    using namespace ::tourney::terms;
    return {{
{}    }};
  }}
)",
      fmt::join(bounds, ", "), plan.estimates.size(), fmt::join(parameters, ", "), sums);
}

/// The definition of the struct `name`.
inline std::string cpp_table(any_family const& kind, table_plan const& plan,
                             std::string const& objective, std::string const& name) {
  std::vector<std::string> variants;
  std::string modules;
  auto const position_of = [&](point const& levels) {
    std::string text = cpp_initializer(kind, plan.knobs, levels, true);
    auto const at = std::find(variants.begin(), variants.end(), text) - variants.begin();
    if (at < std::ssize(variants)) return at;
    variants.push_back(std::move(text));
    if (kind.source) modules += cpp_bytes(plan.module_of(levels));
    return at;
  };
  auto const cpp_config = [&](point const& levels) {
    return fmt::format("{}, {}", position_of(levels),
                       cpp_initializer(kind, plan.knobs, levels, false));
  };
  std::string rows;
  for (auto const& [shape, levels] : plan.rows) {
    std::string size =
        fmt::format("{{{}}}", fmt::join(std::span(shape).first(kind.pattern.dimensions()), ", "));
    if (kind.has_enum_in_shape) size = fmt::format("::tourney::shape_from<tag>({})", size);
    rows += fmt::format("      {{{}, {}}},\n", size, cpp_config(levels));
  }
  std::string more;
  if (!plan.general.empty()) {
    more =
        "  // For other shapes. The first is the safest.\n"
        "  static constexpr ::tourney::general_config<tag> general[] = {\n";
    for (auto const& levels : plan.general) more += "      {" + cpp_config(levels) + "},\n";
    more += "  };\n";
  }
  if (!plan.estimates.empty()) more += cpp_estimates(kind.pattern, plan);
  if (plan.has_default) {
    more += fmt::format(
        "  // With the default options, for what nothing above can run.\n"
        "  static constexpr std::size_t default_variant = {};\n",
        position_of(kind.default_levels));
  }
  if (plan.shares_state) {
    more +=
        "  // Its prepare fills GPU memory that all launchers share, so they take turns.\n"
        "  static constexpr bool shares_state = true;\n";
  }
  if (kind.source) {
    more += fmt::format(
        "  // The machine code of each variant, for that GPU.\n"
        "  static constexpr std::string_view modules[] = {{\n{}  }};\n",
        modules);
  }
  return fmt::format(R"(
struct {} {{
  using tag = ::{};
  using family = ::tourney::family<tag>;
  static constexpr char const* gpu = {};
  static constexpr char const* objective = {};
  static constexpr family::variant variants[] = {{
      {},
  }};
  // Each tuned shape, the position of its variant above, and its options.
  static constexpr ::tourney::tuned_shape<tag> shapes[] = {{
{}  }};
{}}};
)",
                     name, kind.tag_name, cpp_string(plan.gpu), cpp_string(objective),
                     fmt::join(variants, ",\n      "), rows, more);
}

/// `NAME_table`, then `NAME_table_2` and so on for more GPUs, and `NAME` as their dispatcher.
inline std::string cpp_dispatcher(any_family const& kind, std::vector<table_plan> const& plans,
                                  std::string const& objective) {
  std::string const name = cpp_identifier(kind.name);
  std::vector<std::string> tables;
  std::string text;
  for (auto const& plan : plans) {
    tables.push_back(name + "_table" +
                     (tables.empty() ? "" : fmt::format("_{}", tables.size() + 1)));
    text += cpp_table(kind, plan, objective, tables.back());
  }
  return text + fmt::format("using {} = ::tourney::{}<{}>;\n", name,
                            plans.size() > 1 ? "dispatch_by_gpu" : "dispatch",
                            fmt::join(tables, ", "));
}

/// `includes` are the directives that bring in its families.
inline std::string cpp_header(std::string const& includes, std::string const& scope,
                              std::string const& tables) {
  if (scope != cpp_identifier(scope)) throw error("--namespace takes one C++ identifier");
  return export_notice() + "#pragma once\n\n#include <tourney/dispatch.cuh>\n\n" + includes +
         fmt::format("\nnamespace {0} {{\n{1}\n}}  // namespace {0}\n", scope, tables);
}

}  // namespace tourney::detail
