//===- Pipelining.cpp - Loads that do not wait behind stores --------------===//

#include "Target/Pipelining.h"
#include "CodeGen/Kernel/Kernels.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace offload;

static constexpr StringLiteral Pipelined = "offload-pipelined";
static constexpr unsigned MostLoads = 32; ///< They wait in registers.

/// How many iterations to run at once; zero unless the loop is straight-line
/// code that loads from global memory, and that ptxas would not overlap itself:
/// it stores there too, or has a division or a root, which are long sequences.
static unsigned copiesFor(const Loop &L) {
  constexpr unsigned MostInstructions = 120, MostCopies = 8;
  if (!L.isInnermost() || L.getLoopID() || L.getNumBlocks() > 2 ||
      !L.getExitingBlock())
    return 0;
  unsigned Loads = 0, Stores = 0, Size = 0;
  bool Divides = false;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      Value *Address = getLoadStorePointerOperand(&I);
      if (Address ? I.isVolatile() ||
                        Address->getType()->getPointerAddressSpace() !=
                            neutral::GlobalSpace
                  : I.mayReadOrWriteMemory() ||
                        (isa<CallInst>(I) && !isa<IntrinsicInst>(I)))
        return 0;
      if (Address && !L.isLoopInvariant(Address))
        ++(isa<LoadInst>(I) ? Loads : Stores);
      const auto *Math = dyn_cast<IntrinsicInst>(&I);
      Divides |= I.getOpcode() == Instruction::FDiv ||
                 (Math && Math->getIntrinsicID() == Intrinsic::sqrt);
      ++Size;
    }
  if (!Loads || !(Stores || Divides) || Size > MostInstructions)
    return 0;
  return bit_floor(std::min(MostLoads / Loads, MostCopies));
}

void offload::requestUnrolling(Function &F) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (Loop *L : Loops.getLoopsInPreorder())
    if (unsigned Copies = copiesFor(*L); Copies > 1) {
      addStringMetadataToLoop(L, "llvm.loop.unroll.count", Copies);
      F.addFnAttr(Pipelined);
    }
}

/// Collects what must move with a value, operands first. Fails if that is more
/// than arithmetic.
static bool collect(Value *V, Instruction *Top,
                    SmallSetVector<Instruction *, 8> &Moved) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || I->getParent() != Top->getParent() || I->comesBefore(Top) ||
      Moved.contains(I))
    return true;
  if (I == Top || I->mayReadOrWriteMemory() ||
      !isSafeToSpeculativelyExecute(I) ||
      !all_of(I->operands(),
              [&](Value *Op) { return collect(Op, Top, Moved); }))
    return false;
  Moved.insert(I);
  return true;
}

static void hoistIn(BasicBlock &Block, AAResults &Aliases) {
  auto First = find_if(Block, IsaPred<LoadInst>);
  if (First == Block.end() || any_of(Block, [](Instruction &I) {
        return I.mayHaveSideEffects() && !isa<StoreInst>(I);
      }))
    return;
  Instruction *Top = First->getNextNode();
  SmallVector<StoreInst *> Passed;
  unsigned Count = 0;
  for (Instruction &I :
       make_early_inc_range(make_range(Top->getIterator(), Block.end()))) {
    if (auto *Store = dyn_cast<StoreInst>(&I))
      Passed.push_back(Store);
    auto *Load = dyn_cast<LoadInst>(&I);
    if (!Load || !Load->isSimple())
      continue;
    if (Load == Top) {
      Top = Top->getNextNode();
      continue;
    }
    // What computes the address may start at Top itself.
    SmallSetVector<Instruction *, 8> Moved;
    Instruction *Fence = IRBuilder<>(Top).CreateFence(AtomicOrdering::Acquire);
    bool CanMove = collect(Load->getPointerOperand(), Fence, Moved) &&
                   all_of(Passed, [&](StoreInst *Store) {
                     return Load->getMetadata(neutral::EarlyLoad) ||
                            Aliases.isNoAlias(MemoryLocation::get(Store),
                                              MemoryLocation::get(Load));
                   });
    if (CanMove && ++Count < MostLoads) {
      Moved.insert(Load);
      for (Instruction *Each : Moved)
        Each->moveBefore(Block, Fence->getIterator());
    }
    Top = Fence->getNextNode();
    Fence->eraseFromParent();
  }
}

void offload::hoistLoads(Function &F, FunctionAnalysisManager &Analyses) {
  if (!F.hasFnAttribute(Pipelined))
    return;
  for (Loop *L : Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (L->getNumBlocks() == 1)
      hoistIn(*L->getHeader(), Analyses.getResult<AAManager>(F));
}
