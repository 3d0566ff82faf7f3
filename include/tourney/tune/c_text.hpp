#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/ranges.h>

#include <set>
#include <string>
#include <vector>

#include "tourney/ship/scalar_names.hpp"
#include "tourney/tune/callable.hpp"

namespace tourney::detail {

/// The shape and the tensors of one family's C functions. Prefixes keep names from being keywords.
struct c_parameters {
  explicit c_parameters(callable const& family) {
    id_pattern const& pattern = family.kind->pattern;
    std::set<std::string> used;
    for (std::size_t at = 0; at < pattern.dimensions(); ++at) {
      sizes.push_back(new_identifier("s_" + std::string(pattern.name(at)), used));
      declared.push_back((pattern.range(at).most == 1 ? "bool " : "int64_t ") + sizes.back());
    }
    for (std::size_t at = 0; at < family.tensors.size(); ++at) {
      auto const& tensor = family.tensors[at];
      auto const type = names_of(tensor.type);
      pointers.push_back(new_identifier("d_" + tensor.name, used));
      declared.push_back(fmt::format("{}{}* {}", type.in_c,
                                     tensor.use == role::input ? " const" : "", pointers.back()));
      std::vector<std::string> axes;
      for (auto const& [dimension, constant] : family.axes[at])
        axes.push_back(dimension  ? sizes[*dimension]
                       : constant ? std::to_string(*constant)
                                  : "as declared");
      notes += fmt::format("\n * {}: {}, {} [{}]", pointers.back(),
                           tensor.use == role::input    ? "read"
                           : tensor.use == role::output ? "written"
                                                        : "updated",
                           type.in_torch, fmt::join(axes, ", "));
    }
  }

  std::vector<std::string> sizes;
  std::vector<std::string> pointers;
  std::vector<std::string> declared;
  std::string notes;
};

struct c_files {
  std::string header;
  std::string source;
};

/// `c_header` and `cpp_header` are the names by which the source includes those.
inline c_files c_interface(std::vector<callable> const& families, std::string const& scope,
                           std::string const& c_header, std::string const& cpp_header) {
  std::string declarations;
  std::string definitions;
  for (auto const& family : families) {
    c_parameters const own(family);
    declarations += fmt::format("\n/* {}{} */\n", family.name, own.notes);
    auto const add = [&](char const* verb, std::string const& more, char const* passed) {
      auto const head = fmt::format("{0}_status {0}_{1}_{2}(\n    {3},\n    {4})", scope,
                                    family.name, verb, fmt::join(own.declared, ", "), more);
      declarations += head + ";\n";
      definitions += fmt::format(
          "\n{0} {{\n  return {1}_status(::tourney::c_calls::{2}<::{1}::{3}>(\n      {{{4}}}, "
          "{{{5}}}, {6}));\n}}\n",
          head, scope, verb, family.name, fmt::join(own.sizes, ", "), fmt::join(own.pointers, ", "),
          passed);
    };
    std::string const memory =
        "void* workspace, size_t workspace_bytes, struct CUstream_st* stream";
    add("workspace", "size_t* bytes", "bytes");
    add("run", memory, "{workspace, workspace_bytes, stream}");
    add("prepare", fmt::format("{}, {}_launcher** launcher", memory, scope),
        "{workspace, workspace_bytes, stream}, launcher");
  }
  return {export_notice("/*", " */") + fmt::format(R"(#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

/* Tensors are row-major, on the current GPU. For each family:
 *   _workspace  tells how many bytes of device memory, aligned to 256, the other two need.
 *   _run        puts one call on the stream. The workspace is in use until that has run.
 *   _prepare    does all but the launch. The tensors and the workspace must outlive the launcher. */

struct CUstream_st; /* A cudaStream_t points to this. */
typedef struct {0}_launcher {0}_launcher;

typedef enum {0}_status {{
  {0}_ok = 0,
  {0}_bad_argument = 1,
  {0}_small_workspace = 2,
  {0}_unsupported = 3, /* No exported config can run this shape, alignment or GPU. */
  {0}_cuda_failure = 4,
  {0}_failure = 5
}} {0}_status;

/* The cause of this thread's last failure. */
char const* {0}_last_error(void);

/* On one stream at a time. */
{0}_status {0}_launch({0}_launcher* launcher, struct CUstream_st* stream);
void {0}_release({0}_launcher* launcher);
{1}
#ifdef __cplusplus
}}
#endif
)",
                                                   scope, declarations),
          export_notice() + fmt::format(R"({1}
#include <tourney/ship/c_calls.cuh>

{2}
struct {0}_launcher {{
  ::tourney::launcher launch;
}};

char const* {0}_last_error(void) {{ return ::tourney::c_calls::last_error.c_str(); }}

{0}_status {0}_launch({0}_launcher* launcher, struct CUstream_st* stream) {{
  return {0}_status(::tourney::c_calls::launch(launcher, stream));
}}

void {0}_release({0}_launcher* launcher) {{ delete launcher; }}
{3})",
                                        scope, cpp_include(c_header), cpp_include(cpp_header),
                                        definitions)};
}

}  // namespace tourney::detail
