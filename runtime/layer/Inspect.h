//===- Inspect.h - Whether a kernel may be tuned --------------------------===//
//
// Asks whether a program's kernel depends on the size of its work-groups.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAYER_INSPECT_H
#define OFFLOAD_RUNTIME_LAYER_INSPECT_H

#include "layer/Driver.h"

#include <array>
#include <cstdint>

namespace offload::layer {

struct KernelFacts {
  std::string Name, Device;
  /// Why the kernel is left alone; empty if it may be tuned.
  std::string Obstacle;
  uint64_t Hash = 0;
  size_t MaxGroup = 0;
  std::array<size_t, 3> MaxExtents = {};
};

KernelFacts inspect(cl_kernel Kernel, cl_device_id Device);

} // namespace offload::layer

#endif // OFFLOAD_RUNTIME_LAYER_INSPECT_H
