#pragma once

// Slow to compile: include it from .ipp files only.

#include <string>
#include <utility>
#include <vector>

#include "tourney/t1/macros.hpp"
#include "tourney/t1/validation.hpp"

namespace tourney::detail::t1 {

/// Where the true result comes from.
enum class reference { none, stored, kernel, agreement };

/// All that a T1 file says of its kernel. Making it reads neither the source nor, if each has its
/// Size, the data.
class description {
 public:
  description(json text, fs::path const& file)
      : document(std::move(text)),
        path(fs::absolute(file).lexically_normal()),
        top(document, file),
        kernel(cuda_kernel_in(top)),
        all(top["ConfigurationSpace"]),
        written_for(chosen_dialect()),
        launch(written_for == dialect::ktt ? launch_rules::by_global_size(kernel, all)
                                           : launch_rules::by_problem_size(kernel, all, true)),
        judged_by(chosen_reference()) {
    argument_reader reader(kernel, all, written_for, path.parent_path(),
                           judged_by == reference::stored);
    arguments = reader.arguments();
    checks = adopt_checks(reader);
    data_files = reader.files();
  }
  description(description const&) = delete;
  description& operator=(description const&) = delete;

  /// That of the kernel, or of its ReferenceKernel.
  [[nodiscard]] kernel_source source(bool of_reference = false) const {
    field const own = of_reference ? kernel["ReferenceKernel"] : kernel;
    kernel_source made{find_source(own["KernelFile"] ? own["KernelFile"] : kernel["KernelFile"]),
                       own["KernelName"].text(),
                       {},
                       path.parent_path()};
    std::vector<std::string> types;
    for (auto const& type : own["KernelTypeNames"].items()) types.push_back(type.text());
    if (!types.empty()) made.kernel += fmt::format("<{}>", fmt::join(types, ", "));
    for (auto const& option : kernel["CompilerOptions"].items())
      made.options.push_back(option.text());
    if (written_for == dialect::kernel_tuner)
      made.prelude = kernel_tuner_prelude{all, launch, uses_grid_macros(included_files(made))};
    return made;
  }

  /// The ReferenceKernel's own sizes, or else those of the kernel without its tiles.
  [[nodiscard]] launch_rules reference_launch() const {
    field const own = kernel["ReferenceKernel"];
    if (own["GlobalSize"] || own["LocalSize"]) return launch_rules::by_global_size(own, all);
    return written_for == dialect::ktt ? launch : launch_rules::by_problem_size(kernel, all, false);
  }

  json const document;
  fs::path path;
  field top;
  field kernel;
  parameters all;
  dialect written_for;
  launch_rules launch;
  reference judged_by;
  std::vector<argument> arguments;
  std::vector<std::string> data_files;
  std::string checks;  ///< In words.

 private:
  static field cuda_kernel_in(field const& top) {
    field const language = top["KernelSpecification"]["Language"];
    if (lower_case(language.text()) != "cuda")
      language.refuse(fmt::format("is {:.40}, and tourney runs only CUDA", language.text()));
    return top["KernelSpecification"];
  }

  [[nodiscard]] dialect chosen_dialect() const {
    if (!kernel["WrittenFor"]) return dialect_of(kernel, all);
    return kernel["WrittenFor"].choice({"KernelTuner", "KTT"}) == "KTT" ? dialect::ktt
                                                                        : dialect::kernel_tuner;
  }

  [[nodiscard]] reference chosen_reference() const {
    if (kernel["Unchecked"] && kernel["Unchecked"].number().truth()) return reference::none;
    bool const stored = !kernel["ReferenceArguments"].items().empty();
    if (stored && kernel["ReferenceKernel"])
      kernel.refuse("has both ReferenceArguments and a ReferenceKernel; keep one");
    if (stored) return reference::stored;
    return kernel["ReferenceKernel"] ? reference::kernel : reference::agreement;
  }

  std::string adopt_checks(argument_reader& reader) {
    if (judged_by == reference::none) return "UNCHECKED: no result is compared with anything";
    if (judged_by == reference::stored)
      return adopt_references(kernel["ReferenceArguments"].items(), reader, arguments);
    compare_outputs(kernel["Arguments"].items(), threshold_in(kernel), arguments);
    if (judged_by == reference::kernel)
      return "checked against the kernel " + kernel["ReferenceKernel"]["KernelName"].text();
    return "checked against the result on which several configs agree, since there is no reference";
  }

  /// Beside the file, or where else Kernel Tuner looks.
  [[nodiscard]] std::string find_source(field const& name) const {
    for (auto const& folder :
         {path.parent_path(), fs::current_path(), path.parent_path().parent_path()}) {
      if (std::error_code absent; fs::is_regular_file(folder / name.text(), absent))
        return (folder / name.text()).lexically_normal();
    }
    name.refuse("is " + name.text() +
                ", which is not beside it, above it or in the working folder");
  }
};

}  // namespace tourney::detail::t1
