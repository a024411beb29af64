//===- Tiling.cpp - Several points of the grid for each thread ------------===//

#include "Plan/Tiling.h"
#include "Analysis/Influence.h"
#include "Support/Math.h"

using namespace llvm;
using namespace offload;

/// The loop whose counter alone gives the statement's time on a level, or null.
static const Loop *loopOf(const Statement &S, const isl::pw_aff &Time) {
  const Loop *Found = nullptr, *L = S.Parent;
  for (unsigned Depth = S.Counters.size(); Depth--; L = L->getParentLoop())
    if (isl_pw_aff_involves_dims(Time.get(), isl_dim_in, Depth, 1) &&
        std::exchange(Found, L))
      return nullptr;
  return Found;
}

/// Whether all points of the grid take the same path through the statement.
static bool runsInLockstep(const Statement &S, ArrayRef<const Loop *> Axes,
                           Scratch &U) {
  SmallVector<PHINode *> Positions;
  for (const Loop *L : Axes)
    append_range(Positions, make_pointer_range(L->getHeader()->phis()));
  Influence Varying(Positions, U.root(), U);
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

/// Whether every point that runs anything runs the statement at the same times.
static bool hasCommonTimes(const KernelPlan &K, unsigned S,
                           const isl::set &Points) {
  isl::map Times = isl::map::from_domain(K.instances(S, K.Grid.size()));
  for (auto [Level, Time] : enumerate(K.Times[S]))
    if (Level != K.Grid[0].Index && Level != K.Grid[1].Index)
      Times = Times.flat_range_product(isl::map::from_pw_aff(Time));
  isl::set Own = Times.range();
  isl::set Any =
      Own.project_out_param(K.Grid[0].Id).project_out_param(K.Grid[1].Id);
  return Any.intersect_params(Points).is_subset(Own).is_true();
}

void offload::planTile(Plan &P, KernelPlan &K) {
  constexpr size_t MostInstructions = 120;
  Model &M = P.M;
  if (P.Folds || P.Speculates || K.Grid.size() < 2 || !K.ThreadDepth)
    return;
  isl::set Points = M.Isl.empty();
  for (unsigned S = 0; S < K.Body.size(); ++S)
    Points = Points.unite(K.instances(S, K.Grid.size()).params()).coalesce();
  if (pieces(Points) != 1 || !Points.involves_locals().is_false())
    return;

  size_t Instructions = 0;
  unsigned Widest = 0;
  bool Shared[2] = {};
  for (auto [Index, S] : enumerate(K.Body)) {
    const Loop *Axes[2] = {loopOf(*S, K.Times[Index][K.Grid[0].Index]),
                           loopOf(*S, K.Times[Index][K.Grid[1].Index])};
    if (!Axes[0] || !Axes[1] || Axes[0] == Axes[1] ||
        !runsInLockstep(*S, Axes, M.U) || !hasCommonTimes(K, Index, Points))
      return;
    // No other counter may move with the point, as it would in a skewed nest.
    for (auto [Level, Time] : enumerate(K.Times[Index]))
      for (const Loop *Axis : Axes)
        if (Level != K.Grid[0].Index && Level != K.Grid[1].Index &&
            isl_pw_aff_involves_dims(Time.get(), isl_dim_in,
                                     Axis->getLoopDepth() - 1, 1))
          return;
    for (BasicBlock *Block : S->Blocks)
      Instructions += Block->size();
    for (unsigned Each : S->Accesses) {
      const Access &A = M.Accesses[Each];
      auto MovesWith = [&](const Loop *L) {
        return any_of(A.Offset, [&](const auto &Term) {
          return is_contained(Term.first, M.Values->counter(*L));
        });
      };
      Widest = std::max(Widest, A.Bytes);
      if (!A.Writes &&
          M.U.Loops.getLoopDepth(A.Inst->getParent()) >
              K.Host.size() + K.Grid.size() &&
          MovesWith(Axes[0]) != MovesWith(Axes[1]))
        Shared[MovesWith(Axes[0])] = true;
    }
  }
  // A warp spans the first axis, so its loads there are one transaction, and on
  // the second a broadcast. The block's values must fit in registers.
  if (Shared[0] && Shared[1] && Instructions <= MostInstructions)
    K.Tile = KernelPlan::Tiling{{32, 8}, {4, Widest > 4 ? 4U : 8U}, Points};
}
