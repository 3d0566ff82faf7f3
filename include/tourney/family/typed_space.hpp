#pragma once

// A family's typed knobs and rules, as a search space.

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tourney/family/names.hpp"
#include "tourney/family/tables.hpp"
#include "tourney/search/search_space.hpp"
#include "tourney/support/text.hpp"

namespace tourney::detail {

/// Through its text, so that the float 1e-7 is 1e-7 in files, and not 1.0000000117e-7.
inline knob_value number_from(std::string text) {
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return {knob_value::kind::number, number, std::move(text)};
}

template <class Knob, std::size_t... At>
std::vector<knob_value> describe_names(std::index_sequence<At...> /*values*/) {
  return {{knob_value::kind::name, At, name_in_source<Knob::at(At)>()}...};
}

template <class Knob>
std::vector<knob_value> describe_values() {
  if constexpr (std::is_enum_v<typename Knob::value>) {
    return describe_names<Knob>(std::make_index_sequence<Knob::count>{});
  } else {
    std::vector<knob_value> values;
    for (std::size_t at = 0; at < Knob::count; ++at) {
      if constexpr (std::is_same_v<typename Knob::value, bool>) {
        values.push_back(
            {knob_value::kind::boolean, Knob::at(at) ? 1.0 : 0.0, text_of(Knob::at(at))});
      } else {
        values.push_back(number_from(text_of(Knob::at(at))));
      }
    }
    return values;
  }
}

template <class Tag, class Setting>
void append_levels(Setting const& chosen, std::vector<level>& levels) {
  tables<Tag>::for_each_part([&]<class Part>(Part, char const*) {
    if constexpr (Part::is_knob) levels.push_back(static_cast<level>(Part::level(chosen)));
  });
}

/// The typed config that `levels` stand for.
template <class Tag>
setting_of<Tag> setting_at(std::span<level const> levels,
                           typename family<Tag>::shape const& size = {}) {
  setting_of<Tag> chosen{size, {}, {}};
  std::size_t knob = 0;
  tables<Tag>::for_each_part([&]<class Part>(Part, char const*) {
    if constexpr (Part::is_knob) chosen.*Part::field = Part::at(levels[knob++]);
  });
  return chosen;
}

/// A family's rules on one shape. Those of the variant alone come first, as in a listed space.
template <class Tag>
class family_model final : public space_model {
  using shape = typename family<Tag>::shape;
  using options = typename family<Tag>::options;

 public:
  explicit family_model(shape const& size) : size_(size) {}

  [[nodiscard]] std::size_t rules() const override {
    std::size_t count = 0;
    tables<Tag>::for_each_part(
        [&]<class Part>(Part, char const*) { count += Part::is_knob ? 0 : 1; });
    return count;
  }

  [[nodiscard]] std::size_t rules_met(std::span<level const> levels) const override {
    return met_by(setting_at<Tag>(levels, size_));
  }

  void rules_met_along(point levels, std::size_t knob, level first,
                       std::span<std::uint16_t> met) const override {
    auto chosen = setting_at<Tag>(levels, size_);
    std::size_t passed = 0;
    tables<Tag>::for_each_part([&]<class Part>(Part, char const*) {
      if constexpr (Part::is_knob) {
        if (passed++ != knob) return;
        for (std::size_t at = 0; at < met.size(); ++at) {
          chosen.*Part::field = Part::at(first + at);
          met[at] = met_by(chosen);
        }
      }
    });
  }

 private:
  static std::uint16_t met_by(setting_of<Tag> const& chosen) {
    std::uint16_t met = 0;
    bool holds = true;
    for (bool const of_variant : {true, false}) {
      tables<Tag>::for_each_part([&]<class Part>(Part, char const*) {
        if constexpr (!Part::is_knob) {
          constexpr bool needs_shape = Part::takes::template include<shape>;
          constexpr bool needs_options = Part::takes::template include<options>;
          if (!holds || (needs_shape || needs_options) == of_variant) return;
          holds = Part::admits(chosen);
          if (holds) ++met;
        }
      });
    }
    return met;
  }

  shape size_;
};

/// Calls `visit(variant's number, config)` for every combination of options with each variant that
/// breaks no rule of its own. If those are too many to list, it calls nothing and gives false.
template <class Tag, class Visit>
bool for_each_setting(typename family<Tag>::shape const& size, Visit const& visit) {
  using space = tables<Tag>;
  using variant = typename family<Tag>::variant;
  using options = typename family<Tag>::options;
  constexpr std::size_t most_tried = 1'000'000;
  std::size_t const combinations = space::template combinations<variant>;
  std::size_t const choices = space::template combinations<options>;
  if (combinations > most_tried) return false;
  std::vector<variant> variants;
  for (std::size_t at = 0; at < combinations; ++at) {
    auto const candidate = space::template combination<variant>(at);
    if (space::admits_variant(candidate)) variants.push_back(candidate);
    if (variants.size() * choices > search_space::max_configs) return false;
  }
  for (std::size_t index = 0; index < variants.size(); ++index) {
    for (std::size_t at = 0; at < choices; ++at) {
      visit(index,
            setting_of<Tag>{size, variants[index], space::template combination<options>(at)});
    }
  }
  return true;
}

/// Listed if it can be. If only some variants were compiled, `built` says which.
template <class Tag>
search_space space_on(typename family<Tag>::shape const& size, std::vector<bool> const& built) {
  std::vector<knob_info> knobs;
  tables<Tag>::for_each_part([&]<class Part>(Part, [[maybe_unused]] char const* text) {
    if constexpr (Part::is_knob) {
      knobs.push_back({name_in_source<Part::field>(), text, describe_values<Part>(),
                       !std::is_same_v<typename Part::owner, typename family<Tag>::options>});
    }
  });
  point preferred;
  append_levels<Tag>(setting_of<Tag>{}, preferred);
  std::vector<level> table;
  auto const add = [&](std::size_t variant, setting_of<Tag> const& candidate) {
    if ((built.empty() || built[variant]) && tables<Tag>::admits(candidate)) {
      append_levels<Tag>(candidate, table);
    }
  };
  if (for_each_setting<Tag>(size, add)) return {std::move(knobs), std::move(table), preferred};
  return {std::move(knobs), std::make_shared<family_model<Tag>>(size), preferred};
}

/// The rules that between them leave a shape no config: for each config, the first that it breaks.
template <class Tag>
std::string why_refused(typename family<Tag>::shape const& size) {
  std::string reasons;
  auto const note = [&](char const* text) {
    if (reasons.find(text) == std::string::npos) reasons.append("\n  ").append(text);
  };
  auto const note_first = [&](std::size_t /*variant*/, setting_of<Tag> const& candidate) {
    bool named = false;
    tables<Tag>::for_each_part([&]<class Part>(Part, char const* text) {
      if (named || Part::admits(candidate)) return;
      named = true;
      note(text);
    });
  };
  if (for_each_setting<Tag>(size, note_first)) return "; each breaks one of these rules:" + reasons;
  tables<Tag>::for_each_part([&]<class Part>(Part, [[maybe_unused]] char const* text) {
    if constexpr (!Part::is_knob) note(text);
  });
  return ", as far as a long search shows; each that it tried breaks one of these rules:" + reasons;
}

}  // namespace tourney::detail
