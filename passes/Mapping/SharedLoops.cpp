//===- SharedLoops.cpp - Loops that the threads of a work-group can share -===//

#include "Mapping/SharedLoops.h"
#include "Mapping/Locality.h"
#include "Scratch/Placeholders.h"
#include "Support/Session.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;
using namespace offload;

/// One step of a chain: the operation, and its result.
static std::optional<std::pair<ReductionOp, Instruction *>>
stepFrom(Value *Running, ArrayRef<Instruction *> Users) {
  if (Users.size() == 1) {
    std::optional<ReductionOp> Op = reductionOpOf(*Users[0], Running);
    // Poison in one thread's part must not be masked by another's.
    if (!Op || isa<SelectInst>(Users[0]))
      return std::nullopt;
    return std::pair(*Op, Users[0]);
  }
  // An integer minimum or maximum may be a comparison and a choice.
  auto *Choice = find_if(Users, IsaPred<SelectInst>);
  if (Users.size() != 2 || Choice == Users.end() ||
      !is_contained(Users, (*Choice)->getOperand(0)) ||
      !(*Choice)->getOperand(0)->hasOneUse())
    return std::nullopt;
  Value *Left = nullptr, *Right = nullptr;
  static const std::map<SelectPatternFlavor, ReductionOp> Extrema = {
      {SPF_SMIN, ReductionOp::SMin},
      {SPF_SMAX, ReductionOp::SMax},
      {SPF_UMIN, ReductionOp::UMin},
      {SPF_UMAX, ReductionOp::UMax}};
  auto Found = Extrema.find(matchSelectPattern(*Choice, Left, Right).Flavor);
  if (Found == Extrema.end() || (Left == Running) == (Right == Running))
    return std::nullopt;
  return std::pair(Found->second, *Choice);
}

/// The operation, if Last is made from First by steps of one kind, and nothing
/// else in the loop uses a value on the way.
static std::optional<ReductionOp> chainOf(const Model &M, Instruction *First,
                                          Value *Last, const Loop &L) {
  std::optional<ReductionOp> Kind;
  auto UsersOf = [&](Instruction *I) {
    SmallVector<Instruction *, 2> Users;
    for (User *Each : I->users())
      if (I != First || L.contains(cast<Instruction>(Each)))
        Users.push_back(cast<Instruction>(Each));
    return Users;
  };
  for (Instruction *Running = First; Running != Last;) {
    SmallVector<Instruction *, 2> Users = UsersOf(Running);
    // `if (c) s += x` ends in a choice between the old and the new value.
    auto *Join = find_if(Users, [&](Instruction *I) {
      return (isa<PHINode>(I) && I->getNumOperands() == 2 &&
              !M.U.Loops.isLoopHeader(I->getParent())) ||
             isa<SelectInst>(I);
    });
    auto Step = stepFrom(Running, Users);
    if (!Step && Users.size() == 2 && Join != Users.end()) {
      Step = stepFrom(Running, Users[Join == Users.begin()]);
      if (!Step || !Step->second->hasOneUse() ||
          Step->second->user_back() != *Join ||
          (*Join)->getType()->isIntegerTy(1))
        return std::nullopt;
      Step->second = *Join;
    }
    if (!Step || (Kind && Kind != Step->first) || !L.contains(Step->second))
      return std::nullopt;
    std::tie(Kind, Running) = *Step;
  }
  // An extremum of floats would have to watch for NaN and for signed zeros.
  if (!Kind || !Last->hasOneUse() || isFloatExtremum(*Kind) ||
      (rounds(*Kind) && M.U.S.Opts.StrictFp))
    return std::nullopt;
  return Kind;
}

/// Whether two iterations of the loop may touch one byte, one of them writing.
static bool carriesDependence(const Plan &P, const Statement &S,
                              const Loop &L) {
  const Model &M = P.M;
  isl::id Counter = (*M.Symbols)[M.Values->counter(L)].Id;
  auto Reach = [&](const Access &A) {
    return toDomain(M.Symbols->hide(A.Elements, &L), Counter);
  };
  for (unsigned Write : S.Accesses)
    for (unsigned Other : S.Accesses) {
      const Access &A = M.Accesses[Write], &B = M.Accesses[Other];
      if (!A.Writes || !L.contains(A.Inst) || !L.contains(B.Inst))
        continue;
      if (P.MayEqual[A.Array] >> B.Array & 1)
        return true;
      if (A.Array != B.Array)
        continue;
      isl::map Pairs = Reach(A).apply_range(Reach(B).reverse());
      if (!A.Proven || !B.Proven ||
          !Pairs.is_subset(isl::map::identity(Pairs.get_space())).is_true())
        return true;
    }
  return false;
}

static bool isInvariantIn(const Plan &P, Value *V, const Loop &L) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !L.contains(I))
    return true;
  const Access *A = P.M.accessOf(I);
  if (A ? A->Writes || P.M.Arrays[A->Array].Written || P.MayEqual[A->Array]
        : isa<PHINode, CallInst, LoadInst, StoreInst>(I))
    return false;
  return all_of(I->operands(),
                [&](Value *Operand) { return isInvariantIn(P, Operand, L); });
}

/// For `for (k = first[i]; k < first[i + 1]; ++k)`. Threads step past the
/// bound, where k might wrap in its own type, and where `!=` would hold again.
static bool findTest(const Plan &P, const Loop &L, SharedLoop &Shared) {
  auto *Branch = cast<BranchInst>(L.getHeader()->getTerminator());
  auto *Test = dyn_cast<ICmpInst>(Branch->getCondition());
  if (!Test)
    return false;
  Shared.Holds = L.contains(Branch->getSuccessor(0))
                     ? Test->getPredicate()
                     : Test->getInversePredicate();
  Value *Counter = Test->getOperand(0);
  Shared.Bound = Test->getOperand(1);
  if (isInvariantIn(P, Counter, L)) {
    std::swap(Counter, Shared.Bound);
    Shared.Holds = CmpInst::getSwappedPredicate(Shared.Holds);
  }
  const auto *Known = P.M.Steps.find(dyn_cast<PHINode>(Counter));
  if (Known == P.M.Steps.end() || !L.contains(Known->first) ||
      !isInvariantIn(P, Shared.Bound, L))
    return false;
  Shared.Tested = Known->first;
  auto *Step = dyn_cast<ConstantInt>(Known->second.Step);
  if (!Step || !Step->getValue().isStrictlyPositive() ||
      Step->getValue().getActiveBits() > 16)
    return false;
  bool NoWrap = Known->second.NoSignedWrap;
  if (Shared.Holds == CmpInst::ICMP_NE && NoWrap)
    Shared.Holds = CmpInst::ICMP_SLT;
  if (Shared.Holds == CmpInst::ICMP_SLE)
    return NoWrap;
  return ICmpInst::isLT(Shared.Holds) &&
         (Step->isOne() || (NoWrap && CmpInst::isSigned(Shared.Holds)));
}

std::optional<InnerLoop> offload::shareLoop(const Plan &P, const Statement &S,
                                            const Loop &L) {
  const Model &M = P.M;
  BasicBlock *Header = L.getHeader();
  if (L.getExitingBlock() != Header || L.getLoopLatch() == Header)
    return std::nullopt;
  auto Shared = std::make_shared<SharedLoop>();
  SmallPtrSet<Value *, 2> Results;
  for (PHINode &Phi : Header->phis()) {
    assert(!S.Omitted.contains(&Phi) &&
           "the part with the sums keeps the loop");
    if (M.Steps.count(&Phi)) {
      const Induction &Steps = M.Steps.find(&Phi)->second;
      auto *Step = dyn_cast<Instruction>(Steps.Step);
      if (Step && L.contains(Step))
        return std::nullopt;
      continue;
    }
    std::optional<ReductionOp> Op =
        chainOf(M, &Phi, Phi.getIncomingValueForBlock(L.getLoopLatch()), L);
    if (!Op)
      return std::nullopt;
    Shared->Reductions.push_back({&Phi, *Op});
    Results.insert(&Phi);
  }
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      if (S.Omitted.contains(&I))
        continue;
      bool IsUsedAfter = any_of(I.users(), [&](User *Each) {
        return !L.contains(cast<Instruction>(Each));
      });
      // Each thread runs the header once past the end.
      bool MayTrap = Block == Header && (I.mayReadOrWriteMemory() ||
                                         I.isIntDivRem() || isa<CallInst>(I));
      if ((IsUsedAfter && !Results.contains(&I)) ||
          (MayTrap && !isInvariantIn(P, &I, L)) ||
          (isa<StoreInst>(I) && !M.accessOf(&I)))
        return std::nullopt;
      Shared->Stores |= isa<StoreInst>(I);
    }
  if (carriesDependence(P, S, L))
    return std::nullopt;

  InnerLoop Result{&L, Binding::Thread};
  const Domains::LoopBounds &Bounds = M.Blocks->bounds(L);
  isl::set Counts = countsOf(M, L);
  if (Bounds.Counted && Bounds.Bounded &&
      M.Blocks->of(L.getLoopLatch()).Exact && Counts.is_bounded().is_true() &&
      M.Symbols->hide(M.Blocks->of(L.getLoopLatch()).Set, &L)
          .is_subset(M.Blocks->of(L.getLoopLatch()).Set)
          .is_true())
    Result.LastCount = highest(Counts, 0);
  else if (!findTest(P, L, *Shared))
    return std::nullopt;
  Result.Shared = std::move(Shared);
  return Result;
}

/// What the access touches in these instances.
static isl::set reachOf(const Model &M, const Access &A, const Statement &S,
                        const isl::set &Instances) {
  return M.Symbols->hide(
      A.Elements.intersect_params(toParameters(Instances, S.Counters)));
}

SmallVector<Reduce::Update, 0> offload::findUpdates(const Plan &P,
                                                    const Statement &S,
                                                    const Dimensions &Around) {
  const Model &M = P.M;
  isl::set Instances = S.Domain;
  for (const DimensionRef &Dim : Around)
    Instances = atCurrentTime(Instances, S, *Dim);
  SmallVector<Reduce::Update, 0> Updates;
  for (unsigned Write : S.Accesses) {
    const Access &A = M.Accesses[Write];
    if (!A.Writes)
      continue;
    isl::set Element = reachOf(M, A, S, Instances);
    SmallVector<unsigned, 1> Others;
    for (unsigned Each : S.Accesses)
      if (const Access &Other = M.Accesses[Each];
          P.MayEqual[A.Array] >> Other.Array & 1 ||
          (Each != Write && Other.Array == A.Array &&
           !(Other.Proven &&
             reachOf(M, Other, S, Instances).is_disjoint(Element).is_true())))
        Others.push_back(Each);
    // It is one element if each instance reaches all that any does.
    if (Others.size() != 1 || !isAffine(M, A) || !A.Exact ||
        !Element.intersect_params(toParameters(Instances, S.Counters))
             .is_subset(A.Elements)
             .is_true())
      return {};
    const Access &Old = M.Accesses[Others[0]];
    std::optional<ReductionOp> Op =
        chainOf(M, Old.Inst, A.Inst->getOperand(0), *S.Parent);
    if (!Op || Old.Writes || Old.Array != A.Array || Old.Table != A.Table ||
        !(Old.Offset == A.Offset) ||
        M.U.Loops.getLoopFor(A.Inst->getParent()) != S.Parent ||
        !M.U.Dominators.dominates(A.Inst->getParent(),
                                  S.Parent->getLoopLatch()))
      return {};
    Updates.push_back({&S, Others[0], Write, *Op});
  }
  return Updates;
}

bool offload::staysTogether(const Plan &P, const Kernel &K) {
  // A loop that nothing bounds watches for the failure of other threads.
  const Model &M = P.M;
  return !P.isFallible() ||
         all_of(M.U.Loops.getLoopsInPreorder(), [&](const Loop *L) {
           const Domains::LoopBounds &Bounds = M.Blocks->bounds(*L);
           return (Bounds.Counted && Bounds.Bounded) || P.runsOffWindow(*L) ||
                  none_of(K.Body, [&](const Statement *S) {
                    return is_contained(S->Blocks, L->getHeader());
                  });
         });
}
