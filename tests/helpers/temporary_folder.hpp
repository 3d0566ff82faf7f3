#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "tourney/support/descriptor.hpp"

namespace testing {

/// A fresh folder that is removed with its contents.
class temporary_folder {
 public:
  temporary_folder() {
    std::string name = std::filesystem::temp_directory_path() / "tourney-test-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) tourney::detail::throw_errno("cannot make " + name);
    path_ = name;
  }
  temporary_folder(temporary_folder const&) = delete;
  temporary_folder& operator=(temporary_folder const&) = delete;
  ~temporary_folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::filesystem::path const& path() const { return path_; }
  std::filesystem::path operator/(std::filesystem::path const& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace testing
