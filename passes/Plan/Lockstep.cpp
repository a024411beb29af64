//===- Lockstep.cpp - Whether points of the grid can share a path ---------===//

#include "Plan/Lockstep.h"
#include "Scratch/ForwardSlice.h"
#include "Support/Math.h"

using namespace llvm;
using namespace offload;

const Loop &offload::loopAt(const Statement &S, unsigned Depth) {
  const Loop *L = S.Parent;
  while (L->getLoopDepth() > Depth + 1)
    L = L->getParentLoop();
  return *L;
}

std::optional<unsigned> offload::counterOf(const Statement &S,
                                           const isl::pw_aff &Time) {
  for (unsigned Depth = 0; Depth < S.Counters.size(); ++Depth)
    if (Time.is_equal(dimension(S.Domain, Depth)).is_true())
      return Depth;
  return std::nullopt;
}

Motion offload::motionOf(const Model &M, const Access &A, const Loop &L) {
  constexpr int64_t Sector = 32;
  if (A.Table && motionOf(M, M.Accesses[*A.Table], L) != Motion::None)
    return Motion::Far;
  Motion Result = Motion::None;
  for (const auto &[Factors, Coefficient] : A.Offset)
    if (is_contained(Factors, M.Values->counter(L)))
      Result = std::max(Result,
                        Factors.size() == 1 && std::abs(Coefficient) <= Sector
                            ? Motion::Near
                            : Motion::Far);
  return Result;
}

const Loop *offload::movingLoop(const Model &M, const Access &A,
                                const Statement &S,
                                const Lockstep::Member &Member) {
  for (const Loop *L = M.U.Loops.getLoopFor(A.Inst->getParent()); L;
       L = L->getParentLoop())
    if (motionOf(M, A, *L) != Motion::None &&
        (!L->contains(S.Parent) ||
         Member.Given[L->getLoopDepth() - 1].is_null()))
      return L;
  return nullptr;
}

bool offload::isAffine(const Model &M, const Access &A) {
  return A.Proven && !M.Symbols->hasVariant(A.Offset) &&
         (!A.Table || isAffine(M, M.Accesses[*A.Table]));
}

/// Whether no branch of the statement depends on the counters at these depths.
/// Local arrays and calls into libm would cost too much for each lane.
static bool hasOnePath(const Statement &S, ArrayRef<unsigned> Depths,
                       Scratch &U) {
  SmallVector<PHINode *> Positions;
  for (unsigned Depth : Depths)
    append_range(Positions,
                 make_pointer_range(loopAt(S, Depth).getHeader()->phis()));
  ForwardSlice Varying(Positions, U.root(), U);
  for (BasicBlock *Block : S.Blocks)
    for (Instruction &I : *Block) {
      auto *Call = dyn_cast<CallInst>(&I);
      if ((isa<BranchInst>(I) && Varying.Data.contains(&I) &&
           !S.Parent->isLoopExiting(Block)) ||
          (isa<LoadInst, StoreInst>(I) && isa<AllocaInst>(accessBase(I))) ||
          (Call && neutralMathName(*Call->getCalledFunction())))
        return false;
    }
  return true;
}

static std::optional<Lockstep::Member> findMember(const KernelPlan &K,
                                                  unsigned Index,
                                                  const Lockstep &Step,
                                                  Scratch &U) {
  const Statement &S = *K.Body[Index];
  ArrayRef<isl::pw_aff> Times = K.Times[Index];
  Lockstep::Member Result;
  isl::set Own = K.instances(Index, K.Grid.size());
  ArrayRef<KernelPlan::Axis> Axes =
      ArrayRef(K.Grid).slice(Step.FirstAxis, Step.Axes);
  for (const KernelPlan::Axis &Axis : Axes) {
    std::optional<unsigned> Depth = counterOf(S, Times[Axis.Index]);
    // No other time may move with the point, as it would in a skewed nest.
    if (!Depth || count_if(Times, [&](const isl::pw_aff &Time) {
                    return involves(Time, *Depth);
                  }) != 1)
      return std::nullopt;
    Result.Depths.push_back(*Depth);
    Own = Own.eliminate(isl::dim::set, *Depth, 1);
  }
  if (!hasOnePath(S, Result.Depths, U))
    return std::nullopt;

  // What any point runs, every point must.
  Result.Instances = Own;
  for (const KernelPlan::Axis &Axis : Axes)
    Result.Instances = Result.Instances.project_out_param(Axis.Id);
  if (!Result.Instances.intersect_params(Step.Points).is_subset(Own).is_true())
    return std::nullopt;
  for (unsigned Depth : Result.Depths)
    Result.Instances = Result.Instances.fix_si(isl::dim::set, Depth, 0);

  Result.Given.resize(S.Counters.size());
  auto Note = [&](const KernelPlan::Level &Level) {
    if (std::optional<unsigned> Depth = counterOf(S, Times[Level.Index]))
      Result.Given[*Depth] = Level.Id;
  };
  for_each(K.Host, Note);
  for_each(K.Grid, Note);
  return Result;
}

std::optional<Lockstep> offload::findLockstep(Plan &P, const KernelPlan &K,
                                              unsigned FirstAxis,
                                              unsigned Axes) {
  if (P.Reduces || P.Speculates)
    return std::nullopt;
  Lockstep Step{FirstAxis, Axes, P.M.Isl.empty(), {}};
  for (unsigned S = 0; S < K.Body.size(); ++S)
    Step.Points =
        Step.Points.unite(K.instances(S, K.Grid.size()).params()).coalesce();
  if (pieces(Step.Points) != 1 || !Step.Points.involves_locals().is_false())
    return std::nullopt;
  for (unsigned S = 0; S < K.Body.size(); ++S) {
    std::optional<Lockstep::Member> Found = findMember(K, S, Step, P.M.U);
    if (!Found)
      return std::nullopt;
    Step.Members.push_back(*Found);
    Step.Instructions += K.Body[S]->size();
  }
  return Step;
}
