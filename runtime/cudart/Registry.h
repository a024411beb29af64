//===- Registry.h - The kernels and variables that a program has ----------===//
//
// Host code names a kernel or a device variable by an address of its own. Each
// .cu file's constructor tells the runtime which bundle that stands for.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_CUDART_REGISTRY_H
#define OFFLOAD_RUNTIME_CUDART_REGISTRY_H

#include "abi/CudaBundle.h"
#include "support/Diagnostics.h"

#include <string_view>
#include <vector>

namespace offload::rt::cudart {

namespace image = abi::cuda;

/// A bundle in the program's memory. It may be read until it is unregistered.
class Module {
public:
  Module(const image::Bundle &Bundle, uint64_t Key)
      : Bundle(Bundle), Key(Key) {}

  std::string_view text(image::Slice Bytes) const {
    return {reinterpret_cast<const char *>(&Bundle) + Bytes.Offset, Bytes.Size};
  }

  template <typename Item> struct Items {
    const Item *First, *Last;
    const Item *begin() const { return First; }
    const Item *end() const { return Last; }
  };
  template <typename Item> Items<Item> items(image::Slice Bytes) const {
    const char *First = text(Bytes).data();
    return {reinterpret_cast<const Item *>(First),
            reinterpret_cast<const Item *>(First + Bytes.Size)};
  }

  const image::Bundle &Bundle;
  const uint64_t Key; ///< No other module of the process has it.
};

/// Exactly one of the two is set. Symbols are never freed.
struct Symbol {
  const Module *Home;
  const image::Kernel *Kernel = nullptr;
  const image::Variable *Variable = nullptr;

  Place place() const {
    return {std::string(Home->text(Kernel->File)), Kernel->Line};
  }
};

/// Null if nothing is registered at \p Host.
const Symbol *findSymbol(const void *Host);

} // namespace offload::rt::cudart

#endif // OFFLOAD_RUNTIME_CUDART_REGISTRY_H
