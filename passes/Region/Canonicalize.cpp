//===- Canonicalize.cpp - Bring regions into the form that is analysed ----===//

#include "Region/Canonicalize.h"
#include "Region/KnownCalls.h"
#include "Region/Markers.h"
#include "Region/PointerChoices.h"
#include "Region/Regions.h"
#include "Support/Limits.h"
#include "Support/Remarks.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace offload;

/// Inlining can turn a call through a pointer into a direct one, so it repeats.
static constexpr unsigned InliningRounds = 4;

Canonicalizer::~Canonicalizer() {
  for (auto [Original, Copy] : Flattened)
    if (Copy)
      Copy->eraseFromParent();
}

/// Hints would stand between a branch and its condition.
static void dropHints(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Hint = dyn_cast<IntrinsicInst>(&I);
    if (!Hint)
      continue;
    switch (Hint->getIntrinsicID()) {
    case Intrinsic::expect:
    case Intrinsic::expect_with_probability:
      Hint->replaceAllUsesWith(Hint->getArgOperand(0));
      break;
    case Intrinsic::is_constant:
      Hint->replaceAllUsesWith(ConstantInt::getBool(
          F.getContext(), isa<ConstantData>(Hint->getArgOperand(0))));
      break;
    default:
      continue;
    }
    Hint->eraseFromParent();
  }
}

/// C++20 compares iterators as `(a <=> b) < 0`.
static void foldThreeWayComparisons(Function &F) {
  using namespace PatternMatch;
  for (Instruction &I : instructions(F)) {
    auto *Test = dyn_cast<ICmpInst>(&I);
    Value *Same = nullptr, *Less = nullptr;
    if (!Test || Test->isUnsigned() || !match(Test->getOperand(1), m_Zero()) ||
        !match(Test->getOperand(0),
               m_SExtOrSelf(
                   m_Select(m_Value(Same), m_Zero(),
                            m_Select(m_Value(Less), m_AllOnes(), m_One())))))
      continue;
    auto *Equality = dyn_cast<ICmpInst>(Same),
         *Order = dyn_cast<ICmpInst>(Less);
    if (Equality && Order && Equality->getPredicate() == CmpInst::ICMP_EQ &&
        ICmpInst::isLT(Order->getPredicate()) &&
        equal(Equality->operand_values(), Order->operand_values()))
      Test->replaceAllUsesWith(IRBuilder<>(Test).CreateICmp(
          Order->isSigned() || Test->isEquality()
              ? Test->getPredicate()
              : Test->getUnsignedPredicate(),
          Order->getOperand(0), Order->getOperand(1)));
  }
}

void Canonicalizer::simplify(Function &F) {
  dropHints(F);
  S.Passes.simplify(F);
  foldThreeWayComparisons(F);
  for (unsigned Round = 0; Round < 3 && splitPointerChoices(F); ++Round)
    S.Passes.simplify(F);
  if (any_of(F, [](BasicBlock &Block) {
        return any_of(Block.phis(), [](PHINode &Phi) {
          return any_of(Phi.incoming_values(), IsaPred<ConstantInt>);
        });
      }))
    S.Passes.threadJumps(F, limits::UsualThreading);
}

Function *Canonicalizer::flattened(Function &Callee) {
  if (auto [Known, New] = Flattened.try_emplace(&Callee, nullptr); !New)
    return Known->second;
  if (Callee.isDeclaration() || Callee.isInterposable() || Callee.isVarArg() ||
      Callee.isPresplitCoroutine() || Callee.hasFnAttribute(Attribute::Naked) ||
      Callee.getInstructionCount() > limits::InlinedCallee ||
      !isInlineViable(Callee).isSuccess())
    return nullptr;

  ValueToValueMapTy Map;
  Function *Copy = CloneFunction(&Callee, Map);
  Copy->setLinkage(GlobalValue::InternalLinkage);
  Copy->setComdat(nullptr);
  Copy->removeFnAttr(Attribute::OptimizeNone);
  Copy->removeFnAttr(Attribute::NoInline);
  eraseMarkers(*Copy); // Its regions become part of the caller's.
  S.Passes.simplify(*Copy);
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(*Copy))
    if (auto *Call = dyn_cast<CallBase>(&I))
      Calls.push_back(Call);
  size_t Size = Copy->getInstructionCount();
  for (CallBase *Call : Calls) {
    Function *Inner = Call->getCalledFunction();
    if (Size <= limits::InlinedCallee && inlineCall(*Call))
      Size += Flattened.lookup(Inner)->getInstructionCount();
  }
  simplify(*Copy);
  if (Copy->getInstructionCount() > limits::InlinedCallee) {
    Copy->eraseFromParent();
    return nullptr;
  }
  return Flattened[&Callee] = Copy;
}

bool Canonicalizer::inlineCall(CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  if (!Callee || Callee == Call.getFunction() || Call.doesNotReturn() ||
      markerKind(Call) != Marker::None ||
      classifyCall(Call) != CallKind::Unknown)
    return false;
  // Code for the base processor runs on any; clang lists features in order.
  auto Features = [](const Function &F) {
    return split(F.getFnAttribute("target-features").getValueAsString(), ',');
  };
  if (!all_of(Features(*Callee), [&](StringRef Feature) {
        return Feature.empty() ||
               is_contained(Features(*Call.getFunction()), Feature);
      }))
    return false;
  Function *Body = flattened(*Callee);
  if (!Body)
    return false;
  Call.setCalledFunction(Body);
  InlineFunctionInfo Info;
  if (InlineFunction(Call, Info).isSuccess())
    return true;
  Call.setCalledFunction(Callee);
  return false;
}

/// One that is left in a landing pad would keep its object in memory.
static bool isDestructor(const CallBase &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  return Name.ends_with("D1Ev") || Name.ends_with("D2Ev");
}

bool Canonicalizer::run(Function &F) {
  // The rest of an -O0 pipeline leaves the function alone in any case.
  F.removeFnAttr(Attribute::OptimizeNone);
  simplify(F);
  if (Regions(F).fault())
    S.Passes.threadJumps(F, limits::DesperateThreading);
  if (auto Fault = Regions(F).fault()) {
    Remarks(F).error(Fault->Where, Fault->Message);
    return false;
  }

  for (unsigned Round = 0; Round < InliningRounds; ++Round) {
    Regions Found(F);
    SmallVector<CallBase *> Calls;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (Found.contains(I.getParent()) ||
            (Found.followsUnwinding(I.getParent()) && isDestructor(*Call)))
          Calls.push_back(Call);
    bool Changed = false;
    size_t Size = F.getInstructionCount();
    for (CallBase *Call : Calls) {
      Function *Callee = Call->getCalledFunction();
      if (Size > limits::InlinedTotal || !inlineCall(*Call))
        continue;
      Size += Flattened.lookup(Callee)->getInstructionCount();
      Changed = true;
    }
    if (!Changed)
      break;
    simplify(F);
  }
  Regions Split(F);
  S.Passes.normalizeLoops(F);
  return true;
}
