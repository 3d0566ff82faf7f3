// Opening a corpus remembers its key in the user's settings. Every test, and every program that one
// starts, gets a folder of this run's instead.

#include <cstdlib>

#include "helpers/temporary_folder.hpp"

namespace {

struct settings_of_this_run {
  settings_of_this_run() { ::setenv("XDG_CONFIG_HOME", folder.path().c_str(), 1); }
  testing::temporary_folder folder;
} const settings_of_tests;

}  // namespace
