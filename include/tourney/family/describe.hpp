#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <sstream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tourney/family/names.hpp"
#include "tourney/family/shapes.hpp"
#include "tourney/family/tables.hpp"
#include "tourney/search/workload.hpp"
#include "tourney/support/text.hpp"

namespace tourney::detail {

template <class Knob, std::size_t At>
knob_value describe_value() {
  constexpr auto value = Knob::values[At];
  if constexpr (std::is_enum_v<typename Knob::value>) {
    return {knob_value::kind::name, At, name_in_source<value>()};
  } else if constexpr (std::is_same_v<typename Knob::value, bool>) {
    return {knob_value::kind::boolean, value, value ? "true" : "false"};
  } else {
    // Through its text, so that the float 1e-7 is 1e-7 in files, and not 1.0000000117e-7.
    knob_value described{knob_value::kind::number, 0, text_of(value)};
    std::from_chars(described.text.data(), described.text.data() + described.text.size(),
                    described.number);
    return described;
  }
}

template <class Knob, std::size_t... At>
std::vector<knob_value> describe_values(std::index_sequence<At...> /*values*/) {
  return {describe_value<Knob, At>()...};
}

template <class Tag, class Setting>
void append_levels(Setting const& chosen, std::vector<level>& levels) {
  tables<Tag>::for_each_part([&]<class Part>(Part, char const*) {
    if constexpr (Part::is_knob) levels.push_back(static_cast<level>(Part::level(chosen)));
  });
}

/// The typed config that `levels` stand for, and its variant's position in `variants_of<Tag>`.
template <class Tag>
std::pair<std::size_t, typename family<Tag>::options> decode_levels(std::span<level const> levels) {
  typename tables<Tag>::setting chosen{};
  std::size_t knob = 0;
  tables<Tag>::for_each_part([&]<class Part>(Part, char const*) {
    if constexpr (Part::is_knob) chosen.*Part::field = Part::values.at(levels[knob++]);
  });
  std::size_t index = 0;
  while (!tables<Tag>::same_variant(variants_of<Tag>.items.at(index), chosen)) ++index;
  return {index, chosen};
}

template <class Tag>
typename family<Tag>::shape parse_shape(std::string const& id) {
  constexpr auto pattern = pattern_of<Tag>;
  auto const text = std::string_view(id).substr(std::min(id.size(), pattern.family().size() + 1));
  auto const values = pattern.parse(text, extents_of<Tag>({}));
  if (!values) {
    throw error(id + " is not a workload: write " + family<Tag>::about.id +
                ", with positive whole numbers, and for a boolean or an enum its number from 0");
  }
  return shape_of<Tag>(*values);
}

/// The rules that between them leave a shape no config: for each config, the first that it breaks.
template <class Tag>
std::string why_refused(typename family<Tag>::shape const& size) {
  using space = tables<Tag>;
  using options = typename family<Tag>::options;
  std::string reasons;
  for (std::size_t index = 0; index < variants_of<Tag>.count; ++index) {
    for (std::size_t at = 0; at < space::template combinations<options>; ++at) {
      typename space::setting const candidate{size, variants_of<Tag>.items[index],
                                              space::template combination<options>(at)};
      bool named = false;
      space::for_each_part([&]<class Part>(Part, char const* text) {
        if (named || Part::admits(candidate)) return;
        named = true;
        if (reasons.find(text) == std::string::npos) reasons.append("\n  ").append(text);
      });
    }
  }
  return reasons;
}

/// A typed family on one shape, as plain data. `built[i]` says whether variant i was compiled.
template <class Tag>
workload describe_workload(std::string const& id, std::vector<bool> const& built) {
  using space = tables<Tag>;
  using options = typename family<Tag>::options;
  constexpr auto about = family<Tag>::about;
  constexpr auto pattern = pattern_of<Tag>;
  auto const size = parse_shape<Tag>(id);
  auto const values = extents_of<Tag>(size);

  workload subject;
  subject.id = pattern.format(values, extents_of<Tag>({}));
  subject.family = pattern.family();
  subject.summary = about.summary;
  subject.types = about.types;
  for (char const* const text : about.source.texts) {
    if (text != nullptr) subject.source.append(subject.source.empty() ? "" : "\n").append(text);
  }
  std::ostringstream bounds;
  bounds << "relative L2 error <= " << family<Tag>::tolerance.relative_l2
         << ", worst scaled error <= " << family<Tag>::tolerance.worst;
  if (family<Tag>::tolerance.absolute > 0) bounds << ", past " << family<Tag>::tolerance.absolute;
  subject.checks = bounds.str();
  for (std::size_t at = 0; at < pattern.dimensions(); ++at) {
    subject.shape.push_back({std::string(pattern.name(at)), values[at]});
  }

  std::vector<knob_info> knobs;
  space::for_each_part([&]<class Part>(Part, char const* text) {
    if constexpr (Part::is_knob) {
      knobs.push_back({name_in_source<Part::field>(), text,
                       describe_values<Part>(std::make_index_sequence<Part::count>{}),
                       !std::is_same_v<typename Part::owner, options>});
    } else {
      subject.rules.emplace_back(text);
    }
  });

  search_space::require_within("combinations of values",
                               variants_of<Tag>.count * space::template combinations<options>,
                               search_space::max_configs);
  std::vector<level> table;
  for (std::size_t index = 0; index < variants_of<Tag>.count; ++index) {
    for (std::size_t at = 0; built[index] && at < space::template combinations<options>; ++at) {
      typename space::setting const candidate{size, variants_of<Tag>.items[index],
                                              space::template combination<options>(at)};
      if (space::admits(candidate)) append_levels<Tag>(candidate, table);
    }
  }
  if (table.empty()) {
    throw error("no config can run " + subject.id +
                "; each breaks one of these rules:" + why_refused<Tag>(size));
  }
  std::vector<level> preferred;
  append_levels<Tag>(typename space::setting{}, preferred);
  subject.space = search_space(std::move(knobs), std::move(table), preferred);
  return subject;
}

/// A family without its type.
struct any_family {
  std::string name;
  std::string tag_name;
  tourney::about about;
  tourney::tolerance tolerance;
  id_pattern pattern;
  extents default_extents;
  bool has_enum_in_shape;
  std::vector<level> default_levels;
  std::vector<std::ptrdiff_t> field_offsets;  ///< By knob: where its field lies in its struct.
  std::function<workload(std::string const& id)> describe;
};

template <class Tag>
any_family erase_family(std::vector<bool> built) {
  std::vector<std::ptrdiff_t> offsets;
  tables<Tag>::for_each_part([&]<class Part>(Part, char const*) {
    if constexpr (Part::is_knob) {
      typename Part::owner const owner{};
      offsets.push_back(reinterpret_cast<char const*>(&(owner.*Part::field)) -
                        reinterpret_cast<char const*>(&owner));
    }
  });
  std::vector<level> usual;
  append_levels<Tag>(typename tables<Tag>::setting{}, usual);
  bool has_enum = false;
  typename family<Tag>::shape const size{};
  for_each_field(
      size, [&](auto field, std::size_t /*at*/) { has_enum |= std::is_enum_v<decltype(field)>; });
  return {std::string(pattern_of<Tag>.family()),
          type_name<Tag>(),
          family<Tag>::about,
          family<Tag>::tolerance,
          pattern_of<Tag>,
          extents_of<Tag>({}),
          has_enum,
          std::move(usual),
          std::move(offsets),
          [built = std::move(built)](std::string const& id) {
            return describe_workload<Tag>(id, built);
          }};
}

}  // namespace tourney::detail
