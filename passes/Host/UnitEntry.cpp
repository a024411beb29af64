//===- UnitEntry.cpp - The function that tries to run a unit --------------===//

#include "Analysis/Placeholders.h"
#include "Host/Guard.h"
#include "Host/Unit.h"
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
        Emit(B, *P.M.Unknowns, [this](Value *V) { return frozen(V); }) {}

  void run(const Images &Code);

private:
  Value *frozen(Value *V);
  void returnIf(Value *Condition, abi::Outcome Outcome);
  void declineIf(Value *Condition, StringRef Reason);
  Value *emitSpans();
  Value *emitInitialState();
  void emitFinalValues(Value *Trips, Value *State);
  Value *peek(Value *Address, Type *T, const DebugLoc &Where);
  void lowerPlaceholders();

  Plan &P;
  Scratch &U;
  Function &F;
  InnerPolicy Inner;
  Runtime &RT;
  const Function &Caller;
  IRBuilder<> B;
  Value *Frame;
  Emitter Emit;
  Constant *Unit = nullptr;
  SmallVector<Cell> Cells;
  DenseMap<Value *, Value *> Frozen;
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
  if (Inner.IfFailed)
    return returnIf(Condition, abi::RunInner);
  Emit.when(Condition, [&] {
    RT.call(B, "decline", {Frame, Unit, RT.text(Reason)});
    B.CreateRet(B.getInt64(abi::RunSerial));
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
               Emit.max(frozen(cast<CallInst>(A.Base)->getArgOperand(0)),
                        B.getInt64(8)));
  for (const Cell &C : Cells)
    AddRange(toWord(B, frozen(C.Address)), B.getInt64(C.Bytes));
  return storeWords(B, Words);
}

Value *EntryWriter::emitInitialState() {
  SmallVector<Value *> Words;
  for (const Fold &Each : P.M.Folds)
    for (PHINode *Phi : Each.Phis)
      Words.push_back(
          toWord(B, frozen(Phi->getIncomingValueForBlock(&U.prologue()))));
  if (P.Searches)
    Words.push_back(B.getInt64(INT64_MAX));
  return storeWords(B, Words);
}

/// Gives the epilogue the header's phis as they are when the loop ends.
void EntryWriter::emitFinalValues(Value *Trips, Value *State) {
  Type *Word = B.getInt64Ty();
  uint64_t Position = 0;
  auto Next = [&] {
    return B.CreateLoad(Word, B.CreateConstGEP1_64(Word, State, Position++));
  };
  DenseMap<PHINode *, Value *> Finals;
  for (const Fold &Each : P.M.Folds)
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
  Epilogue->getTerminator()->setOperand(0, B.getInt64(abi::RunDone));
  B.CreateBr(Epilogue);
}

Value *EntryWriter::peek(Value *Address, Type *T, const DebugLoc &Where) {
  Value *Word = storeWords(B, B.getInt64(0));
  RT.call(B, "peek",
          {Frame, Word, B.CreateFreeze(Address),
           B.getInt64(U.layout().getTypeStoreSize(T)),
           RT.site(Where ? Where : U.Location, Caller)},
          B.getInt64Ty());
  return B.CreateLoad(T, Word);
}

void EntryWriter::lowerPlaceholders() {
  for (Instruction &I : make_early_inc_range(U.prologue())) {
    I.dropPoisonGeneratingFlags();
    B.SetInsertPoint(&I);
    if (isa<LoadInst>(I))
      I.replaceAllUsesWith(peek(I.getOperand(0), I.getType(), I.getDebugLoc()));
    else if (placeholderKind(I) == Placeholder::Temporary)
      I.replaceAllUsesWith(RT.null());
    else if (placeholderKind(I) == Placeholder::None)
      continue;
    I.eraseFromParent();
  }
  for (CallInst *Result : placeholders(F, Placeholder::Result)) {
    Value *Address = Result->getArgOperand(0), *V = Result->getArgOperand(2);
    B.SetInsertPoint(Result);
    if (cast<ConstantInt>(Result->getArgOperand(1))->isOne()) {
      // The loop may never have stored to it, and then neither may we.
      Value *Old = peek(Address, V->getType(), Result->getDebugLoc());
      B.SetInsertPoint(SplitBlockAndInsertIfThen(
          B.CreateICmpNE(toWord(B, Old), toWord(B, B.CreateFreeze(V))),
          Result->getIterator(), false));
      RT.call(B, "acquire",
              {Frame, Address,
               B.getInt64(U.layout().getTypeStoreSize(V->getType())),
               B.getInt64(abi::ModeRead | abi::ModeWrite),
               RT.site(U.Location, Caller)});
    }
    B.CreateAlignedStore(V, Address, Align(1));
    Result->eraseFromParent();
  }
}

void EntryWriter::run(const Images &Code) {
  for (CallInst *C : placeholders(F, Placeholder::Cell))
    Cells.push_back({C->getArgOperand(0),
                     cast<ConstantInt>(C->getArgOperand(1))->getZExtValue(),
                     cast<ConstantInt>(C->getArgOperand(2))->isOne()});
  Unit = describeUnit(P, Code, Cells, Inner, RT, Caller);
  BasicBlock *Start = BasicBlock::Create(F.getContext(), "guard", &F);
  B.SetInsertPoint(Start);

  // Small runs should leave early, so the estimates come before the guard. If
  // they overflow, the guard will fail too.
  Emit.watchOverflow();
  Value *Work = emitWork(Emit, P);
  if (Inner.IfNarrow)
    returnIf(emitIsNarrow(Emit, Work, emitItems(Emit, P)), abi::RunInner);
  returnIf(B.CreateIsNull(
               RT.call(B, "consider", {Frame, Unit, Work}, B.getInt64Ty())),
           abi::RunSerial);

  for (CallInst *Required : placeholders(F, Placeholder::Require))
    declineIf(B.CreateNot(frozen(Required->getArgOperand(0))), "loop-step");
  Value *Wraps = emitIndicesWrap(Emit, P), *Trips = emitTrips(Emit, P);
  Value *Overlaps = emitRowsOverlap(Emit, P),
        *Depends = Emit.contains(P.Dependent);
  Value *Spans = emitSpans();
  declineIf(B.CreateOr(Wraps, Emit.overflowed()), "index-overflow");
  returnIf(B.CreateIsNull(Trips), abi::RunDone);
  declineIf(Overlaps, "overlapping-rows");
  declineIf(Depends, "dependence-at-these-sizes");

  SmallVector<Value *> Bases, Parameters;
  for (const Array &A : P.M.Arrays)
    Bases.push_back(A.Base && !A.Temporary ? toWord(B, frozen(A.Base))
                                           : B.getInt64(0));
  Bases.append(count_if(Cells, [](Cell &C) { return C.Written; }) + 1,
               B.getInt64(0));
  for (Value *V : driverParameters(P))
    Parameters.push_back(toWord(B, frozen(V)));
  Value *State = emitInitialState();
  Value *Call =
      storeWords(B, {storeWords(B, Bases), Spans, storeWords(B, Parameters),
                     State, Work, emitItems(Emit, P), emitLaunches(Emit, P)});
  Value *Outcome = RT.call(B, "run", {Frame, Unit, Call}, B.getInt64Ty());
  Emit.when(B.CreateICmpNE(Outcome, B.getInt64(abi::RunDone)),
            [&] { B.CreateRet(Outcome); });
  emitFinalValues(Trips, State);

  U.Evolution.reset();
  U.prologue().getTerminator()->setSuccessor(0, Start);
  removeUnreachableBlocks(F);
  lowerPlaceholders();
  for (Instruction &I : instructions(F))
    I.setDebugLoc({});
  F.setDoesNotThrow();
  U.S.Passes.simplify(F);
}

void offload::emitUnitEntry(Plan &P, const Images &Code, InnerPolicy Inner,
                            Runtime &RT, const Function &Caller) {
  EntryWriter(P, Inner, RT, Caller).run(Code);
}
