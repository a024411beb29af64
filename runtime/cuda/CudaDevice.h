//===- CudaDevice.h - The CUDA back end -----------------------------------===//

#ifndef OFFLOAD_RUNTIME_CUDA_CUDADEVICE_H
#define OFFLOAD_RUNTIME_CUDA_CUDADEVICE_H

#include "core/Device.h"
#include "cuda/Driver.h"

namespace offload::rt::cu {

Error open(const Driver &Cu, int Id, const DeviceInfo &Info,
           std::unique_ptr<Device> &Out);

} // namespace offload::rt::cu

#endif // OFFLOAD_RUNTIME_CUDA_CUDADEVICE_H
