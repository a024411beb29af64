//===- Version.h - Rules that every record of the ABI follows -------------===//
//
// Objects compiled against a released version keep working with later runtimes.
// A record only grows at its end, a new field means "as before" when it is
// zero, and entry points are never removed. A unit states the sizes of its
// records (see RecordSizes), and the runtime pads the shorter ones with zeros.
//
// Every field is eight bytes wide, so the plugin emits and addresses a record
// as an array of words. All addresses are the host's, in kernels too: a kernel
// reaches host address A of an array at Buffer + (A - Origin).
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_ABI_VERSION_H
#define OFFLOAD_RUNTIME_ABI_VERSION_H

#include <cstdint>

namespace offload::abi {

using Word = uint64_t;

constexpr Word AbiVersion = 2;

} // namespace offload::abi

#endif // OFFLOAD_RUNTIME_ABI_VERSION_H
