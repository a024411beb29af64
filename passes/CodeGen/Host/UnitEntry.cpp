//===- UnitEntry.cpp - The function that tries to run a unit --------------===//

#include "CodeGen/Host/Guard.h"
#include "CodeGen/Host/Prologue.h"
#include "CodeGen/Host/Unit.h"
#include "Scratch/Names.h"
#include "Scratch/Placeholders.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

namespace {

class EntryWriter {
public:
  EntryWriter(Plan &P, InnerPolicy Inner, Runtime &RT, const Function &Caller)
      : P(P), U(P.M.U), F(U.function()), Inner(Inner), RT(RT), Caller(Caller),
        B(F.getContext()), Frame(F.getArg(Scratch::FrameArgument)),
        Emit(B, *P.M.Symbols, [this](Value *V) { return frozen(V); }),
        Start(U, RT, Caller) {}

  GlobalVariable *run(const Images &Code);

private:
  Value *frozen(Value *V);
  void returnIf(Value *Condition, abi::Outcome Outcome);
  void declineIf(Value *Condition, StringRef Reason);
  Value *emitSpans();
  Value *emitInitialState();
  void emitFinalValues(Value *Trips, Value *State, Value *Outcome);
  void refuseTraps();
  void expect(ResultCall &Result, Value *Work);
  void store(ResultCall &Result);
  void lowerResults(Value *Outcome, Value *Work);

  Plan &P;
  Scratch &U;
  Function &F;
  InnerPolicy Inner;
  Runtime &RT;
  const Function &Caller;
  IRBuilder<> B;
  Value *Frame;
  Emitter Emit;
  Prologue Start;
  GlobalVariable *Unit = nullptr;
  SmallVector<HoistedAccess> HoistedAccesses;
  DenseMap<Value *, Value *> Frozen;
  DenseMap<ResultCall *, std::string> ResultNames;
};

} // namespace

/// The prologue computes things that the serial code might not have.
Value *EntryWriter::frozen(Value *V) {
  Value *&Known = Frozen[V];
  if (!Known)
    Known = IRBuilder<>(U.prologue().getTerminator()).CreateFreeze(V);
  return Known;
}

void EntryWriter::returnIf(Value *Condition, abi::Outcome Outcome) {
  Emit.when(Condition, [&] { B.CreateRet(B.getInt64(Outcome)); });
}

void EntryWriter::declineIf(Value *Condition, StringRef Reason) {
  if (P.isOptional())
    return returnIf(Condition, abi::RunInner);
  Emit.when(Condition, [&] {
    RT.call(B, Inner.IfFailed ? "decline_outer" : "decline",
            {Frame, Unit, RT.text(Reason)});
    B.CreateRet(B.getInt64(Inner.IfFailed ? abi::RunInner : abi::RunSerial));
  });
}

Value *EntryWriter::emitSpans() {
  SmallVector<Value *, 32> Words;
  auto AddRange = [&](Value *Offset, Value *Bytes) {
    Value *Zero = B.getInt64(0), *One = B.getInt64(1);
    Words.append({Offset, Bytes, Zero, Zero, One, One});
  };
  for (const SpanPlan &Span : P.Spans)
    append_range(Words, emitSpan(Emit, Span));
  for (const Array &A : P.M.Arrays)
    if (A.Temporary) // Never empty, so that a stray access has somewhere to go.
      AddRange(B.getInt64(0),
               Emit.max(frozen(cast<TemporaryCall>(A.Base)->bytes()),
                        B.getInt64(8)));
  for (const HoistedAccess &C : HoistedAccesses)
    AddRange(toWord(B, frozen(C.Address)), B.getInt64(C.Bytes));
  return storeWords(B, Words);
}

Value *EntryWriter::emitInitialState() {
  SmallVector<Value *> Words;
  for (const Reduction &Each : P.M.Reductions)
    for (PHINode *Phi : Each.Phis)
      Words.push_back(
          toWord(B, frozen(Phi->getIncomingValueForBlock(&U.prologue()))));
  if (P.Searches)
    Words.push_back(B.getInt64(INT64_MAX));
  return storeWords(B, Words);
}

/// Gives the epilogue the header's phis as they are when the loop ends.
void EntryWriter::emitFinalValues(Value *Trips, Value *State, Value *Outcome) {
  Type *Word = B.getInt64Ty();
  uint64_t Position = 0;
  auto Next = [&] {
    return B.CreateLoad(Word, B.CreateConstGEP1_64(Word, State, Position++));
  };
  DenseMap<PHINode *, Value *> Finals;
  for (const Reduction &Each : P.M.Reductions)
    for (PHINode *Phi : Each.Phis)
      Finals[Phi] = fromWord(B, Next(), Phi->getType());
  if (P.Searches)
    Trips = Emit.min(Trips, Next());
  for (auto &[Phi, Steps] : P.M.Steps)
    if (Phi->getParent() == U.root().getHeader())
      Finals[Phi] = B.CreateAdd(
          Steps.Start,
          B.CreateMul(B.CreateTrunc(Trips, Phi->getType()), Steps.Step));

  BasicBlock *Epilogue = U.root().getUniqueExitBlock();
  for (PHINode &Closing : make_early_inc_range(Epilogue->phis())) {
    Closing.replaceAllUsesWith(Closing.getIncomingValue(0));
    Closing.eraseFromParent();
  }
  for (auto [Phi, Final] : Finals)
    Phi->replaceAllUsesWith(Final);
  Epilogue->getTerminator()->setOperand(0, Outcome);
  B.CreateBr(Epilogue);
}

/// Tells OFFLOAD_VERIFY what the device made of a scalar.
void EntryWriter::expect(ResultCall &Result, Value *Work) {
  Value *Address = Result.address(), *V = Result.stored();
  std::string Name = ResultNames.lookup(&Result);
  bool Rounds = any_of(P.M.Reductions, [](const Reduction &Each) {
    return Each.Combine && rounds(*Each.Combine);
  });
  constexpr uint64_t InstructionsForTerm = 4;
  RT.call(B, "expect",
          {Frame, RT.text(Name.empty() ? "a result of the loop" : Name),
           Address, toWord(B, B.CreateFreeze(V)),
           B.getInt64(elementKind(V->getType())),
           Rounds ? B.CreateUDiv(Work, B.getInt64(InstructionsForTerm))
                  : B.getInt64(0)});
}

void EntryWriter::store(ResultCall &Result) {
  Value *Address = Result.address(), *V = Result.stored();
  if (Result.isPromoted()) {
    // The loop may never have stored to it, and then neither may we.
    Value *Old = Start.peek(B, Address, V->getType(), Result.getDebugLoc());
    B.SetInsertPoint(SplitBlockAndInsertIfThen(
        B.CreateICmpNE(toWord(B, Old), toWord(B, B.CreateFreeze(V))),
        B.GetInsertPoint(), false));
    RT.call(B, "acquire",
            {Frame, Address,
             B.getInt64(U.layout().getTypeStoreSize(V->getType())),
             B.getInt64(abi::ModeRead | abi::ModeWrite),
             RT.site(U.Origin.Location, Caller)});
  }
  B.CreateAlignedStore(V, Address, Align(1));
}

void EntryWriter::lowerResults(Value *Outcome, Value *Work) {
  for (ResultCall *Result : placeholders<ResultCall>(F)) {
    B.SetInsertPoint(Result);
    Instruction *Done = nullptr, *Aside = nullptr;
    SplitBlockAndInsertIfThenElse(
        B.CreateICmpEQ(Outcome, B.getInt64(abi::RunDone)),
        Result->getIterator(), &Done, &Aside);
    B.SetInsertPoint(Done);
    store(*Result);
    B.SetInsertPoint(Aside);
    if (hasScalarResults(P))
      expect(*Result, Work);
    Result->eraseFromParent();
  }
}

/// `if (d != 0) x[i] /= 1 / d` divides in the prologue whatever d is. So with
/// traps on, the function returns before it does anything else.
void EntryWriter::refuseTraps() {
  B.SetInsertPointPastAllocas(&F);
  Value *Traps = B.CreateIsNotNull(RT.call(B, "traps", {}, B.getInt64Ty()));
  Instruction *End = SplitBlockAndInsertIfThen(Traps, B.GetInsertPoint(),
                                               /*Unreachable=*/true);
  B.SetInsertPoint(End);
  Value *Wanted = B.CreateIsNotNull(RT.call(
      B, "consider", {Frame, Unit, B.getInt64(INT64_MAX)}, B.getInt64Ty()));
  B.SetInsertPoint(
      SplitBlockAndInsertIfThen(Wanted, End->getIterator(), false));
  RT.call(B, "decline", {Frame, Unit, RT.text("floating-point-mode")});
  ReplaceInstWithInst(
      End, ReturnInst::Create(F.getContext(), B.getInt64(abi::RunSerial)));
}

GlobalVariable *EntryWriter::run(const Images &Code) {
  // The prologue's addresses and the caller's loop are still as they were.
  for (ResultCall *Result : placeholders<ResultCall>(F))
    ResultNames[Result] = resultName(*Result, U);
  for (HoistedAccessCall *C : placeholders<HoistedAccessCall>(F))
    HoistedAccesses.push_back({C->address(), C->bytes(), C->isWritten()});
  Unit = describeUnit(P, Code, HoistedAccesses, Inner, RT, Caller);
  BasicBlock *Guard = BasicBlock::Create(F.getContext(), "guard", &F);
  B.SetInsertPoint(Guard);

  // Small runs should leave early, so the estimates come before the guard. If
  // they overflow, the guard will fail too.
  Emit.watchOverflow();
  if (P.Aim == Plan::Goal::Gpu) {
    returnIf(B.CreateIsNull(RT.call(B, "has_gpu", {}, B.getInt64Ty())),
             abi::RunInner);
    returnIf(emitMisfitsOneGroup(Emit, P), abi::RunInner);
  }
  Value *Work = emitWork(Emit, P);
  if (P.Aim == Plan::Goal::Threads)
    returnIf(
        B.CreateIsNull(RT.call(B, "tiles_time",
                               {Work, emitTrips(Emit, P), emitItems(Emit, P)},
                               B.getInt64Ty())),
        abi::RunInner);
  if (Inner.IfNarrow) {
    Value *Items = emitItems(Emit, P);
    Emit.when(emitIsNarrow(Emit, Work, Items), [&] {
      Value *Stays = B.getFalse();
      if (any_of(P.Kernels[0]->Variants,
                 [](const Variant &V) { return V.Shape.Doublings; }))
        Stays = B.CreateAnd(
            B.CreateIsNotNull(RT.call(B, "has_gpu", {}, B.getInt64Ty())),
            emitSuitsGroups(Emit, Work, Items));
      returnIf(B.CreateNot(Stays), abi::RunInner);
    });
  }
  returnIf(B.CreateIsNull(
               RT.call(B, "consider", {Frame, Unit, Work}, B.getInt64Ty())),
           abi::RunSerial);

  BasicBlock *Late = B.GetInsertBlock();
  for (Function *Math : U.Speculated.MathFunctions)
    declineIf(
        B.CreateIsNotNull(RT.call(B, "is_replaced", Math, B.getInt64Ty())),
        "replaced-function");
  for (RequireCall *Required : placeholders<RequireCall>(F))
    declineIf(B.CreateNot(frozen(Required->holds())), Required->reason());
  Value *Wraps = emitIndicesWrap(Emit, P), *Trips = emitTrips(Emit, P);
  Value *Overlaps = emitRowsOverlap(Emit, P),
        *Depends = Emit.contains(P.Dependent);
  Value *Spans = emitSpans();
  declineIf(B.CreateOr(Wraps, Emit.overflowed()), "index-overflow");
  returnIf(B.CreateIsNull(Trips), abi::RunDone);
  declineIf(Start.hasUnreadable(B), "unreadable-memory");
  declineIf(Overlaps, "overlapping-rows");
  declineIf(Depends, "dependence-at-these-sizes");

  SmallVector<Value *> Bases, Parameters;
  for (const Array &A : P.M.Arrays)
    Bases.push_back(A.Base && !A.Temporary ? toWord(B, frozen(A.Base))
                                           : B.getInt64(0));
  Bases.append(
      count_if(HoistedAccesses, [](HoistedAccess &C) { return C.Written; }) + 1,
      B.getInt64(0));
  for (Value *V : driverParameters(P))
    Parameters.push_back(toWord(B, frozen(V)));
  Value *State = emitInitialState();
  Value *Call =
      storeWords(B, {storeWords(B, Bases), Spans, storeWords(B, Parameters),
                     State, Work, emitItems(Emit, P), emitLaunches(Emit, P)});
  Value *Outcome = RT.call(B, "run", {Frame, Unit, Call}, B.getInt64Ty());
  Emit.when(B.CreateAnd(B.CreateICmpNE(Outcome, B.getInt64(abi::RunDone)),
                        B.CreateICmpNE(Outcome, B.getInt64(abi::RunVerify))),
            [&] { B.CreateRet(Outcome); });
  emitFinalValues(Trips, State, Outcome);

  U.Evolution.reset();
  U.prologue().getTerminator()->setSuccessor(0, Guard);
  EliminateUnreachableBlocks(F);
  Start.lower(Late);
  lowerResults(Outcome, Work);
  if (Start.computesWithFloats())
    refuseTraps();
  for (Instruction &I : instructions(F))
    I.setDebugLoc({});
  F.setDoesNotThrow();
  U.S.Passes.simplify(F);
  return Unit;
}

bool offload::hasScalarResults(const Plan &P) {
  return !P.M.Reductions.empty() || P.Searches;
}

GlobalVariable *offload::emitUnitEntry(Plan &P, const Images &Code,
                                       InnerPolicy Inner, Runtime &RT,
                                       const Function &Caller) {
  return EntryWriter(P, Inner, RT, Caller).run(Code);
}
