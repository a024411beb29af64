//===- PoclCuda.h - SPIR-V for PoCL's CUDA driver -------------------------===//
//
// That driver turns an atomic instruction into a call with a generic pointer,
// whose address space means constant memory to NVPTX, and then crashes. It has
// no fence at all. But a module may import the atomic functions of the driver's
// library, and NVPTX's own fence, and those work.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BACKENDS_OPENCL_POCLCUDA_H
#define OFFLOAD_RUNTIME_BACKENDS_OPENCL_POCLCUDA_H

#include <string>
#include <string_view>

namespace offload::rt::cl {

/// The same module, with calls of imported functions for those instructions.
std::string adaptToPoclCuda(std::string_view Spirv);

} // namespace offload::rt::cl

#endif // OFFLOAD_RUNTIME_BACKENDS_OPENCL_POCLCUDA_H
