//===- Reductions.h - Which phis are true recurrences ---------------------===//
//
// What Distribution.cpp asks of Reductions.cpp, before that has run.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TRANSFORMS_REDUCTIONS_H
#define OFFLOAD_TRANSFORMS_REDUCTIONS_H

#include "Scratch/Scratch.h"

namespace offload {

/// The phis of the outermost loop that are neither induction variables nor any
/// kind of reduction. Pointers must have been lowered.
llvm::SmallVector<llvm::PHINode *> findTrueRecurrences(Scratch &U);

} // namespace offload

#endif
