// Keeps the runtime's code in memory.
#pragma once

#include <dlfcn.h>

namespace opencudart {

// For whoever leaves a thread or a handler behind: a plugin that has us linked in statically must then stay
// mapped after dlclose. It needs the dynamic loader, so hold no lock.
inline void stay_loaded() {
  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(&stay_loaded), &self) != 0)
    dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

}  // namespace opencudart
