#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <sstream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tourney/family/data_files.hpp"
#include "tourney/family/kernel_source.hpp"
#include "tourney/family/layout.hpp"
#include "tourney/family/names.hpp"
#include "tourney/family/shapes.hpp"
#include "tourney/family/typed_space.hpp"
#include "tourney/search/workload.hpp"

namespace tourney::detail {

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

template <class Tag>
std::vector<std::string> data_files_of([[maybe_unused]] typename family<Tag>::shape const& size) {
  if constexpr (requires { &family<Tag>::data_files; }) {
    return family<Tag>::data_files(size);
  } else {
    return {};
  }
}

/// Its folder is that of the family's header, as the build saw it.
template <class Tag>
std::optional<kernel_source> source_of() {
  if constexpr (from_file<Tag>) {
    constexpr kernel_file file = family<Tag>::kernel;
    std::string folder = family<Tag>::about.header;
    folder.erase(folder.rfind('/') + 1);
    return kernel_source{
        (*file.path == '/' ? "" : folder) + file.path, file.name, {file.options}, folder};
  } else {
    return std::nullopt;
  }
}

/// A typed family on one shape, as plain data. If only some variants were compiled, `built` says
/// which.
template <class Tag>
workload describe_workload(std::string const& id, std::vector<bool> const& built = {}) {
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
  subject.checks = bounds.str() + data_note(data_files_of<Tag>(size));
  for (std::size_t at = 0; at < pattern.dimensions(); ++at) {
    subject.shape.push_back({std::string(pattern.name(at)), values[at]});
  }

  tables<Tag>::for_each_part([&]<class Part>(Part, char const* text) {
    if constexpr (!Part::is_knob) subject.rules.emplace_back(text);
  });
  subject.space = space_on<Tag>(size, built);
  if (subject.space.empty()) {
    throw error("no config can run " + subject.id + why_refused<Tag>(size));
  }
  return subject;
}

/// The levels of the family's guesses for a workload. Some may break a rule.
template <class Tag>
std::vector<point> guesses_for(std::string const& id, int multiprocessors) {
  auto const size = parse_shape<Tag>(id);
  std::vector<point> all;
  for (auto const& [variant, options] : family<Tag>::guesses(size, multiprocessors)) {
    setting_of<Tag> const guess{size, variant, options};
    tables<Tag>::for_each_part([&]<class Part>(Part, char const*) {
      if constexpr (Part::is_knob) {
        if (!Part::lists(guess))
          throw error("a guess has a value that its knob lacks: " + name_in_source<Part::field>());
      }
    });
    append_levels<Tag>(guess, all.emplace_back());
  }
  return all;
}

/// A family without its type.
struct any_family {
  std::string name;
  std::string tag_name;
  tourney::about about;
  tourney::tolerance tolerance;
  id_pattern pattern{""};
  extents default_extents;
  bool has_enum_in_shape;
  std::vector<level> default_levels;
  std::vector<std::ptrdiff_t> field_offsets;  ///< By knob: where its field lies in its struct.
  std::function<workload(std::string const& id)> describe;
  std::optional<kernel_source> source;                ///< Of a kernel that NVRTC compiles.
  tensor_layout (*layout)(extents const&) = nullptr;  ///< Of one that has tensors.
  std::vector<point> (*guesses)(std::string const& id, int multiprocessors) = nullptr;
};

template <class Tag>
any_family erase_family(std::vector<bool> built = {}) {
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
  any_family kind{std::string(pattern_of<Tag>.family()),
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
                  },
                  source_of<Tag>()};
  if constexpr (requires { &family<Tag>::guesses; }) kind.guesses = &guesses_for<Tag>;
  return kind;
}

}  // namespace tourney::detail
