//===- Fusion.h - Neighbouring loops as one unit --------------------------===//
//
// A unit is made from a loop. To make one from several loops and the code
// between them, a copy of all that is put in a loop with a single iteration:
//
//   for (once) { for (i) v[i] += f[i]; for (i) x[i] += v[i]; }
//
// The mapping then fuses what it can. The original code stays, as the fallback.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_FUSION_H
#define OFFLOAD_PASSES_CODEGEN_HOST_FUSION_H

#include "CodeGen/Host/Loops.h"

namespace offload {

/// Runs of loops, each directly after the last, that have the same trip counts
/// and leave no scalar behind. Each run lists its headers.
llvm::SmallVector<llvm::SmallVector<llvm::BasicBlock *>, 0>
findFusable(llvm::ArrayRef<llvm::Loop *> Siblings, llvm::ScalarEvolution &SE);

/// The copy of such a run. Until keep is called, a branch leads both to it and
/// to the original code.
class Enclosure {
public:
  Enclosure(llvm::Loop &First, llvm::Loop &Last);

  llvm::BasicBlock *header() const { return Header; }
  /// The way into the original code.
  LoopCopy original() const { return {Original, nullptr, {}}; }

  /// Leaves only the way into the copy.
  void keep();
  void discard();

private:
  llvm::BasicBlock *Fork, *Original, *Header;
};

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_FUSION_H
