//===- Backends.h - The back ends that the runtime is built with ----------===//
//
// A new back end implements Device and a discovery function in a folder under
// backends/, and adds one line here.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_API_BACKENDS_H
#define OFFLOAD_RUNTIME_API_BACKENDS_H

#include "api/SetupDriver.h"
#include "backends/cpu/HostDevice.h"
#include "backends/cuda/Discovery.h"
#include "backends/opencl/Discovery.h"
#include "device/Devices.h"
#include "support/Settings.h"

#include <algorithm>

namespace offload::rt {

/// In the order that `auto` prefers them.
inline std::vector<Backend> driverBackends() {
  return {{"cuda", cu::discover}, {"opencl", cl::discover}};
}

inline void installBackends() {
  const Settings &S = settings();
  if (!S.Servers.empty() ||
      std::any_of(S.Devices.begin(), S.Devices.end(),
                  [](const auto &Named) { return Named.Backend == "opencl"; }))
    offerSetupDriver();
  cl::announceServers();
  setBackends(driverBackends(), makeHostDevice);
}

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_API_BACKENDS_H
