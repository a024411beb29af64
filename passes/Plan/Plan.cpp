//===- Plan.cpp - How a unit will run -------------------------------------===//

#include "Analysis/Dependences.h"
#include "Plan/Blocking.h"
#include "Plan/Choose.h"
#include "Plan/Schedule.h"
#include "Plan/Spans.h"
#include "Plan/Tiling.h"
#include "Scratch/Placeholders.h"
#include "Support/Limits.h"
#include "Support/Math.h"
#include "Support/Refusal.h"

using namespace llvm;
using namespace offload;

bool Plan::checksWindow(unsigned Index) const {
  const Access &A = M.Accesses[Index];
  if (Privatizations[A.Array].Kind == Privatization::Private)
    return is_contained(Privatizations[A.Array].Straying, Index);
  return !A.Proven;
}

static bool isCounted(Model &M, const Loop &L) {
  return M.Blocks->bounds(L).Counted && M.Blocks->bounds(L).Bounded;
}

static void collectParameters(Plan &P, KernelPlan &K) {
  Model &M = P.M;
  auto Add = [&](Value *V) {
    if (!isa<ConstantData>(V))
      K.Parameters.insert(V);
  };
  std::function<void(const Symbol &)> AddSymbol = [&](const Symbol &A) {
    if (A.Value)
      Add(A.Value);
    if (A.Kind == Symbol::Parameter)
      for (unsigned Factor : A.Factors)
        AddSymbol((*M.Symbols)[Factor]);
  };
  auto AddUsedIn = [&](const Polynomial &Sum) {
    for (const auto &[Factors, Coefficient] : Sum)
      for (unsigned Factor : Factors)
        AddSymbol((*M.Symbols)[Factor]);
  };
  auto AddUsedBy = [&](const isl::set &S) {
    for (unsigned Index = 0; Index < dimensions(S, isl_dim_param); ++Index)
      if (S.involves_dims(isl::dim::param, Index, 1).is_true())
        AddSymbol(*SymbolTable::of(S.get_dim_id(isl::dim::param, Index)));
  };
  for (const Statement *S : K.Body) {
    for_each(S->Parameters, Add);
    AddUsedBy(S->Domain);
    for (unsigned Each : S->Accesses) {
      const Access &A = M.Accesses[Each];
      const Array &Target = M.Arrays[A.Array];
      K.Arrays |= abi::Word(1) << A.Array;
      if (Target.Base && !Target.Temporary)
        K.Parameters.insert(Target.Base);
      AddUsedIn(A.Offset);
      // The function that slices the launch has only the kernel's words too.
      AddUsedBy(A.Elements);
      for_each(Target.Strides, AddUsedIn);
    }
  }
  auto AddUsedFor = [&](const isl::pw_aff &Value) {
    for (const Symbol &A : M.Symbols->all())
      if (A.Kind == Symbol::Parameter && Value.involves_param(A.Id).is_true())
        AddSymbol(A);
  };
  // A schedule may shift by a parameter that no domain mentions.
  for (const auto &Times : K.Times)
    for_each(Times, AddUsedFor);
  if (K.Tile)
    for_each(make_second_range(K.Tile->LastCounts), AddUsedFor);
  for (const Reduction &F : M.Reductions)
    for (PHINode *Phi : F.Phis)
      Add(Phi->getIncomingValueForBlock(&M.U.prologue()));
}

static bool fitsArguments(const Plan &P, const KernelPlan &K) {
  constexpr unsigned Fixed = 1 + sizeof(abi::Control) / sizeof(abi::Word);
  unsigned PerArray = P.Fallible || P.Reduces ? 4 : K.Tile ? 3 : 2;
  return Fixed + K.words() + PerArray * popcount(K.Arrays) <=
         limits::KernelArguments;
}

/// A kernel works without tiles or blocks, so meeting a limit only drops them.
static void planLanes(Plan &P, KernelPlan &K) {
  P.M.Isl.allow(limits::SchedulerOperations);
  KernelPlan Wider = K;
  Wider.Tile = planTiles(P, K);
  if (Wider.Tile)
    collectParameters(P, Wider);
  else
    Wider.Block = planBlocks(P, K);
  if (!P.M.Isl.failed() && fitsArguments(P, Wider))
    K = std::move(Wider);
  P.M.Isl.allow(0);
}

static unsigned costOf(const Instruction &I) {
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

static void estimateWork(Plan &P) {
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
    const isl::id &Counter = (*M.Symbols)[M.Values->counter(*L)].Id;
    isl::set Counts = toDimensions(
        M.Symbols->hide(M.Blocks->of(L->getLoopLatch()).Set, L), Counter);
    isl::set All = M.Symbols->hide(Counts);
    if (All.is_bounded().is_true())
      Cost.LastCount = highest(All, 0);
    bool IsRectangular =
        All.intersect_params(Counts.params()).is_subset(Counts).is_true();
    Cost.Fill = IsRectangular ? 1 : 0.5;
    Uneven |= !IsRectangular || !isCounted(M, *L);
  }
  P.LastCount = P.Costs[0].LastCount;

  for (KernelPlan &K : P.Kernels) {
    K.Uneven = Uneven;
    SmallVector<isl::id, 4> Ids;
    for (const KernelPlan::Level &Level : K.Host)
      Ids.push_back(Level.Id);
    isl::set Steps = toDimensions(K.Launches, Ids);
    Box Grid{Steps.params(), {}};
    for (const KernelPlan::Axis &Axis : K.Grid) {
      isl::set Lengths =
          toDomain(valuesOf(Axis.Most.sub(Axis.Least), K.Launches), Ids)
              .range();
      Grid.Sides.push_back({1, M.Symbols->affine(0), highest(Lengths, 0)});
    }
    P.Sizes.push_back(
        {Box::around(Steps, SmallVector<Polynomial, 3>(Ids.size(), 1)), Grid});
  }
}

/// A test that is expected to pass in a parallel loop is one that is expected
/// to fail sooner or later in a time loop.
static Error decideSpeculation(Plan &P) {
  Model &M = P.M;
  Function &F = M.U.function();
  SmallVector<StayCall *> Stays = placeholders<StayCall>(F);
  if (!Stays.empty() && !P.OuterIsParallel)
    return refuse(Reason::UnknownTripCount, Stays[0]);
  P.InnerIfFailed = P.Fallible = !Stays.empty() && !P.Searches;
  for (CheckCall *Check : placeholders<CheckCall>(F)) {
    if (Check->kind() == CheckKind::Output && !P.OuterIsParallel)
      return refuse(Reason::InputOutput, Check, M.U.Speculated.OutputFunction);
    P.Fallible = true;
    P.InnerIfFailed |= Check->kind() == CheckKind::Output ||
                       Check->kind() == CheckKind::Ragged;
  }
  for (unsigned Index = 0; Index < M.Accesses.size(); ++Index)
    P.Fallible |= P.checksWindow(Index);
  for (const Privatization &Priv : P.Privatizations) {
    P.Fallible |= isComparison(Priv.Combine);
    if (Priv.canFail())
      P.InnerIfFailed = P.Fallible = true;
  }
  P.Speculates =
      P.Fallible || P.Searches || M.isScan() || M.U.Speculated.SkipsTests;
  // Two names for one array may collide across sweeps, yet not within any.
  P.InnerIfFailed |=
      (P.Kernels.size() > 1 && !P.Rescheduled) || !isEmpty(P.Dependent);
  P.InnerIfFailed |= M.U.Speculated.AssumesFlagsOff;
  P.InnerIfFailed &= !M.U.root().isInnermost();
  return Error::success();
}

/// In `bins[k] = bins[k] - x`, a kernel takes the identity for the load. So the
/// flags that promise no wrapping, NaN or infinity no longer hold of the
/// update.
static void dropPromisesOfUpdates(Plan &P) {
  SetVector<Value *> Updates;
  for (const Access &A : P.M.Accesses)
    if (!A.Writes &&
        P.Privatizations[A.Array].Kind == Privatization::Accumulated)
      Updates.insert(A.Inst);
  for (size_t Next = 0; Next < Updates.size(); ++Next) {
    cast<Instruction>(Updates[Next])->dropPoisonGeneratingFlags();
    Updates.insert(Updates[Next]->user_begin(), Updates[Next]->user_end());
  }
}

/// The caller runs the iteration that leaves the loop. In a `do ... while` over
/// time, that would be a whole sweep.
static bool leavesAfterSweep(const Scratch &U) {
  SmallVector<BasicBlock *> Exiting;
  U.root().getExitingBlocks(Exiting);
  return any_of(U.root(), [&](Loop *Sweep) {
    return any_of(Exiting, [&](BasicBlock *Test) {
      return !U.Dominators.dominates(Test, Sweep->getHeader());
    });
  });
}

Expected<std::unique_ptr<Plan>> Plan::build(Model &M, Goal Aim) {
  Function &F = M.U.function();
  size_t HoistedAccesses =
      count_if(placeholders<HoistedAccessCall>(F),
               [](HoistedAccessCall *Hoisted) { return Hoisted->isWritten(); });
  if (M.Arrays.size() + HoistedAccesses >= abi::MaxArrays)
    return refuse(Reason::TooComplex, nullptr, "arrays in a nest");

  auto P = std::make_unique<Plan>(M);
  P->HoistedAccesses = placeholders<HoistedAccessCall>(F).size();
  // Iterations past the one that leaves must be harmless, and must end.
  P->Searches = !placeholders<StayCall>(F).empty() && M.Reductions.empty() &&
                none_of(M.Arrays, [](Array &A) { return A.Written; }) &&
                all_of(M.U.Loops.getLoopsInPreorder(),
                       [&](Loop *L) { return M.Blocks->bounds(*L).Bounded; });
  if (Error E = chooseKernels(*P, Aim))
    return E;
  if (!P->OuterIsParallel && !P->Rescheduled && leavesAfterSweep(M.U))
    return refuse(Reason::SerialPieces);
  if (Error E = decideSpeculation(*P))
    return E;
  dropPromisesOfUpdates(*P);

  for (KernelPlan &K : P->Kernels) {
    boundKernel(M, K);
    if (M.Isl.failed())
      break;
    collectParameters(*P, K);
    if (!fitsArguments(*P, K))
      return refuse(Reason::TooComplex, nullptr, "values that a kernel takes");
  }
  if (!M.Isl.failed()) {
    planSpans(*P);
    estimateWork(*P);
  }
  if (M.Isl.failed() || P->LastCount.is_null())
    return refuse(Reason::TooComplex, nullptr, "analysis time");

  if (Aim == Goal::Best && P->Kernels.size() == 1 &&
      P->Kernels[0].Host.empty() && P->Kernels[0].ThreadDepth) {
    P->InnerIfNarrow = P->OuterIsParallel && P->Kernels[0].Grid.size() == 1;
    P->SplitIfNarrow = !P->OuterIsParallel && canSplitSums(M);
    if (M.Isl.failed()) {
      P->SplitIfNarrow = false;
      M.Isl.allow(0);
    }
  }
  for (KernelPlan &K : P->Kernels)
    planLanes(*P, K);
  planSlices(*P);
  M.Isl.allow(0); // What is left is in proportion to what is done.
  return P;
}

void Plan::print(raw_ostream &OS) const {
  OS << "  " << (Rescheduled ? "rescheduled" : "written order")
     << (Fallible ? ", fallible" : "") << (Searches ? ", search" : "")
     << (isEmpty(Dependent) ? "" : ", for some sizes") << '\n';
  for (const KernelPlan &K : Kernels) {
    OS << "  kernel: " << K.Body.size() << " statements, " << K.Host.size()
       << " host loops, " << K.Grid.size() << " axes, " << K.ThreadDepth
       << " loops in a thread";
    if (K.Block)
      OS << ", blocks of " << K.Block->Lanes << " on axis "
         << K.Block->Step.FirstAxis;
    if (K.Tile)
      OS << ", tiles of " << K.Tile->Sides[0].size() << " x "
         << K.Tile->Sides[1].size() << " x " << K.Tile->Strip << " with "
         << K.Tile->Stages.size() << " staged";
    OS << '\n';
  }
  for (auto [A, Priv] : zip(M.Arrays, Privatizations))
    if (Priv.Kind != Privatization::Disjoint)
      OS << "  " << A.Name << " is " << Priv.name() << '\n';
  for (const SpanPlan &Span : Spans)
    OS << "  span of " << M.Arrays[Span.Array].Name << ':'
       << (Span.Flags & abi::SpanRead ? " read" : "")
       << (Span.Flags & abi::SpanWrite ? " write" : "")
       << (Span.Flags & abi::SpanExact ? " exact" : "") << '\n';
}
