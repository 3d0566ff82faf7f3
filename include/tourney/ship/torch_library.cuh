#pragma once

// What the Python side of an exported package calls. Its one source defines
// TOURNEY_OPERATORS as their number, includes this, and defines `torch_operators`.

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "tourney/ship/torch_operator.cuh"

namespace tourney::detail {

/// In the order of operators.json.
std::span<torch_operator const> torch_operators();

/// PyTorch takes a plain function for each operator, with no context.
template <std::size_t... Index>
void implement(char const* space, std::index_sequence<Index...> /*operators*/) {
  void* library = nullptr;  // For as long as the process lives.
  // For every device, so that a tensor on the wrong one gets a message that names it.
  check_torch(aoti_torch_library_init_impl(space, "CompositeExplicitAutograd", "", 0, &library),
              "registering");
  (check_torch(aoti_torch_library_impl(library, torch_operators()[Index].name,
                                       [](std::uint64_t* stack, std::uint64_t, std::uint64_t) {
                                         torch_operators()[Index](stack);
                                       }),
               "registering"),
   ...);
}

/// JSON for Python to read at once, or a cause after a "!".
template <class Work>
char const* answer(Work const& work) {
  thread_local std::string text;
  try {
    text = work();
  } catch (std::exception const& failure) {
    text = std::string("!") + failure.what();
  }
  return text.c_str();
}

}  // namespace tourney::detail

#pragma GCC visibility push(default)
extern "C" {

char const* tourney_implement(char const* space) {
  using namespace tourney::detail;
  return answer([&] {
    implement(space, std::make_index_sequence<TOURNEY_OPERATORS>{});
    return "null";
  });
}

/// The extents of each output.
char const* tourney_outputs(int index, long long const* dimensions) {
  using namespace tourney::detail;
  return answer([&] {
    auto const& own = torch_operators()[index];
    extents size{};
    std::copy_n(dimensions, own.sources.size(), size.begin());
    std::string text;
    for (auto const& one : own.layout(size).tensors) {
      if (one.use == role::output) text += (text.empty() ? "" : ", ") + list_text(one.extents);
    }
    return '[' + text + ']';
  });
}

/// Starts or stops counting calls, and takes the counts so far: each a shape, and then its count.
char const* tourney_count(int index, int on) {
  using namespace tourney::detail;
  return answer([&] {
    auto const& own = torch_operators()[index];
    std::scoped_lock const lock(own.log->mutex);
    own.log->on = on != 0;
    std::string text;
    for (auto const& [size, count] : std::exchange(own.log->calls, {})) {
      std::vector row(size.begin(), size.begin() + own.sources.size());
      row.push_back(count);
      text += (text.empty() ? "" : ", ") + list_text(row);
    }
    return '[' + text + ']';
  });
}
}
#pragma GCC visibility pop
