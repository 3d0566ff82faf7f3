#pragma once

#include <dlfcn.h>
#include <sys/mman.h>

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "tourney/measure/device.hpp"
#include "tourney/support/descriptor.hpp"

namespace tourney::detail {

/// A file that holds these bytes in memory, and that this process's children can read by `path`.
class memory_file {
 public:
  explicit memory_file(std::string_view bytes) : file_(::memfd_create("tourney", MFD_CLOEXEC)) {
    while (!bytes.empty()) {
      auto const written = ::write(file_.get(), bytes.data(), bytes.size());
      if (written < 0) throw_errno("cannot hold a variant in memory");
      bytes.remove_prefix(static_cast<std::size_t>(written));
    }
  }

  [[nodiscard]] std::string path() const {
    return "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(file_.get());
  }

 private:
  descriptor file_;
};

/// The modules that nvcc compiled on demand. They load from memory, since a cache may lie where
/// nothing may be run, and may drop an entry at any time.
class shared_objects {
 public:
  void install(std::string const& module, std::string const& code) {
    memory_file file(code);
    void* const handle = ::dlopen(file.path().c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr) throw error(std::string("cannot load the variant: ") + ::dlerror());
    // The loader knows a module by its path, which must therefore never be used again.
    modules_.emplace(module, std::pair(handle, std::move(file)));
  }

  [[nodiscard]] void const* find(variant_address const& variant) const {
    if (variant.module.empty()) return nullptr;
    void const* const entry = ::dlsym(modules_.at(variant.module).first, variant.entry.c_str());
    if (entry == nullptr) throw error("the variant's module lacks " + variant.entry);
    return entry;
  }

 private:
  std::map<std::string, std::pair<void*, memory_file>> modules_;
};

}  // namespace tourney::detail
