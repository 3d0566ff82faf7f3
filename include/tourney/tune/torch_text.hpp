#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/ranges.h>

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tourney/ship/scalar_names.hpp"
#include "tourney/support/json.hpp"
#include "tourney/tune/callable.hpp"

namespace tourney::detail {

/// One family as an operator: for ship/python/_operators.py, for ship/torch_operator.cuh, and for
/// people.
class operator_text {
 public:
  explicit operator_text(callable const& family)
      : family_(family), sources_(family.sources.size()) {
    for (std::size_t at = 0; at < family.tensors.size(); ++at) add_tensor(at);
    if (given_.empty()) refuse("it takes no tensor, which would say the device");
    // Those with defaults come last.
    for (bool const optional : {false, true}) {
      for (std::size_t at = 0; at < sources_.size(); ++at) {
        if (!family.sources[at] && pattern().is_optional(at) == optional) add_number(at);
      }
    }
    for (std::size_t at = 0; at < sources_.size(); ++at) {
      sources_[at]["name"] = pattern().name(at);
      sources_[at]["least"] = pattern().range(at).least;
    }
  }

  [[nodiscard]] json description() const {
    return {{"name", family_.name},
            {"summary", family_.kind->about.summary},
            {"parameters", parameters_},
            {"dimensions", sources_},
            {"outputs", outputs_}};
  }

  [[nodiscard]] std::string initializer(std::string const& scope) const {
    std::vector<std::string> sources;
    sources.reserve(sources_.size());
    for (auto const& one : sources_)
      sources.push_back(
          fmt::format("{{{}, {}}}", one.at("place").get<int>(), one.value("axis", -1)));
    return fmt::format(
        "      {{{0}, &call_on<::{1}::{2}>, &checked_layout<::{1}::{2}::tag>, {{{3}}}, {4}, "
        "{{{5}}}}},\n",
        cpp_string(family_.name), scope, family_.name, fmt::join(given_, ", "), outputs_.size(),
        fmt::join(sources, ", "));
  }

  /// As in "matmul(a: float16[m, k], b: float16[k, n]) -> c: float16[m, n]".
  [[nodiscard]] std::string usage() const {
    return fmt::format("{}({}){}{}", family_.name, fmt::join(takes_, ", "),
                       gives_.empty() ? "" : " -> ", fmt::join(gives_, ", "));
  }

 private:
  [[nodiscard]] id_pattern const& pattern() const { return family_.kind->pattern; }

  [[noreturn]] void refuse(std::string const& cause) const {
    throw error(fmt::format("{} cannot be an operator, since {}", family_.kind->name, cause));
  }

  std::string parameter_name(std::string const& name) {
    constexpr std::string_view keywords =
        " False None True and as assert async await break class continue def del elif else except "
        "finally for from global if import in is lambda nonlocal not or pass raise return try "
        "while with yield ";
    bool const is_keyword = keywords.find(' ' + name + ' ') != std::string_view::npos;
    return new_identifier(is_keyword ? name + '_' : name, names_);
  }

  void add_tensor(std::size_t at) {
    auto const& tensor = family_.tensors[at];
    if (tensor.type == scalar::none) refuse("PyTorch has no dtype for " + tensor.name);
    json axes = json::array();
    std::vector<std::string> sides;
    for (auto const& [dimension, constant] : family_.axes[at]) {
      auto& axis = axes.emplace_back(json::object());
      if (dimension) axis["dimension"] = *dimension;
      if (constant) axis["constant"] = *constant;
      sides.push_back(dimension  ? std::string(pattern().name(*dimension))
                      : constant ? std::to_string(*constant)
                                 : "?");
    }
    char const* const dtype = names_of(tensor.type).in_torch;
    auto const type = fmt::format(": {}[{}]", dtype, fmt::join(sides, ", "));
    if (tensor.use == role::output) {
      outputs_.push_back({{"dtype", dtype}, {"axes", axes}});
      gives_.push_back(tensor.name + type);
      return;
    }
    for (std::size_t dimension = 0; dimension < sources_.size(); ++dimension) {
      if (auto const& source = family_.sources[dimension]; source && source->tensor == at)
        sources_[dimension] = {{"place", parameters_.size()}, {"axis", source->axis}};
    }
    auto const name = parameter_name(tensor.name);
    parameters_.push_back(
        {{"name", name}, {"kind", "Tensor"}, {"in_place", tensor.use == role::in_place}});
    given_.push_back(cpp_string(tensor.name));
    takes_.push_back(name + type + (tensor.use == role::in_place ? " in place" : ""));
  }

  void add_number(std::size_t at) {
    bool const is_flag = pattern().range(at).most == 1;
    auto const name = parameter_name(std::string(pattern().name(at)));
    sources_[at] = {{"place", parameters_.size()}};
    auto& parameter =
        parameters_.emplace_back(json{{"name", name}, {"kind", is_flag ? "bool" : "int"}});
    takes_.push_back(name + (is_flag ? ": bool" : ": int"));
    if (!pattern().is_optional(at)) return;
    long long const usual = family_.kind->default_extents[at];
    parameter["default"] = is_flag ? json(usual != 0) : json(usual);
    takes_.back() += " = " + (!is_flag ? std::to_string(usual) : usual != 0 ? "True" : "False");
  }

  callable const& family_;
  std::set<std::string> names_;
  json parameters_ = json::array();
  json outputs_ = json::array();
  std::vector<json> sources_;
  std::vector<std::string> given_;
  std::vector<std::string> takes_;
  std::vector<std::string> gives_;
};

inline constexpr char const* package_header = "dispatch_tables.cuh";

/// The one source of a package's library.
inline std::string torch_source(std::vector<operator_text> const& operators,
                                std::string const& scope) {
  std::string initializers;
  for (auto const& one : operators) initializers += one.initializer(scope);
  return export_notice() + fmt::format(R"(#define TOURNEY_OPERATORS {}
#include <tourney/ship/torch_library.cuh>

{}
std::span<tourney::detail::torch_operator const> tourney::detail::torch_operators() {{
  static torch_operator const all[] = {{
{}  }};
  return all;
}}
)",
                                       operators.size(), cpp_include(package_header), initializers);
}

}  // namespace tourney::detail
