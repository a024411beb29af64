//===- Pacing.h - A copy without units for each host loop -----------------===//
//
// Trying a unit of a few iterations costs more than running it. A loop around
// such units can switch to a copy without them; runtime/policy/Pacing.h has the
// rule.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_PACING_H
#define OFFLOAD_PASSES_CODEGEN_HOST_PACING_H

#include "CodeGen/Host/HostFunction.h"

namespace offload {

/// Lets the runtime replace iterations of a loop that holds units by those of a
/// copy with none; see abi::Pace. Reason is the tag that it is then reported
/// with, if it has one. Fallbacks counts the fallback versions around it. Inner
/// loops come first.
void paceLoop(HostFunction &H, llvm::Loop &L, llvm::DominatorTree &Dominators,
              llvm::LoopInfo &Loops, llvm::StringRef Reason,
              unsigned Fallbacks);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_PACING_H
