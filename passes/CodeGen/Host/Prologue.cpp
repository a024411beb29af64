//===- Prologue.cpp - What the host computes before a unit ----------------===//

#include "CodeGen/Host/Prologue.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace offload;

static constexpr uint64_t PageBytes = 4096;

static bool mayTrap(const Instruction &I) {
  return isa<BinaryOperator, FCmpInst, IntrinsicInst, FPToSIInst, FPToUIInst,
             FPTruncInst>(I) &&
         any_of(I.operands(),
                [](Value *V) { return V->getType()->isFloatingPointTy(); });
}

Prologue::Prologue(Scratch &U, Runtime &RT, const Function &Caller)
    : U(U), RT(RT), Caller(Caller),
      Frame(U.function().getArg(Scratch::FrameArgument)),
      HasFloats(any_of(U.prologue(), mayTrap)) {
  IRBuilder<> B(&U.prologue(), U.prologue().begin());
  Unreadable = B.CreateAlloca(B.getInt1Ty());
  B.CreateStore(B.getFalse(), Unreadable);
  Enters = testFirstIteration();
  findWitnesses();
}

/// Copies the header's exit test to the prologue, with the phis at their start.
Value *Prologue::testFirstIteration() {
  IRBuilder<> B(U.prologue().getTerminator());
  BasicBlock *Header = U.root().getHeader();
  if (!U.root().isLoopExiting(Header) || any_of(*Header, [](Instruction &I) {
        return I.mayHaveSideEffects() && !I.isLifetimeStartOrEnd();
      }))
    return B.getFalse();
  DenseMap<Value *, Value *> Copies;
  std::function<Value *(Value *)> Copy = [&](Value *V) -> Value * {
    if (U.isInvariant(V))
      return V;
    if (auto *Phi = dyn_cast<PHINode>(V))
      return Phi->getIncomingValueForBlock(&U.prologue());
    auto *I = cast<Instruction>(V);
    if (Copies.count(I) || !isSafeToSpeculativelyExecute(I) ||
        I->mayReadFromMemory() || mayTrap(*I))
      return Copies.lookup(I);
    SmallVector<Value *, 3> Operands(map_range(I->operand_values(), Copy));
    if (is_contained(Operands, nullptr))
      return Copies[I] = nullptr;
    Instruction *Clone = B.Insert(I->clone());
    for (auto [Operand, Start] : zip(Clone->operands(), Operands))
      Operand = Start;
    return Copies[I] = Clone;
  };
  auto *Branch = cast<BranchInst>(Header->getTerminator());
  Value *Holds = Copy(Branch->getCondition());
  if (!Holds)
    return B.getFalse();
  return B.CreateFreeze(
      U.root().contains(Branch->getSuccessor(0)) ? Holds : B.CreateNot(Holds));
}

/// `grid->cells` is readable if the serial code reads `grid->size`, and the two
/// share a page. A hoisted access is its own witness, at distance zero.
void Prologue::findWitnesses() {
  DenseMap<Value *, SmallVector<Witness, 2>> ByBase;
  auto Split = [&](Value *Address, int64_t &Offset) {
    return GetPointerBaseWithConstantOffset(Address, Offset, U.layout());
  };
  for (HoistedAccessCall *Hoisted :
       placeholders<HoistedAccessCall>(U.function())) {
    Readable When = Hoisted->readable();
    int64_t Offset = 0;
    Value *Base = Split(Hoisted->address(), Offset);
    if (When != Readable::Maybe)
      ByBase[Base].push_back({Offset, When});
  }
  for (Instruction &I : U.prologue()) {
    auto *Load = dyn_cast<LoadInst>(&I);
    int64_t Offset = 0;
    auto Near = Load ? ByBase.find(Split(Load->getPointerOperand(), Offset))
                     : ByBase.end();
    if (Near == ByBase.end())
      continue;
    auto Rank = [&](const Witness &W) {
      return std::pair(std::abs(W.Distance - Offset),
                       W.When != Readable::Always);
    };
    Witness Best = *min_element(Near->second, [&](auto &Left, auto &Right) {
      return Rank(Left) < Rank(Right);
    });
    Witnesses[Load] = {Best.Distance - Offset, Best.When};
  }
}

Value *Prologue::hasUnreadable(IRBuilder<> &B) const {
  return B.CreateLoad(B.getInt1Ty(), Unreadable);
}

Value *Prologue::peek(IRBuilder<> &B, Value *Address, Type *T,
                      const DebugLoc &Where) {
  Value *Word = storeWords(B, B.getInt64(0));
  Address = B.CreateFreeze(Address);
  Value *Done =
      RT.call(B, "peek",
              {Frame, Word, Address, B.getInt64(U.layout().getTypeStoreSize(T)),
               RT.site(Where ? Where : U.Origin.Location, Caller)},
              B.getInt64Ty());
  // The loop cannot follow a null pointer, so any value will do for that. Other
  // memory may become readable when the serial code faults on it.
  Value *Matters = B.CreateICmpUGE(B.CreatePtrToInt(Address, B.getInt64Ty()),
                                   B.getInt64(PageBytes));
  B.CreateStore(
      B.CreateOr(hasUnreadable(B), B.CreateAnd(B.CreateIsNull(Done), Matters)),
      Unreadable);
  return B.CreateLoad(T, Word);
}

/// Adds the prologue's instructions that those in Slice are computed from.
static void addOperands(SetVector<Instruction *> &Slice, BasicBlock &Within) {
  for (size_t Next = 0; Next < Slice.size(); ++Next)
    for (Value *Operand : Slice[Next]->operands())
      if (auto *I = dyn_cast<Instruction>(Operand);
          I && I->getParent() == &Within)
        Slice.insert(I);
}

/// Puts Enters first, since loads are tested against it.
void Prologue::sink(BasicBlock *Late) {
  BasicBlock &Start = U.prologue();
  SetVector<Instruction *> First, Early;
  for (Instruction &I : Start)
    if (isa<AllocaInst>(I) || I.mayHaveSideEffects() || &I == Enters)
      First.insert(&I);
  addOperands(First, Start);
  NeededForEnters.insert(First.begin(), First.end());

  SetVector<BasicBlock *> Before;
  Before.insert(Start.getSingleSuccessor());
  for (size_t Next = 0; Next < Before.size(); ++Next) {
    for (Instruction &I : *Before[Next])
      Early.insert(&I);
    for (BasicBlock *After : successors(Before[Next]))
      if (After != Late)
        Before.insert(After);
  }
  addOperands(Early, Start);

  BasicBlock::iterator Resume = Late->begin(), End = std::prev(Start.end());
  for (Instruction *I : to_vector(make_pointer_range(drop_end(Start)))) {
    if (First.contains(I))
      continue;
    if (Early.contains(I))
      I->moveBefore(Start, End);
    else
      I->moveBefore(*Late, Resume);
  }
}

/// Whether a plain load is known not to fault.
Value *Prologue::isSafe(LoadInst &Load, IRBuilder<> &B) {
  auto Found = Witnesses.find(&Load);
  if (Found == Witnesses.end())
    return B.getFalse();
  auto [Distance, When] = Found->second;
  Value *Safe = When == Readable::Always          ? B.getTrue()
                : NeededForEnters.contains(&Load) ? B.getFalse()
                                                  : Enters;
  if (!Distance)
    return Safe;
  Value *First = B.CreateFreeze(
      B.CreatePtrToInt(Load.getPointerOperand(), B.getInt64Ty()));
  int64_t Last = U.layout().getTypeStoreSize(Load.getType()) - 1;
  Value *Differ = B.CreateXor(
      B.CreateAdd(First, B.getInt64(std::min<int64_t>(Distance, 0))),
      B.CreateAdd(First, B.getInt64(std::max(Distance, Last))));
  return B.CreateAnd(Safe, B.CreateICmpULT(Differ, B.getInt64(PageBytes)));
}

void Prologue::guard(LoadInst &Load) {
  IRBuilder<> B(&Load);
  Value *IsCurrent = B.CreateIsNull(B.CreateLoad(B.getInt64Ty(), Frame));
  Instruction *Plainly = nullptr, *Carefully = nullptr;
  SplitBlockAndInsertIfThenElse(B.CreateAnd(IsCurrent, isSafe(Load, B)),
                                Load.getIterator(), &Plainly, &Carefully);
  B.SetInsertPoint(&Load);
  PHINode *Result = B.CreatePHI(Load.getType(), 2);
  Load.replaceAllUsesWith(Result);
  Load.moveBefore(*Plainly->getParent(), Plainly->getIterator());
  Result->addIncoming(&Load, Plainly->getParent());
  B.SetInsertPoint(Carefully);
  Result->addIncoming(
      peek(B, Load.getPointerOperand(), Load.getType(), Load.getDebugLoc()),
      Carefully->getParent());
}

void Prologue::lower(BasicBlock *Late) {
  SmallVector<LoadInst *> Loads;
  for (Instruction &I : make_early_inc_range(U.prologue())) {
    I.dropPoisonGeneratingFlags();
    if (auto *Load = dyn_cast<LoadInst>(&I))
      Loads.push_back(Load);
    if (isa<TemporaryCall>(I))
      I.replaceAllUsesWith(RT.null());
    if (isa<PlaceholderCall>(I))
      I.eraseFromParent();
  }
  sink(Late);
  // The first block is about to be split, and stack slots must stay in it.
  for (Instruction &I : make_early_inc_range(U.prologue()))
    if (isa<AllocaInst>(I) && &I != &U.prologue().front())
      I.moveBefore(U.prologue(), U.prologue().begin());
  for (LoadInst *Load : Loads)
    guard(*Load);
}
