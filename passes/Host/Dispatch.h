//===- Dispatch.h - Put a unit in front of its loop -----------------------===//

#ifndef OFFLOAD_PASSES_HOST_DISPATCH_H
#define OFFLOAD_PASSES_HOST_DISPATCH_H

#include "Analysis/Scratch.h"
#include "Host/Coherence.h"

namespace offload {

/// Calls the scratch function before the loop, and then goes on by its outcome:
/// to the loop as written, to its last iteration alone, or to Inner if there is
/// one.
void dispatch(HostFunction &H, llvm::Loop &L, Scratch &U,
              const std::optional<LoopCopy> &Inner);

} // namespace offload

#endif // OFFLOAD_PASSES_HOST_DISPATCH_H
