#pragma once

#include <dlfcn.h>

#include <string>
#include <tourney/support/error.hpp>

namespace peers {

/// A vendor library, loaded at run time so that no study links to it. It is never unloaded.
class library {
 public:
  explicit library(std::string const& file) : handle_(dlopen(file.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) {
      throw tourney::error(std::string(dlerror()) + "; add its folder to LD_LIBRARY_PATH");
    }
  }

  /// As in `find<decltype(cublasCreate_v2)>("cublasCreate_v2")`.
  template <class Function>
  Function* find(char const* name) const {
    void* const symbol = dlsym(handle_, name);
    if (symbol == nullptr) throw tourney::error(dlerror());
    return reinterpret_cast<Function*>(symbol);
  }

 private:
  void* handle_;
};

}  // namespace peers
