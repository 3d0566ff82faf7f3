#pragma once

// Slow to compile: include it from .ipp files only.

#include <set>
#include <string>

#include "tourney/support/digest.hpp"
#include "tourney/t1/description.hpp"
#include "tourney/t1/space.hpp"

namespace tourney::detail::t1 {

/// Configs that differ only in knobs that the source never names share a variant.
inline void mark_compiled(parameters& all, description const& file) {
  for (auto& knob : all.knobs) knob.compiled = false;
  for (bool const of_reference : {false, file.judged_by == reference::kernel}) {
    included_files const files(file.source(of_reference));
    bool const by_grid = file.written_for == dialect::kernel_tuner && uses_grid_macros(files);
    for (auto& knob : all.knobs) knob.compiled |= by_grid || files.may_use(knob.name);
  }
}

/// Kernel Tuner leaves out the blocks that no GPU can launch, so its files need not.
inline void limit_threads(parameters& all) {
  std::string threads;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    std::string const name = block_parameter(all, axis);
    if (axis == 0) threads = name.empty() ? "256" : name;
    if (axis > 0 && !name.empty()) threads += " * " + name;
  }
  all.conditions.emplace_back(threads + " <= 1024", "the limit of a block", all.names);
}

/// Covers all that shapes a result and is neither the space nor the kernel's code.
inline std::string setup_digest(description const& file) {
  json setup = file.kernel.raw();
  for (char const* list : {"Arguments", "ReferenceArguments"}) {
    for (auto& entry : setup[list]) {
      // A data file counts by its contents, wherever it lies.
      if (entry.is_object() && entry.value("FillType", json()) == "BinaryRaw")
        entry.erase("DataSource");
    }
  }
  std::string text = to_text(setup);
  if (file.judged_by == reference::kernel) {
    included_files const files(file.source(true));
    for (auto const& path : files.paths()) text += sha256(read_file(path));
  }
  return short_digest(text);
}

/// `data` is the note on its data files.
inline workload workload_of(description const& file, std::string const& data) {
  workload subject;
  subject.id = file.path.stem();
  std::replace_if(subject.id.begin(), subject.id.end(), std::not_fn(is_in_name), '_');
  subject.family = subject.id;
  auto const source = file.source();
  subject.summary = "The CUDA kernel " + source.kernel;
  subject.source = read_file(source.path);
  std::set<std::string> types;
  for (auto const& one : file.arguments) {
    if (!one.is_scalar) types.insert(one.type.name());
  }
  subject.types = fmt::format("{}", fmt::join(types, ", "));
  subject.checks = fmt::format("{}; with the set-up {}{}", file.checks, setup_digest(file), data);

  parameters all = file.all;
  mark_compiled(all, file);
  if (file.written_for == dialect::kernel_tuner) limit_threads(all);
  for (auto const& rule : all.conditions) subject.rules.push_back(rule.text());
  subject.space = space_of(all, census(all));
  if (subject.space.empty()) file.top.refuse("has no config that meets all its conditions");
  return subject;
}

}  // namespace tourney::detail::t1
