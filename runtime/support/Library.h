//===- Library.h - Symbols of a library loaded at run time ----------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_LIBRARY_H
#define OFFLOAD_RUNTIME_SUPPORT_LIBRARY_H

#include "support/Error.h"

#include <dlfcn.h>

namespace offload::rt {

/// Never unloaded: drivers leave threads and exit handlers behind.
class Library {
public:
  explicit Library(const char *Name)
      : Name(Name), Handle(dlopen(Name, RTLD_NOW | RTLD_LOCAL)) {
    if (!Handle)
      Status = {Reason::NoDevice, dlerror()};
  }

  template <typename Function> void bind(const char *Symbol, Function *&Slot) {
    Slot =
        Handle ? reinterpret_cast<Function *>(dlsym(Handle, Symbol)) : nullptr;
    if (!Slot && !Status)
      Status = {Reason::NoDevice, Name + " is too old: it lacks " + Symbol};
  }

  /// The first thing that was missing, if any.
  Error status() const { return Status; }

private:
  std::string Name;
  void *Handle;
  Error Status;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_LIBRARY_H
