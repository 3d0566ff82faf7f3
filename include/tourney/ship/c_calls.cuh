#pragma once

// What an exported C interface stands on. Files that `export` wrote use these names.

#include <exception>
#include <initializer_list>
#include <string>

#include "tourney/ship/untyped_call.cuh"

namespace tourney::c_calls {

/// The values of an exported `…_status`.
enum status { ok, bad_argument, small_workspace, unsupported, cuda_failure, failure };

using pointers = std::initializer_list<void const*>;

inline thread_local std::string last_error;

/// No exception may reach C.
template <class Work>
status guarded(Work const& work) noexcept {
  auto const failed = [](status code, char const* cause) {
    last_error = cause;
    return code;
  };
  try {
    work();
    return ok;
  } catch (detail::small_workspace const& cause) {
    return failed(small_workspace, cause.what());
  } catch (detail::bad_argument const& cause) {
    return failed(bad_argument, cause.what());
  } catch (cuda_error const& cause) {
    return failed(cuda_failure, cause.what());
  } catch (error const& cause) {
    return failed(unsupported, cause.what());
  } catch (std::exception const& cause) {
    return failed(failure, cause.what());
  } catch (...) {
    return failed(failure, "the family threw something that is no exception");
  }
}

template <class T>
T& required(T* pointer, char const* name) {
  if (pointer == nullptr) throw detail::bad_argument(std::string(name) + " is null");
  return *pointer;
}

template <class Dispatch>
status workspace(detail::extents const& size, pointers data, std::size_t* bytes) {
  return guarded([&] {
    required(bytes, "bytes") = detail::call_on<Dispatch>(size).choice_for(data).workspace_bytes;
  });
}

template <class Dispatch>
status run(detail::extents const& size, pointers data, caller_workspace const& memory) {
  return guarded([&] {
    auto& call = detail::call_on<Dispatch>(size);
    call.run(call.choice_for(data), data, memory);
  });
}

/// A `Handle` holds a `launcher`, as `launch`.
template <class Dispatch, class Handle>
status prepare(detail::extents const& size, pointers data, caller_workspace const& memory,
               Handle** made) {
  return guarded([&] {
    required(made, "launcher") = nullptr;
    auto& call = detail::call_on<Dispatch>(size);
    *made = new Handle{call.prepare(call.choice_for(data), data, memory)};
  });
}

template <class Handle>
status launch(Handle* made, cudaStream_t stream) {
  return guarded(
      [&] { detail::untyped_call::launch_checked(required(made, "launcher").launch, stream); });
}

}  // namespace tourney::c_calls
