//===- Discovery.h - Listing OpenCL devices -------------------------------===//

#ifndef OFFLOAD_RUNTIME_OPENCL_DISCOVERY_H
#define OFFLOAD_RUNTIME_OPENCL_DISCOVERY_H

#include "core/Devices.h"

namespace offload::rt::cl {

/// Every device of every platform, remote ones included.
Error discover(std::vector<Offer> &Offers);

} // namespace offload::rt::cl

#endif // OFFLOAD_RUNTIME_OPENCL_DISCOVERY_H
