//===- Library.h - Symbols of a library loaded at run time ----------------===//
//
// Drivers are loaded as the program runs, so that it starts without them.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_LIBRARY_H
#define OFFLOAD_RUNTIME_SUPPORT_LIBRARY_H

#include "support/Error.h"

#include <algorithm>
#include <dlfcn.h>
#include <link.h>

namespace offload::rt {

inline bool isStaticProgram() {
  // The first object is the program.
  auto Visit = [](dl_phdr_info *Program, size_t, void *) {
    const auto *First = Program->dlpi_phdr;
    bool HasLoader = std::any_of(First, First + Program->dlpi_phnum,
                                 [](auto &H) { return H.p_type == PT_INTERP; });
    return HasLoader ? 1 : -1;
  };
  return dl_iterate_phdr(Visit, nullptr) < 0;
}

/// Whether the process defines \p Symbol. Leaves nothing for dlerror.
inline bool hasSymbol(const char *Symbol) {
  bool Found = dlsym(RTLD_DEFAULT, Symbol);
  dlerror();
  return Found;
}

/// Never unloaded: drivers leave threads and exit handlers behind.
class Library {
public:
  explicit Library(const char *Name) : Name(Name) {
    // The library would bring a second C library, and the two crash together.
    if (isStaticProgram())
      Status = {Reason::NoDevice, "a program that is linked with -static "
                                  "cannot load " +
                                      this->Name};
    else if (!(Handle = dlopen(Name, RTLD_NOW | RTLD_LOCAL)))
      Status = {Reason::NoDevice, dlerror()};
  }

  bool has(const char *Symbol) const { return Handle && dlsym(Handle, Symbol); }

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
  void *Handle = nullptr;
  Error Status;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_LIBRARY_H
