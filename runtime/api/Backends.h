//===- Backends.h - The back ends that the runtime is built with ----------===//

#ifndef OFFLOAD_RUNTIME_API_BACKENDS_H
#define OFFLOAD_RUNTIME_API_BACKENDS_H

#include "core/Devices.h"
#include "cpu/HostDevice.h"
#include "cuda/Discovery.h"
#include "opencl/Discovery.h"

namespace offload::rt {

/// In the order that `auto` prefers them.
inline std::vector<Backend> driverBackends() {
  return {{"cuda", cu::discover}, {"opencl", cl::discover}};
}

inline void installBackends() {
  cl::announceServers();
  setBackends(driverBackends(), makeHostDevice);
}

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_API_BACKENDS_H
