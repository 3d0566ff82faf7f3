#pragma once

#include <string>
#include <string_view>

namespace tourney::detail {

/// The unqualified name of a data member or an enumerator, as the compiler prints it at the end of
/// this function's signature.
template <auto Value>
std::string name_in_source() {
  std::string_view signature = __PRETTY_FUNCTION__;
  signature.remove_prefix(signature.find("Value = "));
  signature = signature.substr(0, signature.find_first_of(";]"));
  return std::string(signature.substr(signature.find_last_of(": )") + 1));
}

}  // namespace tourney::detail
