#pragma once

#include <string>
#include <string_view>

namespace tourney::detail {

/// What follows `label` in a function's signature, as the compiler prints it.
inline std::string_view argument_in(std::string_view signature, std::string_view label) {
  signature.remove_prefix(signature.find(label) + label.size());
  return signature.substr(0, signature.find_first_of(";]"));
}

/// The qualified name of a type.
template <class Type>
std::string type_name() {
  return std::string(argument_in(__PRETTY_FUNCTION__, "Type = "));
}

/// The unqualified name of a data member or an enumerator.
template <auto Value>
std::string name_in_source() {
  auto const name = argument_in(__PRETTY_FUNCTION__, "Value = ");
  return std::string(name.substr(name.find_last_of(":)") + 1));
}

}  // namespace tourney::detail
