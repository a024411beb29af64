//===- LoopNest.cpp - A function that holds one loop nest -----------------===//

#include "Scratch/LoopNest.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace offload;

LoopNest::LoopNest(Function &Owned)
    : F(&Owned), LibraryFacts(Triple(Owned.getParent()->getTargetTriple())),
      Library(LibraryFacts) {}

LoopNest::~LoopNest() { discard(); }

void LoopNest::discard() {
  Evolution.reset();
  Assumptions.reset();
  if (F)
    release()->eraseFromParent();
}

void LoopNest::refresh() {
  Evolution.reset();
  Loops.releaseMemory();
  Dominators.recalculate(*F);
  PostDominators.recalculate(*F);
  Loops.analyze(Dominators);
  Assumptions = std::make_unique<AssumptionCache>(*F);
  Evolution = std::make_unique<ScalarEvolution>(*F, Library, *Assumptions,
                                                Dominators, Loops);
}

bool LoopNest::isInvariant(const Value *V) const {
  const auto *I = dyn_cast<Instruction>(V);
  return !I || I->getParent() == &prologue();
}

SmallVector<BasicBlock *> LoopNest::blocks() const {
  ReversePostOrderTraversal<Function *> Order(F);
  SmallVector<BasicBlock *> Result;
  std::function<void(Loop &)> Append = [&](Loop &L) {
    for (BasicBlock *Block : Order) {
      Loop *Home = Loops.getLoopFor(Block);
      if (Home == &L)
        Result.push_back(Block);
      else if (Home && Home->getParentLoop() == &L &&
               Home->getHeader() == Block)
        Append(*Home);
    }
  };
  Append(root());
  return Result;
}

SmallVector<Instruction *> LoopNest::body() const {
  SmallVector<Instruction *> Result;
  for (BasicBlock *Block : blocks())
    append_range(Result, make_pointer_range(*Block));
  return Result;
}
