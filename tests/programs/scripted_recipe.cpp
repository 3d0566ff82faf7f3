// What tools/cmake/compile_study records if a study defines a macro for a family.

extern "C" char const tourney_recipe[] =
    "macro " HELPERS "/toy_family.hpp\t#define FROM_THE_STUDY 1\n";
