#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace tourney::detail {

inline constexpr std::size_t max_dimensions = 12;
using extents = std::array<long long, max_dimensions>;

/// The values that a field of a shape can hold: a size starts at 1, a boolean or an enum at 0.
struct field_range {
  long long least = 1;
  long long most = std::numeric_limits<int>::max();

  [[nodiscard]] constexpr bool is_size() const { return least > 0; }
};

using field_ranges = std::array<field_range, max_dimensions>;

/// Reads and writes workload ids by a pattern such as "gemm-m{rows}[k{depth}]".
class id_pattern {
 public:
  constexpr explicit id_pattern(std::string_view text, field_ranges const& ranges = {})
      : ranges_(ranges) {
    std::size_t const hyphen = text.find('-');
    if (hyphen == 0 || hyphen == std::string_view::npos) return;
    family_ = text.substr(0, hyphen);
    text.remove_prefix(hyphen + 1);
    while (!text.empty()) {
      bool const optional = text.front() == '[';
      if (optional) text.remove_prefix(1);
      std::size_t const open = text.find('{');
      std::size_t const close = text.find(optional ? "}]" : "}");
      if (open >= close || close == std::string_view::npos || count_ == max_dimensions) return;
      if (open == 0 && count_ > 0) return;  // Two numbers would run together.
      fields_[count_++] = {text.substr(0, open), text.substr(open + 1, close - open - 1), optional};
      text.remove_prefix(close + (optional ? 2 : 1));
    }
    well_formed_ = count_ > 0;
  }

  [[nodiscard]] constexpr bool well_formed() const { return well_formed_; }
  [[nodiscard]] constexpr std::string_view family() const { return family_; }
  [[nodiscard]] constexpr std::size_t dimensions() const { return count_; }
  [[nodiscard]] constexpr std::string_view name(std::size_t at) const { return fields_[at].name; }
  [[nodiscard]] constexpr bool is_optional(std::size_t at) const { return fields_[at].optional; }

  [[nodiscard]] constexpr field_range range(std::size_t at) const { return ranges_[at]; }

  /// The extents in `text`, the part of an id after the hyphen. Each must be in its range.
  [[nodiscard]] constexpr std::optional<extents> parse(std::string_view text,
                                                       extents values) const {
    for (std::size_t at = 0; at < count_; ++at) {
      if (!text.starts_with(fields_[at].prefix)) {
        if (fields_[at].optional) continue;
        return std::nullopt;
      }
      text.remove_prefix(fields_[at].prefix.size());
      std::size_t const before = text.size();
      long long value = 0;
      for (; !text.empty() && text.front() >= '0' && text.front() <= '9'; text.remove_prefix(1)) {
        int const digit = text.front() - '0';
        if (digit > ranges_[at].most || value > (ranges_[at].most - digit) / 10)
          return std::nullopt;
        value = value * 10 + digit;
      }
      if (text.size() == before || value < ranges_[at].least) return std::nullopt;
      values[at] = value;
    }
    if (!text.empty()) return std::nullopt;
    return values;
  }

  [[nodiscard]] std::string format(extents const& values, extents const& defaults) const {
    std::string id = std::string(family_) + '-';
    for (std::size_t at = 0; at < count_; ++at) {
      if (fields_[at].optional && values[at] == defaults[at]) continue;
      id.append(fields_[at].prefix).append(std::to_string(values[at]));
    }
    return id;
  }

 private:
  struct field {
    std::string_view prefix;
    std::string_view name;
    bool optional = false;
  };

  std::string_view family_;
  std::array<field, max_dimensions> fields_{};
  std::size_t count_ = 0;
  bool well_formed_ = false;
  field_ranges ranges_;
};

}  // namespace tourney::detail
