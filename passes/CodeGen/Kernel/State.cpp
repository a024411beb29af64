//===- State.cpp - The running values of reductions -----------------------===//

#include "CodeGen/Kernel/State.h"

using namespace llvm;
using namespace offload;

States::States(Entry &E) : E(E), B(E.B) {
  for (const Reduction &F : E.P.M.Reductions)
    for (PHINode *Phi : F.Phis) {
      Phis.push_back(Phi);
      Owners.push_back(&F);
      Registers.push_back(E.slot(Phi->getType()));
    }
  if (E.P.Searches)
    Registers.push_back(E.slot(B.getInt64Ty()));
}

static Value *startOf(PHINode &Phi, Entry &E) {
  Value *Start = E.parameter(Phi.getIncomingValueForBlock(&E.P.M.U.prologue()));
  return isa<UndefValue>(Start) ? Constant::getNullValue(Phi.getType()) : Start;
}

States::State States::identity() {
  State Result;
  for (const Reduction &F : E.P.M.Reductions)
    for (auto [Word, Phi] : enumerate(F.Phis)) {
      Value *Identity = F.identity(Word);
      Result.push_back(Identity ? Identity : startOf(*Phi, E));
    }
  if (E.P.Searches)
    Result.push_back(B.getInt64(INT64_MAX));
  return Result;
}

States::State States::initial(Value *IsFirst, const State &Otherwise) {
  State Result = Otherwise;
  for (auto [Word, Phi] :
       zip_first(MutableArrayRef(Result).take_front(Phis.size()), Phis))
    Word = B.CreateSelect(IsFirst, startOf(*Phi, E), Word);
  return Result;
}

States::State States::load(Value *Offset, Value *Index, bool IsForeign) {
  Value *Start = E.work(B.CreateAdd(
      Offset, B.CreateMul(Index, B.getInt64(8 * Registers.size()))));
  State Result;
  for (auto [Word, Register] : enumerate(Registers))
    Result.push_back(fromWord(
        B,
        B.CreateLoad(B.getInt64Ty(),
                     B.CreatePtrAdd(Start, B.getInt64(8 * Word)), IsForeign),
        Register->getAllocatedType()));
  return Result;
}

void States::store(const State &S, Value *Offset, Value *Index) {
  Value *Start = E.work(B.CreateAdd(
      Offset, B.CreateMul(Index, B.getInt64(8 * Registers.size()))));
  for (auto [Word, V] : enumerate(S))
    B.CreateStore(toWord(B, V), B.CreatePtrAdd(Start, B.getInt64(8 * Word)));
}

States::State States::current() {
  State Result;
  for (AllocaInst *Register : Registers)
    Result.push_back(B.CreateLoad(Register->getAllocatedType(), Register));
  return Result;
}

void States::setCurrent(const State &S) {
  for (auto [V, Register] : zip(S, Registers))
    B.CreateStore(V, Register);
}

States::State States::mix(const State &Scans, const State &Rest) const {
  State Result = Rest;
  for (auto [Word, F] : enumerate(Owners))
    if (F->IsScan)
      Result[Word] = Scans[Word];
  return Result;
}

States::State States::combine(const State &Earlier, const State &Later) {
  State Result;
  for (const Reduction &F : E.P.M.Reductions) {
    size_t First = Result.size(), Words = F.Phis.size();
    append_range(Result, F.combine(B, ArrayRef(Earlier).slice(First, Words),
                                   ArrayRef(Later).slice(First, Words)));
  }
  if (E.P.Searches)
    Result.push_back(E.Emit.min(Earlier.back(), Later.back()));
  return Result;
}

States::State States::combineCounts(const State &Earlier, const State &Later) {
  State Both = combine(Earlier, Later);
  size_t First = 0;
  for (const Reduction &F : E.P.M.Reductions) {
    size_t Words = F.Phis.size();
    Value *IsAccurate = F.isAccurate(B, ArrayRef(Later).slice(First, Words),
                                     ArrayRef(Both).slice(First, Words));
    if (!isa<Constant>(IsAccurate))
      E.Emit.rarely(B.CreateNot(IsAccurate), [&] { E.fail(abi::FailValue); });
    First += Words;
  }
  return Both;
}

void States::forGroup(function_ref<void(Value *)> Visit) {
  Value *First = B.CreateMul(E.Thread, B.getInt64(abi::Fanout));
  E.Emit.loop(
      First,
      E.Emit.min(B.CreateAdd(First, B.getInt64(abi::Fanout)), E.Control.Count),
      B.getInt64(1), Visit);
}

static Value *hasGroup(Entry &E) {
  return E.B.CreateICmpULT(E.B.CreateMul(E.Thread, E.B.getInt64(abi::Fanout)),
                           E.Control.Count);
}

void States::combineLevel(bool IsCounting) {
  E.returnUnless(hasGroup(E));
  setCurrent(identity());
  forGroup([&](Value *Index) {
    State Next = load(E.Control.In, Index);
    // A thread ends a scan with all that came before it.
    setCurrent(IsCounting ? combineCounts(current(), Next)
                          : mix(Next, combine(current(), Next)));
  });
  store(current(), E.Control.Out, E.Thread);
}

void States::spreadLevel() {
  E.returnUnless(hasGroup(E));
  setCurrent(identity());
  E.Emit.when(B.CreateICmpUGT(E.Control.Count, B.getInt64(abi::Fanout)),
              [&] { setCurrent(load(E.Control.Out, E.Thread)); });
  forGroup([&](Value *Index) {
    State Before = current(), Own = load(E.Control.In, Index);
    store(Before, E.Control.In, Index);
    setCurrent(combineCounts(Before, Own));
  });
}
