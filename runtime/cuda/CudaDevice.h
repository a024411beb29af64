//===- CudaDevice.h - The CUDA back end -----------------------------------===//

#ifndef OFFLOAD_RUNTIME_CUDA_CUDADEVICE_H
#define OFFLOAD_RUNTIME_CUDA_CUDADEVICE_H

#include "core/Devices.h"

namespace offload::rt::cu {

Error discover(std::vector<Offer> &Offers);

} // namespace offload::rt::cu

#endif // OFFLOAD_RUNTIME_CUDA_CUDADEVICE_H
