#pragma once

// The one way between records and JSON. Slow to compile: include it from .ipp files only.

#include <fmt/ranges.h>
#include <boost/hana/accessors.hpp>
#include <boost/hana/adapt_struct.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/for_each.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tourney/support/json.hpp"
#include "tourney/support/record.hpp"

namespace tourney::detail {

/// How a type is stored. Specialize it for one that has a form of its own.
template <class T>
struct codec {
  static json write(T const& value) { return value; }
  static void read(json const& stored, T& value) { stored.get_to(value); }
};

template <class T>
json encode(T const& value) {
  return codec<T>::write(value);
}

/// Call it under `decoding`, which names the file.
template <class T>
T decode(json const& stored) {
  T value{};
  codec<T>::read(stored, value);
  return value;
}

template <class T>
inline constexpr bool is_sparse =
    std::is_same_v<T, sparse_text> || std::is_same_v<T, sparse_number>;
template <class T>
inline constexpr bool is_sparse<sparse_list<T>> = true;

template <class T>
inline constexpr bool may_be_absent = is_sparse<T>;
template <class T>
inline constexpr bool may_be_absent<std::optional<T>> = true;

/// Throws the exception in hand again, with the field's name if it tells of damage.
[[noreturn]] inline void blame_field(char const* name) {
  try {
    throw;
  } catch (json::exception const& failure) {
    throw damaged_value(fmt::format("{}: {}", name, cause_of(failure)));
  } catch (damaged_value const& failure) {
    throw damaged_value(fmt::format("{}: {}", name, failure.what()));
  }
}

template <class T>
concept record = boost::hana::Struct<T>::value;

template <record Record>
struct codec<Record> {
  static json write(Record const& value) {
    json stored = json::object();
    boost::hana::for_each(boost::hana::accessors<Record>(), [&](auto field) {
      write_field(stored, boost::hana::first(field).c_str(), boost::hana::second(field)(value));
    });
    return stored;
  }

  static void read(json const& stored, Record& value) {
    boost::hana::for_each(boost::hana::accessors<Record>(), [&](auto field) {
      read_field(stored, boost::hana::first(field).c_str(), boost::hana::second(field)(value));
    });
  }

 private:
  template <class Field>
  static void write_field(json& stored, char const* name, Field const& field) {
    if constexpr (is_sparse<Field>) {
      if (field.empty()) return;
    }
    stored[name] = encode(field);
  }

  template <class Field>
  static void read_field(json const& stored, char const* name, Field& field) {
    if (may_be_absent<Field> && !stored.contains(name)) return;
    json const& value = stored.at(name);
    try {
      codec<Field>::read(value, field);
    } catch (...) {
      blame_field(name);
    }
  }
};

/// What was not measured is null, never zero.
template <class T>
struct codec<std::optional<T>> {
  static json write(std::optional<T> const& value) { return value ? encode(*value) : json(); }
  static void read(json const& stored, std::optional<T>& value) {
    if (!stored.is_null()) value = decode<T>(stored);
  }
};

template <class T>
struct codec<std::vector<T>> {
  static json write(std::vector<T> const& values) {
    json stored = json::array();
    for (auto const& value : values) stored.push_back(encode(value));
    return stored;
  }

  static void read(json const& stored, std::vector<T>& values) {
    auto const& list = stored.get_ref<json::array_t const&>();
    values.reserve(list.size());
    for (auto const& entry : list) values.push_back(decode<T>(entry));
  }
};

template <class T>
struct codec<sparse_list<T>> : codec<std::vector<T>> {};

template <std::integral Whole>
requires(!std::same_as<Whole, bool>) struct codec<Whole> {
  static json write(Whole value) { return value; }
  static void read(json const& stored, Whole& value) {
    using limits = std::numeric_limits<Whole>;
    auto const number = stored.get<double>();
    if (number != std::floor(number)) {
      throw damaged_value(fmt::format("{} is not a whole number", to_text(stored)));
    }
    if (stored.is_number_unsigned() ? !std::in_range<Whole>(stored.get<std::uint64_t>())
                                    : number < static_cast<double>(limits::min()) ||
                                          number >= std::ldexp(1, limits::digits)) {
      throw damaged_value(fmt::format("{} is out of range", to_text(stored)));
    }
    stored.get_to(value);
  }
};

/// An enum is stored by name. `names_of(value)` lists them, in the order of its values.
template <class Enum>
requires std::is_enum_v<Enum>
struct codec<Enum> {
  static json write(Enum value) { return names_of(value)[static_cast<std::size_t>(value)]; }
  static void read(json const& stored, Enum& value) {
    auto const& names = names_of(value);
    auto const at = std::find(names.begin(), names.end(), stored.get_ref<std::string const&>());
    if (at == names.end()) {
      throw damaged_value(
          fmt::format("{:.80} is none of {}", to_text(stored), fmt::join(names, ", ")));
    }
    value = static_cast<Enum>(at - names.begin());
  }
};

template <>
struct codec<sparse_text> {
  static json write(std::string const& text) { return text; }
  static void read(json const& stored, std::string& text) {
    if (!stored.is_null()) stored.get_to(text);
  }
};

template <>
struct codec<sparse_number> {
  static json write(sparse_number number) { return number.value; }
  static void read(json const& stored, sparse_number& number) { stored.get_to(number.value); }
};

template <>
struct codec<json_text> {
  static json write(std::string const& text) { return text.empty() ? json() : json::parse(text); }
  static void read(json const& stored, std::string& text) {
    if (!stored.is_null()) text = to_text(stored);
  }
};

}  // namespace tourney::detail
