//===- Attributes.h - An OpenCL device, described as a GPU ----------------===//
//
// Limits are the device's, but no higher than an NVIDIA GPU's, so that a
// program that works here also works there.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_CUDART_ATTRIBUTES_H
#define OFFLOAD_RUNTIME_CUDART_ATTRIBUTES_H

#include "cudart/include/driver_types.h"
#include "device/Device.h"

namespace offload::rt::cudart {

/// Zero for a feature that the device lacks.
uint64_t attributeOf(const DeviceInfo &Info, cudaDeviceAttr Which);

} // namespace offload::rt::cudart

#endif // OFFLOAD_RUNTIME_CUDART_ATTRIBUTES_H
