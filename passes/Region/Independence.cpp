//===- Independence.cpp - Loops that the user vouches for -----------------===//
//
// clang puts llvm.loop.parallel_accesses on a loop under assume_safety, but
// also on OpenMP loops that promise far less. This one is valid in lockstep,
// and wrong on threads:
//
//   #pragma omp simd
//   for (i = 0; i < n; ++i) a[i] = a[i + 1];
//
// The iterations of one chunk of `omp for schedule(dynamic)` may likewise share
// their thread's scratch memory. So only the user's own loops are believed.
//
//===----------------------------------------------------------------------===//

#include "Region/Independence.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace offload;

static constexpr StringLiteral IndependentOption = "offload.independent";

static void mark(Loop &L) {
  LLVMContext &C = L.getHeader()->getContext();
  L.setLoopID(makePostTransformationMetadata(
      C, L.getLoopID(), {},
      {MDNode::get(C, MDString::get(C, IndependentOption))}));
}

/// The macro expands to a switch whose only statement is the loop.
void offload::markIndependentLoop(CallBase &Call) {
  auto *Switch = dyn_cast<SwitchInst>(Call.getParent()->getTerminator());
  if (!Switch)
    return;
  DominatorTree Dominators(*Call.getFunction());
  PostDominatorTree PostDominators(*Call.getFunction());
  LoopInfo Loops(Dominators);
  SmallPtrSet<BasicBlock *, 8> Seen;
  BasicBlock *Block = Switch->getDefaultDest();
  while (Block && !Loops.isLoopHeader(Block) && Seen.insert(Block).second) {
    if (auto *Invoke = dyn_cast<InvokeInst>(Block->getTerminator()))
      Block = Invoke->getNormalDest();
    else
      Block = PostDominators.getNode(Block)->getIDom()->getBlock();
  }
  Loop *L = Block ? Loops.getLoopFor(Block) : nullptr;
  if (L && L->getHeader() == Block && !L->contains(&Call))
    mark(*L);
}

/// Whether the value, perhaps converted, is a subscript or a term of a sum.
static bool isSubscriptOrTerm(Value &V) {
  return any_of(V.users(), [](User *Use) {
    return isa<GetElementPtrInst, AddOperator>(Use) ||
           (isa<CastInst>(Use) && isSubscriptOrTerm(*Use));
  });
}

/// Whether the loop is one of the source, and not one that clang made for an
/// OpenMP directive.
static bool isWrittenByUser(const Loop &L) {
  if (findOptionMDForLoop(&L, "llvm.loop.mustprogress"))
    return true;
  // Before C11 and C++11 no loop has that. But an OpenMP loop has a hidden
  // counter, which its body only scales: `i = first + hidden * step`.
  BasicBlock *Latch = L.getLoopLatch();
  auto ReadsDirectly = [&](User *Use) {
    auto *Load = dyn_cast<LoadInst>(Use);
    return Load && L.contains(Load) && Load->getParent() != Latch &&
           Load->getParent() != L.getHeader() && isSubscriptOrTerm(*Load);
  };
  return Latch && any_of(*Latch, [&](Instruction &I) {
           auto *Step = dyn_cast<StoreInst>(&I);
           return Step && isa<AllocaInst>(Step->getPointerOperand()) &&
                  any_of(Step->getPointerOperand()->users(), ReadsDirectly);
         });
}

void offload::markAssumedSafeLoops(Function &F) {
  auto IsParallel = [](BasicBlock &Block) {
    MDNode *Id = Block.getTerminator()->getMetadata(LLVMContext::MD_loop);
    return Id && findOptionMDForLoopID(Id, "llvm.loop.parallel_accesses");
  };
  if (none_of(F, IsParallel))
    return;
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (Loop *L : Loops.getLoopsInPreorder())
    if (findOptionMDForLoop(L, "llvm.loop.parallel_accesses") &&
        isWrittenByUser(*L))
      mark(*L);
}

bool offload::isIndependent(const Loop &L) {
  return findOptionMDForLoop(&L, IndependentOption);
}
