#pragma once

// JSON, HTTP, Eigen and argument parsing cost minutes to compile, so code that needs them is
// declared in `x.hpp` and defined in `x.ipp`. By default the header includes its definitions and
// the library is header-only. Under TOURNEY_PRECOMPILED they come from the `tourney::engine`
// target, which compiles them once for all of a project's studies. nvcc's pass for the device needs
// none of those definitions.
#if defined(__CUDA_ARCH__) && !defined(TOURNEY_PRECOMPILED)
#define TOURNEY_PRECOMPILED
#endif

#ifdef TOURNEY_PRECOMPILED
#define TOURNEY_ENTRY
#else
#define TOURNEY_ENTRY inline
#endif
