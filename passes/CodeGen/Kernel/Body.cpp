//===- Body.cpp - Copies of statements in a kernel ------------------------===//

#include "CodeGen/Kernel/Body.h"
#include "Model/Alignment.h"
#include "Scratch/Placeholders.h"
#include "Scratch/Speculation.h"

using namespace llvm;
using namespace offload;

BodyEmitter::BodyEmitter(Entry &E, States &Reductions, bool IsCounting)
    : Accesses(E), E(E), B(E.B), M(E.P.M), Reductions(Reductions),
      IsCounting(IsCounting) {}

Type *BodyEmitter::typeOf(Value &Original) const {
  Type *T = Original.getType();
  return isWide(&Original) ? FixedVectorType::get(T, Vectors.Width) : T;
}

Value *BodyEmitter::widened(Value *Copy) {
  return Copy->getType()->isVectorTy()
             ? Copy
             : B.CreateVectorSplat(Vectors.Width, Copy);
}

Value *BodyEmitter::induction(PHINode &Phi, const Induction &Steps) {
  unsigned Depth = M.U.Loops.getLoopDepth(Phi.getParent()) - 1;
  Value *Counter = Lane->Counters[Depth];
  Value *Start = valueOf(Steps.Start), *Step = valueOf(Steps.Step);
  if (isWide(&Phi)) {
    for (Value **Part : {&Counter, &Start, &Step})
      *Part = widened(*Part);
    if (Depth == Vectors.Depth)
      Counter = B.CreateAdd(Counter, B.CreateStepVector(Counter->getType()));
  }
  Start = B.CreateSExt(Start, Counter->getType());
  Step = B.CreateSExt(Step, Counter->getType());
  bool NoWrap = Steps.NoSignedWrap && !Phi.getType()->isIntegerTy(64);
  return B.CreateTrunc(
      B.CreateAdd(Start, B.CreateMul(Counter, Step, "", false, NoWrap), "",
                  false, NoWrap),
      typeOf(Phi));
}

Value *BodyEmitter::valueOf(Value *Original) {
  if (Value *Known = Lane->Copies.lookup(Original))
    return Known;
  if (M.U.isInvariant(Original))
    return isa<UndefValue>(Original)
               ? Constant::getNullValue(Original->getType())
               : E.parameter(Original);
  // From an earlier statement; Statements.cpp has made sure that this works.
  auto *Steps = M.Steps.find(dyn_cast<PHINode>(Original));
  Value *Result = Steps != M.Steps.end()
                      ? induction(*Steps->first, Steps->second)
                      : copy(*cast<Instruction>(Original));
  return Lane->Copies[Original] = Result;
}

/// From one, in the serial order.
Value *BodyEmitter::iteration() {
  Value *Rank = B.getInt64(0);
  if (E.P.reducesOutOfOrder()) {
    for (auto [Depth, Counter] : enumerate(Lane->Counters)) {
      isl::pw_aff Last = highest(Current->Domain, Depth);
      Rank = E.Emit.add(E.Emit.multiply(Rank, E.Emit.count(Last)), Counter);
    }
    return E.Emit.add(Rank, B.getInt64(1));
  }
  for (auto [Counter, Origin, Extent] :
       zip(Lane->Counters, reverse(E.Origins), reverse(E.Extents)))
    Rank = E.Emit.add(E.Emit.multiply(Rank, Extent),
                      E.Emit.subtract(Counter, Origin));
  return E.Emit.add(Rank, B.getInt64(1));
}

AllocaInst *BodyEmitter::localFor(AllocaInst &Original) {
  AllocaInst *&Local = Locals[&Original];
  if (!Local) {
    uint64_t Bytes = *Original.getAllocationSize(M.U.layout());
    Local = E.slot(ArrayType::get(B.getInt64Ty(), divideCeil(Bytes, 8)));
    Local->setAlignment(std::max(Original.getAlign(), Align(8)));
  }
  return Local;
}

Value *BodyEmitter::copyAccess(Instruction &I) {
  Value *Stored = isa<StoreInst>(I) ? valueOf(I.getOperand(0)) : nullptr;
  if (auto *Slot = dyn_cast<AllocaInst>(accessBase(I))) {
    Value *Offset = valueOf(accessOffset(I));
    uint64_t Last = *Slot->getAllocationSize(M.U.layout()) -
                    M.U.layout().getTypeStoreSize(getLoadStoreType(&I));
    if (E.P.speculates())
      Offset = B.CreateSelect(B.CreateICmpULE(Offset, B.getInt64(Last)), Offset,
                              B.getInt64(0));
    AllocaInst *Local = localFor(*Slot);
    return emitAccess(E, getLoadStoreType(&I), B.CreatePtrAdd(Local, Offset),
                      Stored,
                      {getLoadStoreAlignment(&I),
                       std::min(provenAlignment(I, M.U), Local->getAlign())});
  }

  const Access &A = *M.accessOf(&I);
  const Array &Target = M.Arrays[A.Array];
  auto Priv = E.P.Privatizations[A.Array].Kind;
  if (IsCounting && !M.isCursor(Target) && !A.IsCounted &&
      (Stored || M.FromScan.contains(&I) || Priv != Privatization::Disjoint))
    return Stored ? nullptr : Constant::getNullValue(I.getType());
  AccessSite Site(M.AccessIndex[&I], B.getInt64(0), nullptr);
  Site.Stored = Stored && Vectors.Width > 1 ? widened(Stored) : Stored;
  Site.Abandon = Abandon;
  if (Lanes.size() > 1)
    Site.Lane = Lane - Lanes.data();
  if (Target.Table)
    Site.Base = valueOf(M.Accesses[*A.Table].Inst);
  else if (!Target.Temporary)
    Site.Base = toWord(B, E.parameter(Target.Base));
  // The guard has ruled out wrapping, and LLVM optimises this form far better.
  Site.Offset = A.Proven && !M.Symbols->hasVariant(A.Offset)
                    ? E.Emit.emit(A.Offset)
                    : valueOf(accessOffset(I));
  if (Priv == Privatization::Private) {
    Value *Total = B.getInt64(1);
    for (Value *Extent : E.Extents)
      Total = E.Emit.multiply(Total, Extent);
    Site.IsLast = B.CreateICmpEQ(iteration(), Total);
  }
  if (E.P.Privatizations[A.Array].Merge == Privatization::Merging::LastWrite)
    Site.Iteration = iteration();
  Value *Loaded = Route(Site);
  return !Stored && isWide(&I) ? widened(Loaded) : Loaded;
}

Value *BodyEmitter::copyCall(CallInst &Call) {
  if (isa<IterationCall>(Call))
    return iteration();
  if (Call.isLifetimeStartOrEnd() || (IsCounting && isa<PlaceholderCall>(Call)))
    return nullptr;
  if (isa<PlaceholderCall>(Call)) {
    auto *Check = dyn_cast<CheckCall>(&Call);
    Value *Holds = Check ? Check->holds() : cast<StayCall>(Call).holds();
    E.Emit.rarely(B.CreateNot(valueOf(Holds)), [&] {
      if (!Check && E.P.Searches) {
        B.CreateStore(Lane->Counters[0], Reductions.Registers.back());
        B.CreateBr(Finish);
        return;
      }
      E.fail(Check && Check->kind() == CheckKind::Value ? abi::FailValue
                                                        : abi::FailRarePath);
      B.CreateBr(Abandon);
    });
    return nullptr;
  }

  Function *Callee = Call.getCalledFunction();
  SmallVector<Value *, 3> Arguments;
  for (Value *Argument : Call.args())
    Arguments.push_back(valueOf(Argument));
  CallInst *Copy =
      B.CreateCall(E.F->getParent()->getOrInsertFunction(
                       Callee->getName(), Callee->getFunctionType(),
                       Callee->getAttributes()),
                   Arguments);
  Copy->copyIRFlags(&Call);
  if (E.P.speculates() || HasIdleLanes)
    Copy->dropPoisonGeneratingFlags();
  return Copy;
}

/// canWiden has made sure that there is a vector form.
Value *BodyEmitter::copyWide(Instruction &I) {
  Instruction *Copy = nullptr;
  if (auto *Call = dyn_cast<CallInst>(&I)) {
    SmallVector<Value *, 3> Arguments;
    for (Value *Argument : Call->args())
      Arguments.push_back(Argument->getType() == I.getType()
                              ? widened(valueOf(Argument))
                              : Argument);
    Value *Result =
        B.CreateIntrinsic(typeOf(I), Call->getIntrinsicID(), Arguments);
    Copy = dyn_cast<Instruction>(Result);
    if (!Copy)
      return Result;
    Copy->copyIRFlags(Call);
  } else {
    Copy = I.clone();
    Copy->setDebugLoc({});
    Copy->mutateType(typeOf(I));
    for (Use &Operand : Copy->operands())
      Operand = widened(valueOf(Operand));
    B.Insert(Copy);
  }
  Copy->dropPoisonGeneratingFlags();
  return Copy;
}

Value *BodyEmitter::copy(Instruction &I) {
  if (isa<LoadInst, StoreInst>(I))
    return copyAccess(I);
  if (isWide(&I) && !I.getType()->isPointerTy())
    return copyWide(I);
  if (auto *Call = dyn_cast<CallInst>(&I))
    return copyCall(*Call);
  if (I.getType()->isPointerTy()) // Part of an access.
    return nullptr;
  Instruction *Copy = I.clone();
  Copy->setDebugLoc({});
  for (Use &Operand : Copy->operands())
    Operand = valueOf(Operand);
  B.Insert(Copy);
  // With values that the serial code never saw, nothing may be undefined.
  if (E.P.speculates() || HasIdleLanes) {
    Copy->dropPoisonGeneratingFlags();
    if (Copy->isIntDivRem() && !isa<Constant>(Copy->getOperand(1)))
      makeDivisionSafe(*Copy);
  }
  return Copy;
}

/// Gives an inner loop its counter.
void BodyEmitter::countIterations(Loop &L) {
  PHINode *Counter = B.CreatePHI(B.getInt64Ty(), 2);
  InnerLoops.push_back({&L, Counter, nullptr, nullptr});
  E.Emit.bind((*M.Symbols)[M.Values->counter(L)].Id, Counter);
}

/// If nothing bounds an inner loop, it might spin on values from a failed
/// iteration, so it looks at the flag now and then. That comes last in the
/// iteration, since LLVM hoists no load from behind such a test.
void BodyEmitter::watchForFailure(Loop &L) {
  constexpr uint64_t WatchMask = 1023;
  PHINode *Counter = find_if(InnerLoops, [&](const auto &Each) {
                       return Each.Original == &L;
                     })->Counter;
  const Domains::LoopBounds &Bounds = M.Blocks->bounds(L);
  if (E.P.isFallible() && !(Bounds.Counted && Bounds.Bounded) &&
      !E.P.runsOffWindow(L))
    E.Emit.rarely(
        B.CreateICmpEQ(B.CreateAnd(Counter, WatchMask), B.getInt64(WatchMask)),
        [&] {
          E.Emit.when(B.CreateIsNotNull(E.failures()),
                      [&] { B.CreateBr(Abandon); });
        });
}

void BodyEmitter::copyBranch(BasicBlock &Block) {
  Loop *Parent = Current->Parent;
  auto *Branch = cast<BranchInst>(Block.getTerminator());
  SmallVector<BasicBlock *, 2> Targets;
  for (BasicBlock *Next : successors(&Block))
    if (Parent->contains(Next)) // The schedule has made the other tests.
      Targets.push_back(Next == Parent->getHeader() || !Starts.count(Next)
                            ? Complete
                            : Starts[Next]);
  if (Targets.size() == 2)
    B.CreateCondBr(valueOf(Branch->getCondition()), Targets[0], Targets[1]);
  else
    B.CreateBr(Targets[0]);
  Ends[&Block] = B.GetInsertBlock();
}

void BodyEmitter::copyBlock(BasicBlock &Block) {
  B.SetInsertPoint(Starts[&Block]);
  if (&Block != Current->Parent->getHeader()) {
    for (PHINode &Phi : Block.phis())
      forLanes(Phi, [&] {
        Lane->Copies[&Phi] =
            B.CreatePHI(typeOf(Phi), Phi.getNumIncomingValues());
      });
    if (M.U.Loops.isLoopHeader(&Block))
      countIterations(*M.U.Loops.getLoopFor(&Block));
  }
  for (Instruction &I :
       make_range(Block.getFirstNonPHIIt(), std::prev(Block.end())))
    forLanes(I, [&] {
      Value *Copy = copy(I);
      Lane->Copies[&I] = Copy;
    });
  if (Loop *L = M.U.Loops.getLoopFor(&Block);
      L != Current->Parent && L->getLoopLatch() == &Block)
    watchForFailure(*L);
  copyBranch(Block);
}

void BodyEmitter::connectPhis() {
  auto EndOf = [&](BasicBlock *From) {
    return Ends.count(From) ? Ends[From] : Before;
  };
  for (BasicBlock *Block : Current->Blocks)
    if (Block != Current->Parent->getHeader())
      for (PHINode &Phi : Block->phis())
        forLanes(Phi, [&] {
          for (auto [Option, From] : zip(Phi.incoming_values(), Phi.blocks())) {
            B.SetInsertPoint(EndOf(From)->getTerminator());
            Value *Copy = valueOf(Option);
            Copy = isWide(&Phi) ? widened(Copy) : Copy;
            cast<PHINode>(Lane->Copies[&Phi])->addIncoming(Copy, EndOf(From));
          }
        });
  for (auto &[L, Counter, Preheader, HeaderEnd] : InnerLoops) {
    Preheader = EndOf(L->getLoopPreheader());
    HeaderEnd = Ends[L->getHeader()];
    B.SetInsertPoint(Ends[L->getLoopLatch()]->getTerminator());
    Counter->addIncoming(B.getInt64(0), Preheader);
    Counter->addIncoming(B.CreateNSWAdd(Counter, B.getInt64(1)),
                         B.GetInsertBlock());
  }
}

void BodyEmitter::forLanes(function_ref<void()> Visit) {
  for (Instance &Each : Lanes) {
    Lane = &Each;
    for (auto [Id, Counter] : zip(Current->Counters, Each.Counters))
      E.Emit.bind(Id, Counter);
    Visit();
  }
}

void BodyEmitter::forLanes(const Instruction &I, function_ref<void()> Visit) {
  if (!Current->Omitted.contains(&I))
    forLanes(Visit);
}

static Value *updateOf(PHINode *Outermost, const Loop &L) {
  return carrierIn(L, Outermost)->getIncomingValueForBlock(L.getLoopLatch());
}

/// Computes what comes from outside the statement, where it dominates every
/// use.
void BodyEmitter::prepareLane() {
  auto Import = [&](Value *V) {
    if (auto *From = dyn_cast<Instruction>(V);
        From && !M.U.isInvariant(From) && !Starts.count(From->getParent()))
      valueOf(From);
  };
  // Out of order, an iteration's updates are made apart, and then combined.
  States::State State =
      E.P.reducesOutOfOrder() ? Reductions.identity() : Reductions.current();
  for (auto [Phi, Running] : zip_first(Reductions.Phis, State))
    Lane->Copies[carrierIn(*Current->Parent, Phi)] = Running;
  for (BasicBlock *Block : Current->Blocks)
    for (Instruction &I : *Block) {
      if (Current->Omitted.contains(&I))
        continue;
      if (Block == Current->Parent->getHeader() && isa<PHINode>(I))
        valueOf(&I);
      else
        for_each(I.operands(), Import);
    }
  for (PHINode *Phi : Reductions.Phis)
    Import(updateOf(Phi, *Current->Parent));
}

void BodyEmitter::emit(const Statement &S,
                       ArrayRef<SmallVector<Value *, 4>> Instances,
                       Router Through, Widening Wide) {
  Current = &S;
  Vectors = Wide;
  Route = Through;
  Lanes.clear();
  for (ArrayRef<Value *> Counters : Instances)
    Lanes.emplace_back().Counters = Counters;
  Starts.clear();
  Ends.clear();
  InnerLoops.clear();
  Complete = E.Emit.newBlock();
  Abandon = E.Emit.newBlock();
  for (BasicBlock *Block : S.Blocks)
    Starts[Block] = E.Emit.newBlock();
  forLanes([&] { prepareLane(); });
  Before = B.GetInsertBlock();
  B.CreateBr(Starts[S.Blocks[0]]);

  for (BasicBlock *Block : M.Order)
    if (Starts.count(Block))
      copyBlock(*Block);
  connectPhis();
  B.SetInsertPoint(Complete);
  States::State Updated;
  for (PHINode *Phi : Reductions.Phis)
    Updated.push_back(valueOf(updateOf(Phi, *S.Parent)));
  if (E.P.reducesOutOfOrder())
    Updated = Reductions.combine(Reductions.current(), Updated);
  for (auto [V, Register] : zip_first(Updated, Reductions.Registers))
    B.CreateStore(V, Register);
  B.CreateBr(Abandon);
  B.SetInsertPoint(Abandon);
}
