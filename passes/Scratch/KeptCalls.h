//===- KeptCalls.h - Inline an iteration's larger callees -----------------===//
//
// The host function keeps its calls of functions with many loops (see
// Region/Callees.h). Only the scratch copy of a loop takes their bodies in.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SCRATCH_KEPTCALLS_H
#define OFFLOAD_PASSES_SCRATCH_KEPTCALLS_H

#include "Region/Callees.h"
#include "Scratch/Scratch.h"

namespace offload {

/// For a copy that no transform has seen yet. Returns whether there were any.
llvm::Expected<bool> inlineKeptCalls(Scratch &U, Callees &Called);

} // namespace offload

#endif // OFFLOAD_PASSES_SCRATCH_KEPTCALLS_H
