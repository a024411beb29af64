//===- Coherence.h - Keep the host's view of memory current ---------------===//

#ifndef OFFLOAD_PASSES_HOST_COHERENCE_H
#define OFFLOAD_PASSES_HOST_COHERENCE_H

#include "Host/Loops.h"
#include "Host/Runtime.h"
#include "Support/Session.h"

namespace offload {

/// What the stages that rewrite one function share.
struct HostFunction {
  HostFunction(llvm::Function &F, Session &S, Runtime &RT);

  /// Emits Then, to be run only while something is on a device.
  void ifResident(llvm::Instruction *Before,
                  llvm::function_ref<void(llvm::IRBuilder<> &)> Then);
  void flush(llvm::Instruction *Before);

  llvm::Function &F;
  Session &S;
  Runtime &RT;
  llvm::AllocaInst *Frame;
  /// Blocks that need no coherence calls: a unit's serial loops, and what runs
  /// only when nothing is on a device.
  BlockSet Current;
  llvm::SmallPtrSet<llvm::Function *, 8> UnitEntries;
  llvm::SmallPtrSet<const llvm::Value *, 8> Own; ///< Stack slots that we added.
};

/// Makes the remaining code of the regions ask for the memory that it touches,
/// and turns the markers into runtime calls.
void insertCoherence(HostFunction &H);

/// Sends offload_map and its kin to the runtime, in the whole module.
void redirectControls(Runtime &RT);

} // namespace offload

#endif // OFFLOAD_PASSES_HOST_COHERENCE_H
