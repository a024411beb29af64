//===- Loops.cpp - Copies of a loop, and the choice among them ------------===//

#include "CodeGen/Host/Loops.h"
#include "Scratch/Extract.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace offload;

static LoopCopy copyBlocks(Loop &L, ArrayRef<BasicBlock *> Blocks,
                           bool Repeats) {
  Function &F = *L.getHeader()->getParent();
  LLVMContext &C = F.getContext();
  ValueToValueMapTy Map;
  BasicBlock *Entry = BasicBlock::Create(C, "", &F),
             *Nowhere = BasicBlock::Create(C, "", &F);
  new UnreachableInst(C, Nowhere);
  Map[L.getLoopPreheader()] = Entry;
  SmallVector<BasicBlock *, 0> Copies;
  for (BasicBlock *Block : Blocks) {
    Copies.push_back(CloneBasicBlock(Block, Map, "", &F));
    Map[Block] = Copies.back();
  }
  auto *Header = cast<BasicBlock>(Map[L.getHeader()]);
  BranchInst::Create(Header, Entry);
  if (!Repeats)
    for (PHINode &Phi : Header->phis())
      Phi.removeIncomingValue(L.getLoopLatch(), /*DeletePHIIfEmpty=*/false);

  for (auto [Block, Copy] : zip(Blocks, Copies))
    for (auto [Index, Next] : enumerate(successors(Block))) {
      if (!L.contains(Next))
        for (PHINode &Phi : Next->phis()) {
          Value *V = Phi.getIncomingValueForBlock(Block);
          Phi.addIncoming(Map.count(V) ? &*Map[V] : V, Copy);
        }
      else if (!Map.count(Next) || (!Repeats && Next == L.getHeader()))
        Copy->getTerminator()->setSuccessor(Index, Nowhere);
    }
  remapInstructionsInBlocks(Copies, Map);
  return {Entry, Header, Copies};
}

/// A loop with runtime calls in it could not honour a request to vectorise.
static LoopCopy withoutHints(LoopCopy Copy) {
  for (BasicBlock *Block : Copy.Blocks)
    if (MDNode *Id = Block->getTerminator()->getMetadata(LLVMContext::MD_loop))
      Block->getTerminator()->setMetadata(
          LLVMContext::MD_loop,
          makePostTransformationMetadata(
              Block->getContext(), Id,
              {"llvm.loop.vectorize.", "llvm.loop.distribute."}, {}));
  return Copy;
}

LoopCopy offload::copyLoopWithHints(Loop &L) {
  return copyBlocks(L, L.getBlocks(), true);
}

LoopCopy offload::copyLoop(Loop &L) {
  return withoutHints(copyLoopWithHints(L));
}

LoopCopy offload::copyLastIteration(Loop &L) {
  SetVector<BasicBlock *> Blocks;
  SmallVector<Loop::Edge> Exits;
  L.getExitEdges(Exits);
  for (auto [From, To] : Exits)
    if (From == L.getHeader() || !(To->isEHPad() || isDoomed(*To)))
      Blocks.insert(From);
  for (size_t Next = 0; Next < Blocks.size(); ++Next) {
    if (Blocks[Next] != L.getHeader())
      Blocks.insert(pred_begin(Blocks[Next]), pred_end(Blocks[Next]));
    // An invoke keeps its landing pad.
    for (BasicBlock *Pad : successors(Blocks[Next]))
      if (Pad->isEHPad() && L.contains(Pad))
        Blocks.insert(Pad);
  }
  return withoutHints(copyBlocks(L, Blocks.getArrayRef(), false));
}

bool offload::doesNothing(const Loop &L) {
  return L.getUniqueExitBlock() && L.getUniqueExitBlock()->phis().empty() &&
         all_of(L.blocks(), [](BasicBlock *Block) {
           return none_of(*Block, [](Instruction &I) {
             return I.mayReadOrWriteMemory() && !I.isLifetimeStartOrEnd();
           });
         });
}
