//===- Body.h - Copies of statements in a kernel --------------------------===//
//
// Whoever walks the schedule gives the counters of an instance. This copies the
// statement's blocks for it, and turns placeholders into tests that fail the
// unit.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_BODY_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_BODY_H

#include "CodeGen/Kernel/Accesses.h"
#include "CodeGen/Kernel/State.h"
#include "Scratch/ForwardSlice.h"

namespace offload {

class BodyEmitter {
public:
  /// Makes an access in place of AccessEmitter::emit.
  using Router = llvm::function_ref<llvm::Value *(AccessSite)>;

  /// Makes each instance stand for Width of them, along the counter at Depth.
  /// The Varying values become vectors.
  struct Widening {
    unsigned Width = 1, Depth = 0;
    const ValueSet *Varying = nullptr;
  };

  /// With IsCounting, only what a scan's steps need is emitted.
  BodyEmitter(Entry &E, States &Reductions, bool IsCounting);

  /// Instances with these counters, at the builder's position. Several must be
  /// independent and take the same branches, and then run in lockstep.
  void emit(const Statement &S,
            llvm::ArrayRef<llvm::SmallVector<llvm::Value *, 4>> Instances,
            Router Through, Widening Wide);

  /// The copy of a value, in the last instance that was emitted.
  llvm::Value *valueOf(llvm::Value *Original);
  /// Where that instance goes when it cannot go on.
  llvm::BasicBlock *abandon() const { return Abandon; }

  /// Where a thread goes when its search has ended.
  llvm::BasicBlock *Finish = nullptr;
  /// Whether some instances may lie outside the domain, and see any values.
  bool HasIdleLanes = false;
  AccessEmitter Accesses;

  /// The copy of a loop in the statement that was emitted last.
  struct InnerLoop {
    llvm::Loop *Original;
    llvm::PHINode *Counter;
    llvm::BasicBlock *Preheader, *HeaderEnd;
  };
  llvm::SmallVector<InnerLoop, 2> InnerLoops;

private:
  bool isWide(const llvm::Value *Original) const {
    return Vectors.Width > 1 && Vectors.Varying->contains(Original);
  }
  llvm::Type *typeOf(llvm::Value &Original) const;
  llvm::Value *widened(llvm::Value *Copy);
  llvm::Value *copyWide(llvm::Instruction &I);
  llvm::Value *induction(llvm::PHINode &Phi, const Induction &Steps);
  llvm::Value *iteration();
  llvm::Value *copy(llvm::Instruction &I);
  llvm::Value *copyAccess(llvm::Instruction &I);
  llvm::Value *copyCall(llvm::CallInst &Call);
  llvm::AllocaInst *localFor(llvm::AllocaInst &Original);
  void copyBlock(llvm::BasicBlock &Block);
  void copyBranch(llvm::BasicBlock &Block);
  void countIterations(llvm::Loop &L);
  void watchForFailure(llvm::Loop &L);
  void connectPhis();
  void prepareLane();
  void forLanes(llvm::function_ref<void()> Visit);
  /// The same, unless the statement omits the instruction.
  void forLanes(const llvm::Instruction &I, llvm::function_ref<void()> Visit);

  Entry &E;
  llvm::IRBuilder<> &B;
  Model &M;
  States &Reductions;
  const bool IsCounting;
  llvm::DenseMap<llvm::AllocaInst *, llvm::AllocaInst *> Locals;

  // Of the instances being emitted.
  struct Instance {
    llvm::ArrayRef<llvm::Value *> Counters;
    llvm::DenseMap<llvm::Value *, llvm::Value *> Copies;
  };
  const Statement *Current = nullptr;
  Router Route;
  Widening Vectors;
  llvm::SmallVector<Instance, 1> Lanes;
  Instance *Lane = nullptr;
  llvm::DenseMap<llvm::BasicBlock *, llvm::BasicBlock *> Starts, Ends;
  llvm::BasicBlock *Before = nullptr, *Complete = nullptr, *Abandon = nullptr;
};

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_BODY_H
