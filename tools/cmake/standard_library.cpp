// Names the standard library, with the settings that change its types' layout. CMake preprocesses
// this to see whether an installed engine suits a project. Each target that links that engine then
// compiles it, since a target's own flags are not known until then.

#include <string_view>

#if defined(_LIBCPP_VERSION)
#define TOURNEY_STANDARD_LIBRARY libcxx _LIBCPP_VERSION
#elif defined(_GLIBCXX_DEBUG)
#define TOURNEY_STANDARD_LIBRARY libstdcxx _GLIBCXX_RELEASE abi _GLIBCXX_USE_CXX11_ABI debug
#else
#define TOURNEY_STANDARD_LIBRARY libstdcxx _GLIBCXX_RELEASE abi _GLIBCXX_USE_CXX11_ABI
#endif

#define TOURNEY_QUOTED(words) #words
#define TOURNEY_TEXT(words) TOURNEY_QUOTED(words)

constexpr std::string_view tourney_standard_library = TOURNEY_TEXT(TOURNEY_STANDARD_LIBRARY);

#ifdef TOURNEY_ENGINE_STANDARD_LIBRARY
static_assert(tourney_standard_library == TOURNEY_ENGINE_STANDARD_LIBRARY,
              "tourney: this target's flags give it another standard library than the installed "
              "engine's. Put them in CMAKE_CXX_FLAGS, and the engine is compiled to match.");
#endif
