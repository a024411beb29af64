//===- Transforms.h - From a copied nest to one that can be modelled ------===//
//
// A transform rewrites the scratch copy, and never the user's function. It may
// speculate, as long as it leaves a placeholder that makes the guard or the
// kernel notice when it was wrong. Transforms.def lists them in order.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_TRANSFORMS_TRANSFORMS_H
#define OFFLOAD_PASSES_TRANSFORMS_TRANSFORMS_H

#include "Scratch/Addresses.h"
#include "Scratch/Scratch.h"

namespace offload {

/// Runs all transforms. Afterwards the nest computes with integers and
/// floating-point numbers only, each access is to `gep i8, base, offset`, and
/// Scratch::Carried explains every phi of the outermost loop.
llvm::Error prepareScratch(Scratch &U);

/// Each returns whether it may have changed the copy, or refuses the nest.
// NOLINTBEGIN(readability-redundant-declaration)
#define TRANSFORM(Stage, Name, Function)                                       \
  llvm::Expected<bool> Function(Scratch &U);
#include "Transforms/Transforms.def"
// NOLINTEND(readability-redundant-declaration)

/// Whether lowerLibraryCalls will replace the call.
bool isLoweredLibraryCall(const llvm::CallInst &Call);

/// One if the call is `++` of a tree iterator, minus one for `--`, else zero.
int treeIteratorStep(const llvm::CallInst &Call);

/// Whether checkLegality accepts the instruction's call or order, whatever its
/// types.
bool canRunOnDevice(llvm::Instruction &I);

/// Runs after each transform of the Settled stage, until nothing changes.
bool hoistInvariants(Scratch &U);

} // namespace offload

#endif // OFFLOAD_PASSES_TRANSFORMS_TRANSFORMS_H
