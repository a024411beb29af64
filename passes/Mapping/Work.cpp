//===- Work.cpp - How much work a nest is ---------------------------------===//

#include "Mapping/Work.h"
#include "Support/Math.h"
#include <cmath>

using namespace llvm;
using namespace offload;

unsigned offload::costOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (Call && neutralMathName(*Call->getCalledFunction()))
    return 40;
  if (I.isIntDivRem() || I.getOpcode() == Instruction::FDiv ||
      (Call && Call->getIntrinsicID() == Intrinsic::sqrt))
    return 10;
  if (isa<LoadInst, StoreInst, CmpInst>(I) || I.getType()->isFloatingPointTy())
    return !isa<PHINode>(I);
  // Most integer arithmetic is addressing, which the optimiser removes.
  return isa<BinaryOperator, SelectInst>(I) &&
         none_of(I.users(), IsaPred<GetElementPtrInst>);
}

void offload::estimateWork(Plan &P) {
  Model &M = P.M;
  SmallVector<Loop *, 4> Nest = M.U.Loops.getLoopsInPreorder();
  bool Uneven = false;
  for (Loop *L : Nest) {
    LoopCost &Cost = P.Costs.emplace_back();
    if (L->getParentLoop())
      Cost.Parent = find(Nest, L->getParentLoop()) - Nest.begin();
    for (BasicBlock *Block : L->blocks())
      if (M.U.Loops.getLoopFor(Block) == L)
        for (Instruction &I : *Block)
          Cost.Instructions += costOf(I);
    Cost.IsInOneGroup =
        L->isInnermost() && any_of(P.Kernels, [&](Kernel *K) {
          return K->Grid.empty() && any_of(K->Body, [&](const Statement *S) {
                   return S->Parent == L ||
                          is_contained(S->Blocks, L->getHeader());
                 });
        });
    const isl::id &Counter = (*M.Symbols)[M.Values->counter(*L)].Id;
    isl::set Counts = toDimensions(
        M.Symbols->hide(M.Blocks->of(L->getLoopLatch()).Set, L), Counter);
    isl::set All = M.Symbols->hide(Counts);
    if (All.is_bounded().is_true())
      Cost.LastCount = highest(All, 0);
    bool IsRectangular =
        All.intersect_params(Counts.params()).is_subset(Counts).is_true();
    Cost.Fill = IsRectangular ? 1 : 0.5;
    const Domains::LoopBounds &Bounds = M.Blocks->bounds(*L);
    Uneven |= !IsRectangular || !Bounds.Counted || !Bounds.Bounded;
  }
  P.LastCount = P.Costs[0].LastCount;

  for (Kernel &K : make_pointee_range(P.Kernels)) {
    // Much of the box around a diagonal of tiles is empty.
    K.IsUneven = Uneven || P.Aim == Plan::Goal::Threads;
    SmallVector<isl::id, 4> Ids;
    for (const DimensionRef &Dim : K.Host)
      Ids.push_back(Dim->Id);
    isl::set Steps = toDimensions(K.Launches, Ids);
    Box Grid{Steps.params(), {}};
    for (const DimensionRef &Dim : K.Grid) {
      isl::set Lengths =
          toDomain(valuesOf(Dim->Most.sub(Dim->Least), K.Launches), Ids)
              .range();
      // On a skewed grid, the last point or two would cost isl seconds.
      if (P.isRescheduled())
        Lengths = Lengths.remove_divs().coalesce();
      Grid.Sides.push_back({1, M.Symbols->affine(0), highest(Lengths, 0)});
    }
    P.Sizes.push_back(
        {Box::around(Steps, SmallVector<Polynomial, 3>(Ids.size(), 1)), Grid});
  }
}

bool offload::checksLightly(const Plan &P) {
  constexpr double WorkForEachCheck = 16;
  const Model &M = P.M;
  // Each loop is taken to have eight iterations.
  auto WeightOf = [&](const BasicBlock *Block) {
    return std::ldexp(1.0, 3 * M.U.Loops.getLoopDepth(Block));
  };
  double Work = 0, Checks = 0;
  for (BasicBlock *Block : M.U.root().blocks())
    for (Instruction &I : *Block)
      Work += WeightOf(Block) * costOf(I);
  for (auto [Index, A] : enumerate(M.Accesses))
    if (P.checksWindow(Index) ||
        P.Privatizations[A.Array].Kind == Privatization::Claimed ||
        P.Privatizations[A.Array].Merge == Privatization::Merging::LastWrite)
      Checks += WeightOf(A.Inst->getParent());
  return Checks * WorkForEachCheck <= Work;
}
