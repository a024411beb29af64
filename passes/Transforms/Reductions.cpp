//===- Reductions.cpp - Prepare reductions and scans ----------------------===//
//
// Every phi of the outermost loop that is no induction variable must be one of:
//
//   sum += x[i];                          arithmetic
//   if (x[i] < best) best = x[i];         a selection, see Selections.h
//   if (x[i] > 0) last = i;               a last value
//   level = keep * level + x[i];          linear, see LinearRecurrences.h
//
// It is a scan if iterations also use the running value. This fills in
// Recurrences::Reductions, and changes the flags of the updates so that they
// may be regrouped.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Reductions.h"
#include "Scratch/Names.h"
#include "Scratch/Placeholders.h"
#include "Support/Refusal.h"
#include "Transforms/LinearRecurrences.h"
#include "Transforms/Selections.h"
#include "Transforms/Transforms.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include <list>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

namespace {

/// A phi that one associative operation updates, any number of times on any
/// path, with operands that do not depend on it.
struct Arithmetic {
  static std::optional<Arithmetic> match(PHINode &Phi, Loop &L, Scratch &U);

  bool rounds() const {
    return Combine == ReductionOp::FAdd || Combine == ReductionOp::FMultiply;
  }
  void relax() const {
    for (Instruction *Step : Steps)
      Step->setHasAllowReassoc(true);
  }
  /// Threads start from the identity, so their partial results are ones that
  /// the serial loop never has: they may wrap although its own do not.
  void dropPromises() const {
    for (Instruction *I : concat<Instruction *const>(Steps, Casts))
      if (!isa<FPMathOperator>(I))
        I->dropPoisonGeneratingFlags();
  }

  ReductionOp Combine;
  SmallVector<Instruction *> Steps, Casts;
};

} // namespace

/// Whether the operation still works through this conversion, which C inserts
/// around arithmetic on a char, short, bool or float.
static bool survives(Instruction &Cast, ReductionOp Combine, PHINode &Phi,
                     Value *Next) {
  bool IsBool =
      Phi.getType()->isIntegerTy() && all_of(Phi.users(), [&](User *Use) {
        return Use->getType()->isIntegerTy(1) ||
               isa<PHINode, SelectInst, CallInst>(Use);
      });
  if (isa<FPExtInst, FPTruncInst>(Cast))
    return Cast.getType()->getScalarSizeInBits() >=
           Phi.getType()->getScalarSizeInBits();
  // An int that is only tested may start as any number, so every iteration must
  // turn it into zero or one.
  IsBool &=
      Phi.getType()->isIntegerTy(8) ||
      (isa<ZExtInst>(Next) && cast<ZExtInst>(Next)->getSrcTy()->isIntegerTy(1));
  if (IsBool && (Combine == ReductionOp::And || Combine == ReductionOp::Or))
    return isa<ZExtInst, TruncInst>(Cast) ||
           (isa<ICmpInst>(Cast) && match(Cast.getOperand(1), m_Zero()) &&
            cast<ICmpInst>(Cast).getPredicate() == CmpInst::ICMP_NE);
  return isa<ZExtInst, SExtInst, TruncInst>(Cast) && isModular(Combine) &&
         Cast.getType()->getIntegerBitWidth() >=
             Phi.getType()->getIntegerBitWidth();
}

std::optional<Arithmetic> Arithmetic::match(PHINode &Phi, Loop &L, Scratch &U) {
  ForwardSlice Affected(&Phi, L, U);
  auto IsAffected = [&](Value *V) { return Affected.All.contains(V); };
  std::optional<ReductionOp> Combine;
  SmallVector<Instruction *> Steps, Casts;
  SetVector<Value *> Web;
  Web.insert(Phi.getIncomingValueForBlock(L.getLoopLatch()));
  for (size_t Index = 0; Index < Web.size(); ++Index) {
    if (Web[Index] == &Phi)
      continue;
    if (!Affected.Data.contains(Web[Index]) ||
        Affected.Controlled.contains(Web[Index]))
      return std::nullopt;
    auto *I = cast<Instruction>(Web[Index]);
    if (isa<PHINode>(I) ||
        (isa<SelectInst>(I) && !IsAffected(I->getOperand(0)) &&
         IsAffected(I->getOperand(1)) && IsAffected(I->getOperand(2)))) {
      Web.insert(I->op_begin() + isa<SelectInst>(I), I->op_end());
      continue;
    }
    if (count_if(I->operands(), IsAffected) != 1)
      return std::nullopt;
    Value *Running = *find_if(I->operands(), IsAffected);
    Web.insert(Running);
    if (isa<CastInst, ICmpInst>(I)) {
      Casts.push_back(I);
      continue;
    }
    std::optional<ReductionOp> Step = reductionOpOf(*I, Running);
    if (!Step || (Combine && Combine != Step))
      return std::nullopt;
    Combine = Step;
    Steps.push_back(I);
  }
  if (!Combine || !all_of(Casts, [&](Instruction *Cast) {
        return survives(*Cast, *Combine, Phi, Web[0]);
      }))
    return std::nullopt;
  return Arithmetic{*Combine, Steps, Casts};
}

/// `trunc(c ? ext a : ext b)` hides a choice between chars or shorts.
static void narrowChoices(Scratch &U) {
  for (Instruction *I : U.body()) {
    Value *Condition = nullptr, *A = nullptr, *B = nullptr;
    if (match(I, m_Trunc(m_Select(m_Value(Condition), m_ZExtOrSExt(m_Value(A)),
                                  m_ZExtOrSExt(m_Value(B))))) &&
        A->getType() == I->getType() && B->getType() == I->getType())
      I->replaceAllUsesWith(IRBuilder<>(I).CreateSelect(Condition, A, B));
  }
}

static Error refuseCarried(Reason Why, PHINode &Phi, Scratch &U) {
  std::optional<std::string> Variable = carriedName(Phi, U);
  Value *Next = Phi.getIncomingValueForBlock(U.root().getLoopLatch());
  // It may stand for the array element that the last iteration stored.
  if (!Variable && Why == Reason::CarriedScalar)
    for (User *Use : Next->users())
      if (auto *Store = dyn_cast<StoreInst>(Use)) {
        std::string Name = arrayName(accessBase(*Store), Store, U);
        return refuse(Reason::Dependence, Store,
                      Name.empty() ? "an array" : Name);
      }
  std::string Name = Variable && !Variable->empty() ? *Variable : "a value";
  auto HasLine = [](Instruction *I) {
    return I && !isa<PHINode>(I) && I->getDebugLoc() &&
           I->getDebugLoc().getLine();
  };
  if (HasLine(dyn_cast<Instruction>(Next)))
    return refuse(Why, cast<Instruction>(Next), Name);
  for (Instruction *I : U.body())
    if (is_contained(I->operands(), &Phi) && HasLine(I))
      return refuse(Why, I, Name);
  return refuse(Why, nullptr, Name);
}

/// Decides which reductions are scans. A scan's steps are counted before any
/// running value is known, so they may not depend on another reduction.
static Error findScans(Scratch &U) {
  Recurrences &Carried = U.Carried;
  BasicBlock *Latch = U.root().getLoopLatch();
  SmallVector<ForwardSlice, 1> Effects;
  for (Reduction &F : Carried.Reductions)
    Effects.emplace_back(F.Phis, U.root(), U);
  auto Feeds = [&](size_t Source, const Reduction &Target) {
    return &Carried.Reductions[Source] != &Target &&
           any_of(Target.Phis, [&](PHINode *Phi) {
             return Effects[Source].All.contains(
                 Phi->getIncomingValueForBlock(Latch));
           });
  };
  for (auto [Index, F] : enumerate(Carried.Reductions)) {
    size_t Source = Index;
    // Linear steps do not commute, so their runs must be consecutive too.
    F.IsScan = F.IsLinear ||
               any_of(Carried.Reductions,
                      [&](Reduction &Other) { return Feeds(Source, Other); }) ||
               any_of(Effects[Index].All, [](const Value *V) {
                 const auto *I = cast<Instruction>(V);
                 return isa<StoreInst>(I)
                            ? !isa<AllocaInst>(accessBase(*I))
                            : isa<CheckCall>(I) || isa<StayCall>(I);
               });
    // With a wrong running value, such a loop might never end.
    bool Bounds = any_of(Effects[Index].All, [&](const Value *V) {
      const auto *Branch = dyn_cast<BranchInst>(V);
      return Branch && Branch->isConditional() &&
             Effects[Source].Data.contains(Branch) &&
             U.Loops.getLoopFor(Branch->getParent())
                 ->isLoopExiting(Branch->getParent());
    });
    if (Bounds)
      return refuseCarried(Reason::CarriedScalar, *F.Phis[0], U);
    if (F.IsScan)
      Carried.FromScan.insert(Effects[Index].Data.begin(),
                              Effects[Index].Data.end());
  }
  for (Reduction &F : Carried.Reductions)
    for (size_t Source = 0; Source < Carried.Reductions.size(); ++Source)
      if (F.IsScan && Feeds(Source, F))
        return refuseCarried(Reason::CarriedScalar, *F.Phis[0], U);
  return Error::success();
}

/// The addition of `a[i] += x` in a loop that leaves i alone.
static Instruction *additionInPlace(StoreInst &Store, Loop &L, Scratch &U) {
  auto *Sum = dyn_cast<Instruction>(Store.getValueOperand());
  const SCEV *Place = U.Evolution->getSCEV(Store.getPointerOperand());
  if (!Sum || !Sum->hasOneUse() || !U.Evolution->isLoopInvariant(Place, &L))
    return nullptr;
  for (Value *Operand : Sum->operands())
    if (auto *Old = dyn_cast<LoadInst>(Operand);
        Old && Old->hasOneUse() &&
        U.Evolution->getSCEV(Old->getPointerOperand()) == Place &&
        reductionOpOf(*Sum, Old) == ReductionOp::FAdd)
      return Sum;
  return nullptr;
}

/// Lets the floating-point sums of innermost loops be reordered.
static void relaxInnerSums(Scratch &U) {
  for (Instruction *I : U.body()) {
    Loop &L = *U.Loops.getLoopFor(I->getParent());
    if (!L.isInnermost())
      continue;
    if (auto *Store = dyn_cast<StoreInst>(I)) {
      if (Instruction *Sum = additionInPlace(*Store, L, U))
        Sum->setHasAllowReassoc(true);
    } else if (isa<PHINode>(I) && I->getParent() == L.getHeader() &&
               I->getType()->isFloatingPointTy()) {
      if (auto Sum = Arithmetic::match(cast<PHINode>(*I), L, U);
          Sum && Sum->rounds())
        Sum->relax();
    }
  }
}

SmallVector<PHINode *> offload::findTrueRecurrences(Scratch &U) {
  if (U.MayCarry)
    return {};
  narrowChoices(U);
  SmallVector<PHINode *> Result;
  for (PHINode &Phi : U.root().getHeader()->phis()) {
    if ((U.Evolution->isSCEVable(Phi.getType()) &&
         isa<SCEVAddRecExpr>(U.Evolution->getSCEV(&Phi))) ||
        Arithmetic::match(Phi, U.root(), U) || isLinearRecurrence(Phi, U))
      continue;
    if (Overwrites Web(Phi, U); !Web.isIndependent() && !Web.matchKey())
      Result.push_back(&Phi);
  }
  return Result;
}

Expected<bool> offload::findReductions(Scratch &U) {
  Recurrences &Carried = U.Carried;
  if (U.MayCarry) {
    for (PHINode &Phi : U.root().getHeader()->phis())
      if (!Carried.Steps.count(&Phi))
        Carried.Reductions.push_back({{}, {}, {&Phi}});
    return false;
  }
  narrowChoices(U);
  SmallVector<PHINode *> Linear;
  std::list<Overwrites> Others;
  for (PHINode &Phi : U.root().getHeader()->phis()) {
    if (Carried.Steps.count(&Phi))
      continue;
    std::optional<Arithmetic> Sum = Arithmetic::match(Phi, U.root(), U);
    if (!Sum) {
      if (!isLinearRecurrence(Phi, U))
        Others.emplace_back(Phi, U);
      else if (Phi.getType()->isFloatingPointTy() && U.S.Opts.StrictFp)
        return refuseCarried(Reason::StrictOrder, Phi, U);
      else
        Linear.push_back(&Phi);
      continue;
    }
    if (Sum->rounds() && U.S.Opts.StrictFp)
      return refuseCarried(Reason::StrictOrder, Phi, U);
    if (Sum->rounds())
      Sum->relax();
    Sum->dropPromises();
    Carried.Reductions.push_back({Sum->Combine, {}, {&Phi}});
  }

  // Keys first, so that they can take their companions.
  SmallPtrSet<PHINode *, 8> Taken;
  for (bool WantKeys : {true, false})
    for (Overwrites &Leader : Others) {
      if (Taken.contains(&Leader.Phi) || Leader.isIndependent() == WantKeys)
        continue;
      Reduction F{{}, {}, {&Leader.Phi}};
      if (WantKeys && !(F.Improves = Leader.matchKey()))
        return refuseCarried(Reason::CarriedScalar, Leader.Phi, U);
      Leader.checkOrdered();
      Taken.insert(&Leader.Phi);
      for (Overwrites &Other : Others)
        if (!Taken.contains(&Other.Phi) && Other.accompanies(Leader) &&
            (WantKeys || Leader.accompanies(Other))) {
          Taken.insert(&Other.Phi);
          F.Phis.push_back(&Other.Phi);
        }
      F.Phis.push_back(Leader.createStamp());
      Carried.Reductions.push_back(F);
    }
  for (PHINode *Phi : Linear)
    Carried.Reductions.push_back(prepareLinearRecurrence(*Phi, U));
  if (Error E = findScans(U))
    return E;
  if (!U.S.Opts.StrictFp)
    relaxInnerSums(U);
  return true;
}
