//===- Console.h - The output of printf in SPIR-V kernels -----------------===//
//
// A kernel only stores the address of a format and its arguments. The host
// formats them, so the output reaches the program's own streams even if the
// device is on another machine.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_CUDART_CONSOLE_H
#define OFFLOAD_RUNTIME_CUDART_CONSOLE_H

#include "support/FunctionRef.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace offload::rt::cudart {

/// Prints a run of abi::cuda::Message. \p ReadString fetches a C string from
/// the device.
void printMessages(std::string_view Messages,
                   FunctionRef<std::string(uint64_t Address)> ReadString);

} // namespace offload::rt::cudart

#endif // OFFLOAD_RUNTIME_CUDART_CONSOLE_H
