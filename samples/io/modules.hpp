#pragma once

#include <dlfcn.h>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"

namespace cascade {

/// A function of libtrain-cascade-MODULE.so, which lies beside this library and is loaded on demand.
template <class Function>
Function* functionOfModule(std::string_view module, const char* name) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&isThere), &library);
  const auto path = std::filesystem::path(library.dli_fname)
                        .replace_filename(fmt::format("libtrain-cascade-{}.so", module));
  void* loaded = dlopen(path.c_str(), RTLD_LAZY);
  void* function = loaded == nullptr ? nullptr : dlsym(loaded, name);
  if (function == nullptr) throw Error("cannot load the {} module: {}", module, dlerror());
  return reinterpret_cast<Function*>(function);
}

}  // namespace cascade
