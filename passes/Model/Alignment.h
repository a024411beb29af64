//===- Alignment.h - What is proved about an address ----------------------===//
//
// A device faults on a misaligned access that x86 would allow, so kernels use a
// proven alignment in place of the one that the IR promises.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MODEL_ALIGNMENT_H
#define OFFLOAD_PASSES_MODEL_ALIGNMENT_H

#include "Scratch/Scratch.h"

namespace offload {

/// The alignment that a lowered access has whenever its base is aligned. It is
/// no more than the source promises, and no more than a device can use.
llvm::Align provenAlignment(llvm::Instruction &Access, Scratch &U);

} // namespace offload

#endif // OFFLOAD_PASSES_MODEL_ALIGNMENT_H
