#pragma once

#include "tourney/retrieval/nearest.hpp"
#include "tourney/retrieval/placebo.hpp"

namespace tourney::detail {

/// Whether an arm, or a part of one, runs only tourney's code, so that its settings say all that it
/// does. The results of any other are tied to the program's machine code. Each shipped type
/// specializes this, which a type that derives from it does not inherit.
template <class Part>
inline constexpr bool is_shipped = false;

template <>
inline constexpr bool is_shipped<no_retrieval> = true;

template <int K, int Depth>
inline constexpr bool is_shipped<nearest<K, Depth>> = true;

template <class Real>
inline constexpr bool is_shipped<placebo<Real>> = is_shipped<Real>;

}  // namespace tourney::detail
