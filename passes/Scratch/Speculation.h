//===- Speculation.h - Run code that the serial loop might not ------------===//

#ifndef OFFLOAD_PASSES_SCRATCH_SPECULATION_H
#define OFFLOAD_PASSES_SCRATCH_SPECULATION_H

#include "llvm/IR/Instruction.h"

namespace offload {

/// For a division that the serial code may never reach: keeps it from trapping.
void makeDivisionSafe(llvm::Instruction &Division);

} // namespace offload

#endif // OFFLOAD_PASSES_SCRATCH_SPECULATION_H
