//===- Walker.h - From a mapping tree to IR -------------------------------===//
//
// The one walk that turns a variant's tree into the code of a thread. Each kind
// of node has a function here, and none knows which rewrite made the node.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_WALKER_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_WALKER_H

#include "CodeGen/Kernel/Body.h"
#include "CodeGen/Kernel/Copies.h"

namespace offload {

class Walker {
public:
  Walker(Entry &E, BodyEmitter &Body)
      : E(E), B(E.B), Body(Body), Promoted(E, Body.Accesses) {}

  void walk(const Node &At, const Position &Here);

private:
  /// A thread's part of a Reduce::Update.
  struct Partial {
    const Reduce::Update *Of;
    llvm::AllocaInst *Sum, *Base, *Offset;
  };

  void walkOrdered(const Node &At, const Position &Here);
  void walkBand(const Node &At, const Position &Here);
  void walkStrips(const Node &At, const Position &Here);
  void walkUnrolled(const Node &At, const Position &Here);
  void walkLockstep(const Node &At, const Position &Here);
  void walkPromote(const Node &At, const Position &Here);
  void walkUpdates(const Node &At, const Position &Here);
  void walkLeaf(const Node &At, const Position &Here,
                llvm::SmallVector<llvm::Value *, 4> Counters);
  llvm::Value *access(const Node &At, const AccessSite &Site);

  Entry &E;
  llvm::IRBuilder<> &B;
  BodyEmitter &Body;
  Copies Promoted;
  Lanes *Tile = nullptr;
  llvm::Value *StripStart = nullptr; ///< Of an inner loop, for its fills.
  llvm::SmallVector<Partial, 1> Partials;
  llvm::AllocaInst *HasUpdated = nullptr;
  llvm::SmallVector<llvm::Value *, 2> Regrouped; ///< Loads of partial sums.
};

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_WALKER_H
