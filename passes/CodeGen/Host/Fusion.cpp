//===- Fusion.cpp - Neighbouring loops as one unit ------------------------===//

#include "CodeGen/Host/Fusion.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace offload;

using TripCounts = SmallVector<const SCEV *, 3>;

/// Of a small perfect nest that only counts, from the outside in. Empty for any
/// other.
static TripCounts tripCountsOf(const Loop &Nest, ScalarEvolution &SE) {
  constexpr size_t MostInstructions = 200;
  TripCounts Counts;
  for (const Loop *L : Nest.getLoopsInPreorder()) {
    Counts.push_back(SE.getBackedgeTakenCount(L));
    if (isa<SCEVCouldNotCompute>(Counts.back()) ||
        L->getSubLoops().size() > 1 || !L->isLoopSimplifyForm() ||
        !L->getExitBlock() ||
        !all_of(L->getHeader()->phis(), [&](PHINode &Phi) {
          return SE.isSCEVable(Phi.getType()) &&
                 isa<SCEVAddRecExpr>(SE.getSCEV(&Phi));
        }))
      return {};
  }
  size_t Size = 0;
  for (BasicBlock *Block : Nest.blocks())
    Size += Block->size();
  return Size <= MostInstructions && Nest.isSafeToClone() ? Counts
                                                          : TripCounts();
}

/// From the first loop's header to where the last one leaves, if that is only
/// these loops and blocks in a row.
static SmallVector<BasicBlock *> blocksOf(const Loop &First, const Loop &Last) {
  df_iterator_default_set<BasicBlock *> Seen;
  Seen.insert(Last.getExitBlock());
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock *Block : depth_first_ext(First.getHeader(), Seen))
    Blocks.push_back(Block);
  return Blocks;
}

/// Whether code without effects leads from one loop straight into the other.
static bool follows(const Loop &Second, const Loop &First) {
  for (BasicBlock *Block = First.getExitBlock(); Block != Second.getHeader();
       Block = Block->getSingleSuccessor())
    if (!Block || !Block->getSinglePredecessor() ||
        any_of(*Block, [](Instruction &I) {
          return I.mayHaveSideEffects() || isa<CallBase>(I);
        }))
      return false;
  return true;
}

static bool leavesScalars(const Loop &First, const Loop &Last) {
  SmallVector<BasicBlock *> Blocks = blocksOf(First, Last);
  BlockSet Inside(Blocks.begin(), Blocks.end());
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      for (User *Each : I.users())
        if (!Inside.contains(cast<Instruction>(Each)->getParent()))
          return true;
  return !Last.getExitBlock()->phis().empty();
}

SmallVector<SmallVector<BasicBlock *>, 0>
offload::findFusable(ArrayRef<Loop *> Siblings, ScalarEvolution &SE) {
  constexpr size_t MostLoops = 8;
  DenseMap<Loop *, TripCounts> Counts;
  for (Loop *L : Siblings)
    if (TripCounts Own = tripCountsOf(*L, SE); !Own.empty())
      Counts[L] = Own;
  auto NextOf = [&](Loop *L) -> Loop * {
    const auto *Next = find_if(Siblings, [&](Loop *Other) {
      return Other != L && Counts.lookup(Other) == Counts.lookup(L) &&
             follows(*Other, *L);
    });
    return Next == Siblings.end() ? nullptr : *Next;
  };
  DenseMap<Loop *, Loop *> Next;
  SmallPtrSet<Loop *, 8> Follows;
  for (Loop *L : Siblings)
    if (Counts.count(L) && (Next[L] = NextOf(L)))
      Follows.insert(Next[L]);

  SmallVector<SmallVector<BasicBlock *>, 0> Runs;
  for (Loop *First : Siblings) {
    if (Follows.contains(First))
      continue;
    SmallVector<Loop *> Run;
    for (Loop *L = First; L && Run.size() < MostLoops; L = Next.lookup(L))
      Run.push_back(L);
    while (Run.size() > 1 && leavesScalars(*First, *Run.back()))
      Run.pop_back();
    if (Run.size() > 1)
      Runs.emplace_back(map_range(Run, [](Loop *L) { return L->getHeader(); }));
  }
  return Runs;
}

Enclosure::Enclosure(Loop &First, Loop &Last) : Fork(First.getLoopPreheader()) {
  SmallVector<BasicBlock *> Blocks = blocksOf(First, Last);
  BasicBlock *Exit = Last.getExitBlock();
  MDNode *Id = First.getLoopID();
  DebugLoc Where = First.getStartLoc();
  Original = Fork->splitBasicBlock(Fork->getTerminator());
  Function &F = *Fork->getParent();
  auto NewBlock = [&] { return BasicBlock::Create(F.getContext(), "", &F); };
  BasicBlock *Entry = NewBlock(), *Body = NewBlock(), *Latch = NewBlock();
  BasicBlock *Leave = NewBlock();
  Header = NewBlock();

  ValueToValueMapTy Map;
  Map[Original] = Body;
  Map[Exit] = Latch;
  for (BasicBlock *&Block : Blocks) {
    BasicBlock *Copy = CloneBasicBlock(Block, Map, "", &F);
    Map[std::exchange(Block, Copy)] = Copy;
  }
  remapInstructionsInBlocks(Blocks, Map);

  IRBuilder<> B(Entry);
  B.SetCurrentDebugLocation(Where);
  B.CreateBr(Header);
  B.SetInsertPoint(Header);
  PHINode *Count = B.CreatePHI(B.getInt64Ty(), 2);
  B.CreateCondBr(B.CreateICmpSLT(Count, B.getInt64(1)), Body, Leave);
  B.SetInsertPoint(Body);
  B.CreateBr(Blocks[0]);
  B.SetInsertPoint(Latch);
  Count->addIncoming(B.getInt64(0), Entry);
  Count->addIncoming(B.CreateNSWAdd(Count, B.getInt64(1)), Latch);
  // Only the location: what the user has said of the first loop is not of this.
  B.CreateBr(Header)->setMetadata(
      LLVMContext::MD_loop, makePostTransformationMetadata(
                                F.getContext(), Id, {"llvm.", "offload."}, {}));
  B.SetInsertPoint(Leave);
  B.CreateBr(Exit);
  Fork->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Fork);
  B.CreateCondBr(B.getTrue(), Entry, Original);
}

static void takeOnly(BasicBlock *Fork, unsigned Successor) {
  Instruction *Both = Fork->getTerminator();
  ReplaceInstWithInst(Both, BranchInst::Create(Both->getSuccessor(Successor)));
}

void Enclosure::keep() { takeOnly(Fork, 0); }

void Enclosure::discard() {
  Function &F = *Fork->getParent();
  SmallVector<BasicBlock *> After =
      to_vector(depth_first(Fork->getTerminator()->getSuccessor(0)));
  takeOnly(Fork, 1);
  df_iterator_default_set<BasicBlock *> Reached;
  for (BasicBlock *Block : depth_first_ext(&F, Reached))
    (void)Block;
  erase_if(After, [&](BasicBlock *Block) { return Reached.count(Block); });
  DeleteDeadBlocks(After);
}
