#pragma once

#include <doctest/doctest.h>

#include <string>

#include "tourney/support/error.hpp"

namespace testing {

/// The message of the tourney::error that `action` throws, or "no error".
template <class Action>
std::string error_of(Action const& action) {
  try {
    action();
  } catch (tourney::error const& failure) {
    return failure.what();
  }
  return "no error";
}

}  // namespace testing

/// Checks that `text` holds `part`, and shows the text if it does not.
#define CHECK_MENTIONS(text, part)                     \
  do {                                                 \
    std::string const shown_text = std::string(text);  \
    INFO(shown_text);                                  \
    CHECK(shown_text.find(part) != std::string::npos); \
  } while (false)
