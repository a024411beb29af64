//===- CudaDevice.h - The CUDA back end -----------------------------------===//
//
// A Device on CUDA's driver API, in the primary context and on streams of its
// own.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BACKENDS_CUDA_CUDADEVICE_H
#define OFFLOAD_RUNTIME_BACKENDS_CUDA_CUDADEVICE_H

#include "backends/cuda/Driver.h"
#include "device/Device.h"

namespace offload::rt::cu {

Error open(const Driver &Cu, int Id, const DeviceInfo &Info,
           std::unique_ptr<Device> &Out);

} // namespace offload::rt::cu

#endif // OFFLOAD_RUNTIME_BACKENDS_CUDA_CUDADEVICE_H
