//===- NanAwareExtremes.cpp - maxval and maxloc as flang inlines them -----===//
//
// When it optimises, flang writes these intrinsics so that a NaN is never
// chosen over a number, and with a mask so that the first element is always
// taken:
//
//   if (x > best || (best != best && x == x) || first) best = x, first = false;
//
// Unless an element is a NaN, or fails to beat the initial value, the first
// test alone gives the same result, and is a usual reduction. A check covers
// the rest.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Placeholders.h"
#include "Transforms/Transforms.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

static bool comparesWithItself(Value *V, CmpInst::Predicate How, Value *X) {
  auto *Test = dyn_cast<FCmpInst>(V);
  return Test && Test->getPredicate() == How && Test->getOperand(0) == X &&
         Test->getOperand(1) == X;
}

/// The value that Best has before the nest, if all its others come from Update.
/// With a flag First, that must be true only while Best has that value.
static Value *initialValue(Value *Best, Value *First, SelectInst &Update,
                           Scratch &U) {
  Value *Initial = nullptr;
  SetVector<std::pair<Value *, Value *>> Seen;
  Seen.insert({Best, First});
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    auto [V, Flag] = Seen[Next];
    if (V == &Update && (!Flag || match(Flag, m_Zero())))
      continue;
    auto *Phi = dyn_cast<PHINode>(V);
    auto *Twin = dyn_cast_or_null<PHINode>(Flag);
    if (!Phi || (Flag && (!Twin || Twin->getParent() != Phi->getParent())))
      return nullptr;
    for (auto [From, In] : zip(Phi->blocks(), Phi->incoming_values()))
      if (From != &U.prologue())
        Seen.insert(
            {In, Twin ? Twin->getIncomingValueForBlock(From) : nullptr});
      else if (std::exchange(Initial, In))
        return nullptr;
  }
  return Initial;
}

static bool simplify(SelectInst &Update, Scratch &U) {
  Value *New = Update.getTrueValue(), *Best = Update.getFalseValue();
  Value *Whole = Update.getCondition(), *Rest = Whole, *First = nullptr;
  Value *Left = nullptr, *Right = nullptr, *Last = nullptr;
  if (match(Rest, m_Or(m_Value(Left), m_Value(Right))) && isa<PHINode>(Right)) {
    Rest = Left;
    First = Right;
  }
  if (match(Rest, m_Or(m_Value(Left), m_And(m_Value(Right), m_Value(Last)))) &&
      comparesWithItself(Right, CmpInst::FCMP_UNE, Best) &&
      comparesWithItself(Last, CmpInst::FCMP_OEQ, New))
    Rest = Left;
  auto *Beats = dyn_cast<CmpInst>(Rest);
  if (Rest == Whole || !Beats || Beats->getOperand(0) != New ||
      Beats->getOperand(1) != Best ||
      (Beats->isFPPredicate() && !CmpInst::isOrdered(Beats->getPredicate())))
    return false;
  Value *Initial = initialValue(Best, First, Update, U);
  if (!Initial)
    return false;
  IRBuilder<> B(&Update);
  CheckCall::create(
      B,
      B.CreateCmp(First ? Beats->getPredicate() : CmpInst::FCMP_ORD, New,
                  Initial),
      CheckKind::Value);
  Whole->replaceAllUsesWith(Beats);
  return true;
}

Expected<bool> offload::simplifyNanAwareExtremes(Scratch &U) {
  bool Changed = false;
  for (Instruction &I : instructions(U.function()))
    if (auto *Update = dyn_cast<SelectInst>(&I))
      Changed |= simplify(*Update, U);
  return Changed;
}
