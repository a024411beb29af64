//===- Traversal.h - Walk one thread over its share of a launch -----------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_TRAVERSAL_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_TRAVERSAL_H

#include "CodeGen/Kernel/Body.h"

namespace offload {

class Traversal {
public:
  Traversal(Entry &E, BodyEmitter &Body) : E(E), B(E.B), K(E.K), Body(Body) {}

  /// Threads stride over each axis.
  void overGrid();
  /// Threads stride over the flattened grid.
  void interleaved(llvm::Value *Threads);
  /// Each thread takes a contiguous run of the flattened grid.
  void contiguous(llvm::Value *Threads);

protected:
  /// The part of an axis that this launch covers, from its origin.
  std::pair<llvm::Value *, llvm::Value *> range(unsigned Axis);
  void bindAxis(unsigned Axis, llvm::Value *Step) {
    E.Emit.bind(K.Grid[Axis].Id, E.Emit.add(E.Origins[Axis], Step));
  }
  /// Most threads make one pass, so unrolling it would only cost registers.
  void rolledLoop(llvm::Value *First, llvm::Value *End, llvm::Value *Step,
                  llvm::function_ref<void(llvm::Value *)> Visit);
  /// Threads stride over axes [From, To).
  void overAxes(unsigned From, unsigned To, llvm::function_ref<void()> Visit);
  /// What holds in any thread.
  isl::set context(bool HasRun = false);
  unsigned indexOf(const isl::id &Statement) const;
  void runInstances(const isl::set *Run = nullptr);

  static isl::map timesOf(const isl::set &Instances,
                          llvm::ArrayRef<isl::pw_aff> Times);
  /// Where some point on the lanes' axes exists, and is in Within.
  isl::set anyPoint(const Lockstep &Step, isl::set Within);
  /// Binds those of a statement's counters that equal a host loop or an axis.
  void bindGiven(const Lockstep &Step, unsigned Statement);

  Entry &E;
  llvm::IRBuilder<> &B;
  const KernelPlan &K;
  BodyEmitter &Body;

private:
  std::pair<llvm::Value *, llvm::Value *> flatRange();
  void bindAxes(llvm::Value *Flat, unsigned From);
  void runColumns(llvm::Value *First, llvm::Value *End);
  void inPatches(llvm::Value *First, llvm::Value *End);
  isl::union_map schedule(const isl::set *Run);
};

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_TRAVERSAL_H
