//===- Discovery.h - Finding and opening NVIDIA's devices -----------------===//
//
// Loads the driver, and lists its devices with the reason why any is unusable.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BACKENDS_CUDA_DISCOVERY_H
#define OFFLOAD_RUNTIME_BACKENDS_CUDA_DISCOVERY_H

#include "device/Devices.h"

namespace offload::rt::cu {

Error discover(std::vector<ListedDevice> &Listed);

/// Does the slow part of discovering and opening a device, on any thread, so
/// that those find it done. Failures are left for them to report.
void warmUp(const Settings &With, unsigned Ordinal);

} // namespace offload::rt::cu

#endif // OFFLOAD_RUNTIME_BACKENDS_CUDA_DISCOVERY_H
