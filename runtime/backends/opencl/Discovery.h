//===- Discovery.h - Listing OpenCL devices -------------------------------===//
//
// Loads the OpenCL library, and lists the devices of all its platforms with the
// reason why any is unusable.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BACKENDS_OPENCL_DISCOVERY_H
#define OFFLOAD_RUNTIME_BACKENDS_OPENCL_DISCOVERY_H

#include "device/Devices.h"

namespace offload::rt::cl {

/// Tells PoCL of OFFLOAD_REMOTE's servers. That goes through the environment,
/// so it must not wait for a driver start on another thread.
void announceServers();

/// Every device of every platform. Remote ones come first, in the order given.
Error discover(std::vector<ListedDevice> &Listed);

} // namespace offload::rt::cl

#endif // OFFLOAD_RUNTIME_BACKENDS_OPENCL_DISCOVERY_H
