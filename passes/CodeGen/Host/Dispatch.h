//===- Dispatch.h - Put a unit in front of its loop -----------------------===//
//
// The original loop stays in the function, behind a call that tries the unit:
//
//   switch (unit(frame, &results, ...)) {
//   case RunDone:  the loop's last test, from the results
//   case RunInner: a copy whose inner loops are units
//   default:       the loop as written
//   }
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_DISPATCH_H
#define OFFLOAD_PASSES_CODEGEN_HOST_DISPATCH_H

#include "CodeGen/Host/Coherence.h"
#include "Scratch/Scratch.h"

namespace offload {

/// Calls the scratch function before the loop, and then goes on by its outcome:
/// to the loop as written, to its last iteration alone, or to Inner if there is
/// one. With HasScalars, a further copy of the loop serves OFFLOAD_VERIFY.
UnitSite dispatch(HostFunction &H, llvm::Loop &L, Scratch &U,
                  const std::optional<LoopCopy> &Inner, bool HasScalars);

/// Sets abi::UnitEndsRegion, once all units are in place.
void markLastUnits(HostFunction &H);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_DISPATCH_H
