#pragma once

// Slow to compile: include it from .ipp files only.

#include <string>

#include "tourney/t1/document.hpp"
#include "tourney/t1/study.hpp"

namespace tourney::detail::t1 {

/// The entry of Arguments with this Name, or of one without a name, "argument_" and its position.
inline json& argument_named(json& kernel, std::string const& name, char const* flag) {
  std::vector<std::string> names;
  for (auto const& entry : field(kernel, flag)["Arguments"].items()) {
    names.push_back(entry["Name"].text_or(fmt::format("argument_{}", names.size())));
    if (names.back() == name) return kernel["Arguments"][names.size() - 1];
  }
  throw error(
      fmt::format("{}: there is no argument {}; there are {}", flag, name, fmt::join(names, ", ")));
}

/// The file, with what the flags say written into it.
inline json read_with_flags(fs::path const& path, file_options const& given) {
  json document = read_document(path, given.settings);
  field const top(document, path);
  if (!top["KernelSpecification"].raw().is_object())
    top["KernelSpecification"].refuse("must be an object");
  json& kernel = document["KernelSpecification"];
  if (!given.expected.empty() || !given.reference_kernel.empty()) {
    kernel.erase("ReferenceArguments");
    kernel.erase("ReferenceKernel");
  }
  for (auto const& pair : given.inputs) {
    auto const [name, file] = sides_of(pair, "--input");
    argument_named(kernel, name, "--input")
        .update({{"FillType", "BinaryRaw"}, {"DataSource", fs::absolute(file)}});
  }
  for (auto const& pair : given.expected) {
    auto const [name, file] = sides_of(pair, "--expect");
    argument_named(kernel, name, "--expect");
    kernel["ReferenceArguments"].push_back({{"TargetName", name},
                                            {"FillType", "BinaryRaw"},
                                            {"DataSource", fs::absolute(file)},
                                            {"ValidationMethod", "Scaled"}});
  }
  if (!given.reference_kernel.empty())
    kernel["ReferenceKernel"]["KernelName"] = given.reference_kernel;
  if (given.tolerance) {
    kernel["ValidationThreshold"] = *given.tolerance;
    for (std::size_t at = 0; at < field(kernel, path)["ReferenceArguments"].items().size(); ++at) {
      if (json& entry = kernel["ReferenceArguments"][at]; entry.is_object())
        entry["ValidationThreshold"] = *given.tolerance;
    }
  }
  if (!given.written_for.empty()) kernel["WrittenFor"] = given.written_for;
  kernel["Unchecked"] = given.unchecked;  // No file can say so itself.
  return document;
}

}  // namespace tourney::detail::t1
