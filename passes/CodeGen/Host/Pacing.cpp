//===- Pacing.cpp - A copy without units for each host loop ---------------===//

#include "CodeGen/Host/Pacing.h"
#include "Support/Compat.h"
#include "Support/Limits.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

namespace {

class Pacer {
public:
  Pacer(HostFunction &H, Loop &L)
      : H(H), L(L), Header(L.getHeader()), B(H.F.getContext()) {}

  void start(Value *Trips, StringRef Reason, unsigned Fallbacks);
  void alternateWith(const LoopCopy &Plain);
  Value *pace() const { return Pace; }

private:
  Value *field(size_t Offset) {
    return B.CreatePtrAdd(Pace, B.getInt64(Offset));
  }
  BasicBlock *interceptBackEdge(BasicBlock *Latch, BasicBlock *To);

  HostFunction &H;
  Loop &L;
  BasicBlock *Header;
  IRBuilder<> B;
  AllocaInst *Pace = nullptr;
};

} // namespace

/// An upper bound, computed in the preheader, or zero.
static Value *emitMostTrips(Loop &L, ScalarEvolution &SE) {
  Instruction *At = L.getLoopPreheader()->getTerminator();
  Type *Word = Type::getInt64Ty(At->getContext());
  const SCEV *Trips = SE.getSymbolicMaxBackedgeTakenCount(&L);
  SCEVExpander Expander = makeExpander(SE);
  if (isa<SCEVCouldNotCompute>(Trips) || !Expander.isSafeToExpandAt(Trips, At))
    return ConstantInt::get(Word, 0);
  return IRBuilder<>(At).CreateFreeze(Expander.expandCodeFor(
      SE.getTruncateOrZeroExtend(Trips, Word), Word, At));
}

/// Leaves what the user wrote: every unit gives way to its serial loop, and no
/// inner loop is ever due. Calls go to the user's own functions while nothing
/// is on a device, and otherwise to versions that Pace holds back.
static void removeUnits(HostFunction &H, const LoopCopy &Copy, Value *Pace) {
  static_assert(abi::RunSerial == 0);
  SmallVector<WeakVH> Ours;
  for (BasicBlock *Block : Copy.Blocks)
    for (Instruction &I : *Block) {
      auto *Call = dyn_cast<CallInst>(&I);
      Value *Address = getLoadStorePointerOperand(&I);
      if (Address == H.CallPace)
        I.setOperand(0, Pace);
      if (Call ? H.UnitEntries.contains(Call->getCalledFunction())
               : Address && H.Own.contains(getUnderlyingObject(Address)))
        Ours.push_back(&I);
    }
  for (WeakVH &Each : Ours) {
    if (Each && !Each->getType()->isVoidTy())
      replaceAndRecursivelySimplify(cast<Instruction>(Each),
                                    Constant::getNullValue(Each->getType()));
    if (Each)
      cast<Instruction>(Each)->eraseFromParent();
  }
  for (BasicBlock *Block : Copy.Blocks)
    ConstantFoldTerminator(Block);

  df_iterator_default_set<BasicBlock *> Reached;
  for (BasicBlock *Block : depth_first_ext(&H.F, Reached))
    (void)Block;
  DeleteDeadBlocks(to_vector(make_filter_range(
      Copy.Blocks, [&](BasicBlock *Block) { return !Reached.count(Block); })));
}

/// Fills in the abi::Pace, and has the loop's units and inner loops refer to
/// it.
void Pacer::start(Value *Trips, StringRef Reason, unsigned Fallbacks) {
  B.SetInsertPoint(&H.F.getEntryBlock(), H.F.getEntryBlock().begin());
  constexpr size_t Words = sizeof(abi::Pace) / 8;
  Pace = B.CreateAlloca(ArrayType::get(B.getInt64Ty(), Words), nullptr,
                        "offload.pace");
  H.Own.insert(Pace);
  erase_if(H.PaceLinks, [&](StoreInst *Link) {
    if (L.contains(Link))
      Link->setOperand(0, Pace);
    return L.contains(Link);
  });

  // A unit that has not been reached yet may be the one that matters.
  uint64_t Untried = 0;
  unsigned Count = 0;
  for (const UnitSite &Site : H.Units) {
    if (Site.IsShort || Site.Fallbacks != Fallbacks || !L.contains(Site.Call))
      continue;
    uint64_t Bit = uint64_t(1) << Count++ % 64;
    Untried |= Bit;
    B.SetInsertPoint(Site.Call);
    Value *Mask = field(offsetof(abi::Pace, Untried));
    B.CreateStore(B.CreateAnd(B.CreateLoad(B.getInt64Ty(), Mask), ~Bit), Mask);
  }

  B.SetInsertPoint(L.getLoopPreheader()->getTerminator());
  B.CreateStore(
      H.RT.record({H.RT.site(L.getStartLoc(), H.F, Reason), H.RT.word(0)},
                  /*Writable=*/true),
      Pace);
  H.PaceLinks.push_back(
      B.CreateStore(H.OuterPace, field(offsetof(abi::Pace, Outer))));
  B.CreateStore(Trips, field(offsetof(abi::Pace, Trips)));
  B.CreateStore(B.getInt64(Untried), field(offsetof(abi::Pace, Untried)));
  for (size_t Word = offsetof(abi::Pace, Iterations) / 8; Word < Words; ++Word)
    B.CreateStore(B.getInt64(0), field(8 * Word));
}

/// Puts a new latch between the old one and the header To.
BasicBlock *Pacer::interceptBackEdge(BasicBlock *Latch, BasicBlock *To) {
  MDNode *Id = Latch->getTerminator()->getMetadata(LLVMContext::MD_loop);
  Latch->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
  BasicBlock *New = SplitBlockPredecessors(To, Latch, "");
  New->getTerminator()->setMetadata(LLVMContext::MD_loop, Id);
  return New;
}

///   Header: if (Pace.IsDue && (Left = pace())) goto Plain
///           ...the loop with its units...
///   Join:   ++Pace.Iterations; goto Header
///   Plain:  ...the copy...
///   Count:  if (--Left) goto Plain; else goto Join
void Pacer::alternateWith(const LoopCopy &Plain) {
  Type *Word = B.getInt64Ty();
  BasicBlock *Latch = L.getLoopLatch();
  BasicBlock *Join = interceptBackEdge(Latch, Header);
  BasicBlock *Count = interceptBackEdge(
      *find_if(predecessors(Plain.Header),
               [&](BasicBlock *From) { return From != Plain.Entry; }),
      Plain.Header);
  B.SetInsertPoint(Join->getTerminator());
  for (auto [Phi, Twin] : zip(Header->phis(), Plain.Header->phis())) {
    Twin.setIncomingValueForBlock(Plain.Entry, &Phi);
    PHINode *Next = B.CreatePHI(Phi.getType(), 2);
    for (BasicBlock *From : predecessors(Join))
      Next->addIncoming(Phi.getIncomingValueForBlock(Join), From);
    Next->addIncoming(Twin.getIncomingValueForBlock(Count), Count);
    Phi.setIncomingValueForBlock(Join, Next);
  }
  Value *Iterations = field(offsetof(abi::Pace, Iterations));
  B.CreateStore(B.CreateAdd(B.CreateLoad(Word, Iterations), B.getInt64(1)),
                Iterations);

  BasicBlock::iterator First = Header->getFirstNonPHIIt();
  B.SetInsertPoint(Header, First);
  Instruction *Ask = SplitBlockAndInsertIfThen(
      B.CreateIsNotNull(B.CreateLoad(Word, field(offsetof(abi::Pace, IsDue)))),
      First, false);
  B.SetInsertPoint(Ask);
  Value *Stretch = H.RT.call(B, "pace", {H.Frame, Pace}, Word);
  B.CreateCondBr(B.CreateIsNull(Stretch), Ask->getSuccessor(0), Plain.Entry);
  Ask->eraseFromParent();

  B.SetInsertPoint(Plain.Header, Plain.Header->begin());
  PHINode *Left = B.CreatePHI(Word, 2);
  Instruction *Jump = Count->getTerminator();
  B.SetInsertPoint(Jump);
  Value *Fewer = B.CreateSub(Left, B.getInt64(1));
  Left->addIncoming(Stretch, Plain.Entry);
  Left->addIncoming(Fewer, Count);
  B.CreateCondBr(B.CreateIsNull(Fewer), Join, Plain.Header)
      ->copyMetadata(*Jump, LLVMContext::MD_loop);
  Jump->eraseFromParent();
}

void offload::paceLoop(HostFunction &H, Loop &L, DominatorTree &Dominators,
                       LoopInfo &Loops, StringRef Reason, unsigned Fallbacks) {
  size_t Size = 0;
  for (BasicBlock *Block : L.blocks())
    Size += Block->size();
  if (!L.isLoopSimplifyForm() || !L.isSafeToClone() ||
      L.getHeader()->isEHPad() || Size > limits::Instructions)
    return;
  Value *Trips = nullptr;
  {
    Evolution Of(H.F, Dominators, Loops);
    Trips = emitMostTrips(L, Of.SE);
  }
  LoopCopy Plain = copyLoopWithHints(L);
  Pacer Rewriter(H, L);
  Rewriter.start(Trips, Reason, Fallbacks);
  Rewriter.alternateWith(Plain);
  removeUnits(H, Plain, Rewriter.pace());
}
