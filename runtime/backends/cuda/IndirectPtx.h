//===- IndirectPtx.h - Kernels that read arguments from memory ------------===//
//
// A graph fixes the arguments of its launches. It can still serve a loop whose
// arguments change, if what it fixes is only where to find them.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BACKENDS_CUDA_INDIRECTPTX_H
#define OFFLOAD_RUNTIME_BACKENDS_CUDA_INDIRECTPTX_H

#include <optional>
#include <string>
#include <string_view>

namespace offload::rt::cu {

/// Gives every entry of \p Ptx a single parameter: the address of an array that
/// holds the words which it used to be passed.
///
///   ld.param.u64 %rd1, [k_param_2];  ->  ld.global.nc.u64 %rd1, [%table+16];
///
/// Fails if a parameter is not one word, or is used other than by a load.
std::optional<std::string> withIndirectArguments(std::string_view Ptx);

} // namespace offload::rt::cu

#endif // OFFLOAD_RUNTIME_BACKENDS_CUDA_INDIRECTPTX_H
