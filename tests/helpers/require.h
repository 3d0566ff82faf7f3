/* For C programs that call an exported interface. */

#pragma once

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(holds)                                               \
  if (!(holds)) {                                                    \
    fprintf(stderr, "Failed: %s\n%s\n", #holds, tuned_last_error()); \
    exit(1);                                                         \
  }
