//===- NamedCalls.h - Library functions that must not be inlined ----------===//
//
// Some functions of libstdc++ have bodies in its headers, but their names say
// more than those do. Transforms know `stream << c` and the counting of shared
// pointers only as calls.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_NAMEDCALLS_H
#define OFFLOAD_PASSES_REGION_NAMEDCALLS_H

#include "llvm/IR/InstrTypes.h"

namespace offload {

/// What the call adds to the count of a std::shared_ptr: 1, -1, or 0 for any
/// other call.
int referenceCountStep(const llvm::CallBase &Call);

bool isKnownOnlyAsCall(const llvm::CallBase &Call);

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_NAMEDCALLS_H
