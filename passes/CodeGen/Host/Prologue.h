//===- Prologue.h - What the host computes before a unit ------------------===//
//
// The host runs what was hoisted out of a nest, though the serial code might
// not have. So its loads must neither fault nor see stale memory.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_PROLOGUE_H
#define OFFLOAD_PASSES_CODEGEN_HOST_PROLOGUE_H

#include "CodeGen/Host/Runtime.h"
#include "Scratch/Placeholders.h"
#include "Scratch/Scratch.h"

namespace offload {

/// Turns the scratch function's prologue into host code. It computes things
/// that the serial code might not have, so it must neither fault nor trap, and
/// a small unit should not pay for more of it than its estimate of work needs.
class Prologue {
public:
  /// The nest must still be there.
  Prologue(Scratch &U, Runtime &RT, const llvm::Function &Caller);

  /// Whether it has floating-point arithmetic, which traps if the program asks.
  bool computesWithFloats() const { return HasFloats; }

  /// Whether some hoisted access that a pointer leads to could not be read.
  llvm::Value *hasUnreadable(llvm::IRBuilder<> &B) const;

  /// Reads current memory, and gives zero if it is unreadable.
  llvm::Value *peek(llvm::IRBuilder<> &B, llvm::Value *Address, llvm::Type *T,
                    const llvm::DebugLoc &Where);

  /// Removes the placeholders, moves to the start of Late whatever the code
  /// before that block does not use, and makes the loads safe.
  void lower(llvm::BasicBlock *Late);

private:
  llvm::Value *testFirstIteration();
  void findWitnesses();
  void sink(llvm::BasicBlock *Late);
  llvm::Value *isSafe(llvm::LoadInst &Load, llvm::IRBuilder<> &B);
  void guard(llvm::LoadInst &Load);

  Scratch &U;
  Runtime &RT;
  const llvm::Function &Caller;
  llvm::Value *Frame;
  llvm::AllocaInst *Unreadable;
  llvm::Value *Enters; ///< Whether the loop is known to have an iteration.
  llvm::SmallPtrSet<llvm::Value *, 8> NeededForEnters;
  bool HasFloats;

  /// A hoisted access at a constant distance from a load.
  struct Witness {
    int64_t Distance;
    Readable When;
  };
  /// For a load: the hoisted access that best shows its page to be readable.
  llvm::DenseMap<llvm::LoadInst *, Witness> Witnesses;
};

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_PROLOGUE_H
