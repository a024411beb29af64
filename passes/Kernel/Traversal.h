//===- Traversal.h - Walk one thread over its share of a launch -----------===//

#ifndef OFFLOAD_PASSES_KERNEL_TRAVERSAL_H
#define OFFLOAD_PASSES_KERNEL_TRAVERSAL_H

#include "Kernel/Body.h"

namespace offload {

class Traversal {
public:
  Traversal(Entry &E, BodyEmitter &Body) : E(E), B(E.B), K(E.K), Body(Body) {}

  /// Threads stride over each of the first Axes axes.
  void overGrid(unsigned Axes);
  /// Threads stride over the flattened grid.
  void interleaved(llvm::Value *Threads);
  /// Each thread takes a contiguous run of the flattened grid.
  void contiguous(llvm::Value *Threads);

private:
  std::pair<llvm::Value *, llvm::Value *> range(unsigned Axis);
  std::pair<llvm::Value *, llvm::Value *> flatRange();
  void bindAxes(llvm::Value *Flat, unsigned From);
  void bindAxis(unsigned Axis, llvm::Value *Step) {
    E.Emit.bind(K.Grid[Axis].Id, E.Emit.add(E.Origins[Axis], Step));
  }
  void rolledLoop(llvm::Value *First, llvm::Value *End, llvm::Value *Step,
                  llvm::function_ref<void(llvm::Value *)> Visit);
  void overTiles();
  void runBlock(llvm::Value *X, llvm::Value *Y);
  isl::union_map schedule(const isl::set *Run);
  isl::set context(bool HasRun);
  const Statement &statement(const isl::id &Name);
  void runInstances(const isl::set *Run = nullptr);

  Entry &E;
  llvm::IRBuilder<> &B;
  const KernelPlan &K;
  BodyEmitter &Body;
};

} // namespace offload

#endif // OFFLOAD_PASSES_KERNEL_TRAVERSAL_H
