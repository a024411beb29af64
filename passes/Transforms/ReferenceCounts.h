//===- ReferenceCounts.h - Leave out the counting of shared pointers ------===//
//
// A copy of a std::shared_ptr that dies in the iteration that made it changes
// the count and changes it back:
//
//   for (i = 0; i < n; ++i) { auto m = hit[i].material; out[i] = m->shade(); }
//
// Kernels skip both updates. That is right if the iteration releases no more
// than it has taken, holds nothing at its end, and moves no pointer into or out
// of memory that outlives it. The first two are checked in the kernel, and
// checkKeepsNoPointer tests the last.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_TRANSFORMS_REFERENCECOUNTS_H
#define OFFLOAD_PASSES_TRANSFORMS_REFERENCECOUNTS_H

#include "Scratch/Scratch.h"

namespace offload {

/// For a nest whose accesses each have one base.
llvm::Error checkKeepsNoPointer(Scratch &U);

} // namespace offload

#endif // OFFLOAD_PASSES_TRANSFORMS_REFERENCECOUNTS_H
