#pragma once

#include <string>

#include "tourney/support/entry.hpp"

namespace tourney::detail {

/// A digest of the machine code, for host and GPU, that was compiled for the type with this
/// qualified name. Unlike a kernel's embedded source, it changes with the headers that the kernel
/// includes, and with the compiler and its flags.
///
/// `tourney_add_study` takes it from the object file of the family's own source or, if there is
/// none, of the study's. Other builds cannot tell the parts of a program apart, and it covers all.
TOURNEY_ENTRY std::string code_digest(std::string const& type_name);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/measure/code_digest.ipp"
#endif
