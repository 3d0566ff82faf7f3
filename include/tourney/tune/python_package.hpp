#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <cctype>
#include <map>
#include <string>
#include <vector>

#include "tourney/compile/source_copy.hpp"
#include "tourney/support/digest.hpp"
#include "tourney/tune/header_text.hpp"
#include "tourney/tune/torch_text.hpp"

namespace tourney::detail {

/// A folder that pip installs. It holds a copy of the kernels as they were checked, and needs
/// nothing else of the project or of tourney.
class python_package {
 public:
  /// Refuses at once a folder that cannot be one.
  explicit python_package(fs::path const& folder)
      : folder_(plain_path(folder)), name_(folder_.filename()) {
    std::replace(name_.begin(), name_.end(), '-', '_');
    if (name_ != cpp_identifier(name_) || name_.front() == '_' || name_.back() == '_' ||
        name_ == "sources" || name_ == "torch") {
      throw error(
          fmt::format("--python names the package after its folder, and \"{}\" cannot be its name; "
                      "use letters and digits, as in my_kernels",
                      name_));
    }
    auto const mark = folder_ / "pyproject.toml";
    if (fs::exists(folder_) && !(fs::is_directory(folder_) && fs::is_empty(folder_)) &&
        !(fs::is_regular_file(mark) && is_exported(read_file(mark)))) {
      throw error(folder.string() +
                  " exists and is not a package that export wrote; move it, or write elsewhere");
    }
  }

  /// Gathers the files, and returns how each operator is called.
  std::vector<std::string> gather(std::vector<callable> const& families,
                                  std::string const& recorded, std::string const& scope,
                                  std::string const& tables) {
    std::vector<operator_text> const operators(families.begin(), families.end());
    build_recipe const recipe(recorded);
    auto const includes = [&](auto const& path_to) {
      std::string text;
      for (auto const& family : families) {
        char const* const header = family.kind->about.header;
        text += macros_for(header, recorded) + cpp_include(path_to(recipe.moved(header)));
      }
      return text;
    };
    source_copy const copy(recipe,
                           "#define TOURNEY_OPERATORS 0\n"
                           "#include <tourney/ship/torch_library.cuh>\n"
                           "#include <tourney/dispatch.cuh>\n" +
                               includes(plain_path));
    for (auto const& path : copy.paths) {
      files_["sources/copied" / copy.place_of(path)] = read_file(path);
      if (path.string().ends_with("/tourney/ship/torch_library.cuh"))
        add_python(path.parent_path() / "python");
    }
    if (!files_.contains("sources/backend.py"))
      throw error(
          "tourney's headers are among the system's, so they cannot be copied; install it "
          "elsewhere");
    auto const in_copy = [&](fs::path const& header) { return "copied" / copy.place_of(header); };
    files_[std::string("sources/") + package_header] = cpp_header(includes(in_copy), scope, tables);
    files_["sources/operators.cu"] = torch_source(operators, scope);

    json described = json::array();
    std::vector<std::string> usages;
    for (auto const& one : operators) {
      described.push_back(one.description());
      usages.push_back(name_ + '.' + one.usage());
    }
    files_[fs::path(name_) / "operators.json"] =
        to_text({{"name", name_}, {"operators", described}}, 1);
    std::string digests;
    for (auto const& [path, bytes] : files_) digests += sha256(bytes);
    files_["sources/build.json"] = to_text({{"name", name_},
                                            {"version", "1+t" + short_digest(digests)},
                                            {"compiler", copy.compiler},
                                            {"flags", copy.flags_for("sources/copied")}},
                                           1);
    return usages;
  }

  void write() const {
    // First, so that the folder is known as ours however far this gets.
    publish(folder_ / "pyproject.toml", export_notice("#") + R"([build-system]
requires = []
build-backend = "backend"
backend-path = ["sources"]
)");
    fs::remove_all(folder_ / "sources/copied");  // A header left over could hide the right one.
    for (auto const& [path, bytes] : files_) publish(folder_ / path, bytes, durability::cached);
  }

 private:
  void add_python(fs::path const& from) {
    files_["sources/backend.py"] = read_file(from / "backend.py");
    for (char const* const file : {"__init__.py", "_operators.py"})
      files_[fs::path(name_) / file] = read_file(from / file);
  }

  fs::path folder_;
  std::string name_;
  std::map<fs::path, std::string> files_;
};

}  // namespace tourney::detail
