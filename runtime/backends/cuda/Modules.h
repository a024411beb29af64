//===- Modules.h - Loading PTX, and finding its kernels -------------------===//
//
// Hands PTX to the driver, and finds the kernels in the result.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BACKENDS_CUDA_MODULES_H
#define OFFLOAD_RUNTIME_BACKENDS_CUDA_MODULES_H

#include "backends/cuda/Driver.h"
#include "device/Device.h"

namespace offload::rt::cu {

/// Modules stay loaded for good. Every call needs the context to be current.
class Modules {
public:
  Modules(const Driver &Cu, std::string DeviceName)
      : Cu(Cu), DeviceName(std::move(DeviceName)) {}

  Error load(const char *Ptx, Handle &Module);
  Error find(Handle Module, const char *Name, Function &Result);

  /// The twin of \p Kernel that reads its arguments from memory, if it can have
  /// one. The first call for a module compiles that again.
  std::optional<Function> indirectTwinOf(Handle Kernel);

private:
  struct Source {
    std::string Ptx;
    std::optional<Handle> Twin; ///< Null if it could not be built.
  };

  Error compile(const char *Ptx, Handle &Module);
  Error lookUp(Handle Module, const char *Name, Function &Result);

  const Driver &Cu;
  std::string DeviceName;
  std::mutex Mutex;
  std::map<Handle, Source> Sources;                       ///< By module.
  std::map<Handle, std::pair<Handle, std::string>> Homes; ///< By kernel.
};

} // namespace offload::rt::cu

#endif // OFFLOAD_RUNTIME_BACKENDS_CUDA_MODULES_H
