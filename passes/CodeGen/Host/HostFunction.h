//===- HostFunction.h - A function with regions, as it is rewritten -------===//
//
// The state that dispatch, pacing and coherence build up in turn: the frame,
// the places where units are tried, and the blocks that need no coherence
// calls.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_HOSTFUNCTION_H
#define OFFLOAD_PASSES_CODEGEN_HOST_HOSTFUNCTION_H

#include "CodeGen/Host/Loops.h"
#include "CodeGen/Host/Runtime.h"
#include "Support/Session.h"

namespace offload {

/// Where a unit is tried, or a function with units is called.
struct UnitSite {
  llvm::CallBase *Call;
  llvm::BasicBlock *Done;                 ///< What follows if it ran.
  llvm::GlobalVariable *Record = nullptr; ///< Null for a function.
  unsigned Fallbacks = 0; ///< How many fallback versions it is in.
  bool IsShort = false;   ///< It has a few iterations, whatever the data.
};

/// What the stages that rewrite one function share.
struct HostFunction {
  HostFunction(llvm::Function &F, Session &S, Runtime &RT);

  /// Emits Then, to be run only while something is on a device.
  void ifResident(llvm::Instruction *Before,
                  llvm::function_ref<void(llvm::IRBuilder<> &)> Then);
  void flush(llvm::Instruction *Before);

  /// Makes the bytes current on the host, for the code at Where.
  void acquire(llvm::Instruction *Before, const llvm::DebugLoc &Where,
               llvm::Value *Begin, llvm::Value *Bytes, bool Writes);
  static abi::Word modeFor(bool Writes) {
    return Writes ? abi::ModeRead | abi::ModeWrite : abi::ModeRead;
  }

  /// Whether a unit could reach the memory.
  bool mayBeShared(const llvm::Value *Pointer);

  /// Notes a call that will go to a version with units.
  void addPacedCall(llvm::CallBase &Call, unsigned Fallbacks, bool IsShort);
  /// The attribute of such a call, and of its copies.
  static constexpr llvm::StringLiteral PacedCall = "offload-paced";

  /// Takes note of what unknown code left on a device; see __offload_resume.
  void resume(llvm::Instruction *Before, const llvm::DebugLoc &Where,
              bool Flush);

  /// The address of a field of the frame, given its offset.
  llvm::Value *inFrame(llvm::IRBuilder<> &B, size_t Offset) const {
    return B.CreatePtrAdd(Frame, B.getInt64(Offset));
  }

  /// Replaces an enter_gpu or exit_gpu by the runtime's call.
  void lowerMarker(llvm::Instruction *Call);

  llvm::Function &F;
  Session &S;
  Runtime &RT;
  llvm::Value *Frame;
  /// The abi::Pace of the host loop around the function's call, or null.
  llvm::Value *OuterPace;
  /// Holds the abi::Pace for the paced call that comes next.
  llvm::AllocaInst *CallPace;
  /// Blocks that need no coherence calls: a unit's serial loops, and what runs
  /// only when nothing is on a device.
  BlockSet Current;
  llvm::SmallPtrSet<llvm::Function *, 8> UnitEntries;
  llvm::SmallVector<UnitSite> Units;
  /// Stores of a pointer to the innermost abi::Pace around them. It is
  /// OuterPace until paceLoop finds such a store in its loop.
  llvm::SmallVector<llvm::StoreInst *> PaceLinks;
  llvm::SmallPtrSet<const llvm::Value *, 8> Own; ///< Stack slots that we added.
  llvm::BasicBlock *Unwinding = nullptr; ///< A landing pad that only flushes.

private:
  llvm::DenseMap<const llvm::Value *, bool> Escapes;
};

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_HOSTFUNCTION_H
