#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tourney/family/describe.hpp"
#include "tourney/tune/thinning.hpp"

// Names in the code come from the study's own compiled families. Text from a stored file appears
// only inside an escaped literal.

namespace tourney::detail {

inline std::string cpp_string(std::string_view text) {
  std::string literal = "\"";
  for (unsigned char const byte : text) {
    bool const plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
    literal += plain ? std::string(1, char(byte)) : fmt::format("\\{:03o}", byte);
  }
  return literal + '"';
}

/// An item of a list of string views.
inline std::string cpp_bytes(std::string_view bytes) {
  constexpr std::size_t in_a_line = 256;
  std::string text = "      {\n";
  for (std::size_t at = 0; at < bytes.size(); at += in_a_line)
    text += cpp_string(bytes.substr(at, in_a_line)) + '\n';
  return text + fmt::format("      , {}}},\n", bytes.size());
}

inline std::string cpp_identifier(std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? "_" + name : name;
}

/// A config's variant or options as designated initializers, which must be in field order.
inline std::string cpp_initializer(any_family const& kind, search_space const& space,
                                   std::span<level const> levels, bool compiled) {
  std::vector<std::pair<std::ptrdiff_t, std::string>> fields;
  for (std::size_t at = 0; at < space.knobs().size(); ++at) {
    knob_info const& knob = space.knobs()[at];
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

/// The definition of `NAME_table`, and of `NAME` as its dispatcher. `module_of` gives the machine
/// code of a variant, if the family's kernel is a plain file.
inline std::string cpp_table(
    any_family const& kind, std::vector<assignment> const& shapes, std::string const& objective,
    bool with_default, std::function<std::string(std::span<level const>)> const& module_of = {}) {
  auto const variants = variants_in(shapes);
  std::string compiled;
  std::string rows;
  std::string modules;
  auto const add_variant = [&](search_space const& space, std::span<level const> levels) {
    compiled += fmt::format("      {},\n", cpp_initializer(kind, space, levels, true));
    if (kind.source) modules += cpp_bytes(module_of(levels));
  };
  std::size_t written = 0;
  for (auto const& shape : shapes) {
    auto const levels = shape.subject.space.levels(shape.id);
    std::size_t const variant =
        std::find(variants.begin(), variants.end(), shape.subject.space.variant_of(shape.id)) -
        variants.begin();
    if (variant == written) {
      add_variant(shape.subject.space, levels);
      ++written;
    }
    std::vector<long long> sides;
    sides.reserve(shape.subject.shape.size());
    for (auto const& side : shape.subject.shape) sides.push_back(side.extent);
    std::string size = fmt::format("{{{}}}", fmt::join(sides, ", "));
    if (kind.has_enum_in_shape) size = fmt::format("::tourney::shape_from<tag>({})", size);
    rows += fmt::format("      {{{}, {}, {}}},\n", size, variant,
                        cpp_initializer(kind, shape.subject.space, levels, false));
  }
  std::string optional_members;
  if (with_default) {
    auto const& space = shapes[0].subject.space;
    std::vector<level> usual;
    for (std::size_t at = 0; at < space.knobs().size(); ++at) {
      if (space.knobs()[at].compiled) usual.push_back(kind.default_levels[at]);
    }
    std::size_t const position =
        std::find(variants.begin(), variants.end(), usual) - variants.begin();
    if (position == written) add_variant(space, kind.default_levels);
    optional_members = fmt::format(
        "  // With the default options, for what no winner can run.\n"
        "  static constexpr std::size_t default_variant = {};\n",
        position);
  }
  if (std::any_of(shapes.begin(), shapes.end(), std::mem_fn(&assignment::shares_state))) {
    optional_members +=
        "  // Its prepare fills GPU memory that all launchers share, so they take turns.\n"
        "  static constexpr bool shares_state = true;\n";
  }
  if (kind.source) {
    optional_members += fmt::format(
        "  // The machine code of each variant, for that GPU.\n"
        "  static constexpr std::string_view modules[] = {{\n{}  }};\n",
        modules);
  }
  return fmt::format(R"(
struct {0}_table {{
  using tag = ::{1};
  using family = ::tourney::family<tag>;
  static constexpr char const* gpu = {2};
  static constexpr char const* objective = {3};
  static constexpr family::variant variants[] = {{
{4}  }};
{6}  // Each tuned shape, the position of its variant above, and its options.
  static constexpr ::tourney::tuned_shape<tag> shapes[] = {{
{5}  }};
}};
using {0} = ::tourney::dispatch<{0}_table>;
)",
                     cpp_identifier(kind.name), kind.tag_name, cpp_string(shapes[0].subject.gpu),
                     cpp_string(objective), compiled, rows, optional_members);
}

inline constexpr std::string_view header_mark = "// Written by a tourney study's `export` command.";

inline std::string cpp_header(std::vector<std::string> const& includes, std::string const& scope,
                              std::string const& tables) {
  std::string text = std::string(header_mark) +
                     " Tune and export again to change it.\n"
                     "#pragma once\n\n#include <tourney/dispatch.cuh>\n\n";
  for (auto const& path : includes) {
    if (path.empty() || path.find_first_of("\"\n\r") != std::string::npos) {
      throw error(fmt::format("{} cannot be a header's name", cpp_string(path)));
    }
    text += fmt::format("#include \"{}\"\n", path);
  }
  if (scope != cpp_identifier(scope)) throw error("--namespace takes one C++ identifier");
  return text + fmt::format("\nnamespace {0} {{\n{1}\n}}  // namespace {0}\n", scope, tables);
}

}  // namespace tourney::detail
