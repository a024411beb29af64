//===- Relocatable.h - Device code that waits for the link ----------------===//
//
// With -rdc, each object keeps its device code as bitcode in one section. The
// linker joins those, so offload-nvcc links once to learn which objects are in
// the program, makes a bundle of their bitcode, and links again with that.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CUDA_RELOCATABLE_H
#define OFFLOAD_PASSES_CUDA_RELOCATABLE_H

namespace offload::cuda {

/// Holds for each file a size of eight bytes, that much bitcode, and padding to
/// a multiple of eight.
constexpr const char *BitcodeSection = "offload_cuda_bitcode";

} // namespace offload::cuda

#endif // OFFLOAD_PASSES_CUDA_RELOCATABLE_H
