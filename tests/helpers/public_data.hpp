#pragma once

#include <doctest/doctest.h>

#include <filesystem>

/// A test case that reads `part` of the public data. Where that is absent, ctest shows it as
/// skipped.
#define PUBLIC_DATA_CASE(name, part)                    \
  TEST_CASE((name)*doctest::test_suite("public data") * \
            doctest::skip(!std::filesystem::exists(TOURNEY_SHARED_DIR "/" part)))
