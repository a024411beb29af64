//===- Plan.cpp - How a unit will run -------------------------------------===//

#include "Mapping/Plan.h"
#include "Mapping/Candidates.h"
#include "Mapping/Parameters.h"
#include "Mapping/Spans.h"
#include "Mapping/Variants.h"
#include "Mapping/Work.h"
#include "Scratch/Placeholders.h"
#include "Support/Limits.h"
#include "Support/Refusal.h"

using namespace llvm;
using namespace offload;

bool Plan::checksWindow(unsigned Index) const {
  const Access &A = M.Accesses[Index];
  if (Privatizations[A.Array].Kind == Privatization::Private)
    return is_contained(Privatizations[A.Array].Straying, Index);
  return !A.Proven;
}

const Access *Plan::runsOffWindow(const Loop &L) const {
  Monomial Counter{M.Values->counter(L)};
  auto IsSteady = [&](const auto &Term) {
    return Term.first == Counter || none_of(Term.first, [&](unsigned Factor) {
             return L.contains((*M.Symbols)[Factor].Scope);
           });
  };
  for (auto [Index, A] : enumerate(M.Accesses))
    if (!A.Writes && !A.Table && L.contains(A.Inst) &&
        Privatizations[A.Array].Kind == Privatization::Disjoint &&
        checksWindow(Index) && A.Offset.isValid() &&
        A.Offset.coefficient(Counter) && all_of(A.Offset, IsSteady) &&
        M.U.Dominators.dominates(A.Inst->getParent(), L.getLoopLatch()))
      return &A;
  return nullptr;
}

unsigned Plan::stateWords() const {
  unsigned Words = Searches;
  for (const Reduction &F : M.Reductions)
    Words += F.Phis.size();
  return Words;
}

abi::Word Plan::arrayFlags(unsigned Index) const {
  const Array &A = M.Arrays[Index];
  const Privatization &Priv = Privatizations[Index];
  auto If = [](bool Condition, abi::Word Flag) { return Condition ? Flag : 0; };
  Align Base;
  for (unsigned Each : A.Accesses)
    Base = std::max(Base, M.Accesses[Each].Alignment);
  return abi::Word(Log2(Base)) << abi::ArrayAlignShift |
         If(A.Read, abi::ArrayRead) | If(A.Written, abi::ArrayWritten) |
         If(A.Checked && Priv.Kind != Privatization::Private,
            abi::ArrayChecked) |
         If(A.Temporary, abi::ArrayTemporary) | Priv.flags();
}

bool Plan::outerIsParallel() const {
  const Kernel &K = *Kernels[0];
  return Kernels.size() == 1 && K.Host.empty() &&
         any_of(K.Grid, [&](const DimensionRef &Dim) {
           return all_of(K.Body, [&](const Statement *S) {
             return involves(Dim->of(*S), 0);
           });
         });
}

/// Iterations past the one that leaves must be harmless, and must end.
static bool onlySearches(Model &M) {
  return !placeholders<StayCall>(M.U.function()).empty() &&
         M.Reductions.empty() &&
         none_of(M.Arrays, [](Array &A) { return A.Written; }) &&
         all_of(M.U.Loops.getLoopsInPreorder(),
                [&](Loop *L) { return M.Blocks->bounds(*L).Bounded; });
}

Plan::Plan(Model &M)
    : M(M), Searches(onlySearches(M)), Privatizations(M.Arrays.size()) {}

/// A test that is expected to pass in a parallel loop is one that is expected
/// to fail sooner or later in a time loop.
static Error decideSpeculation(Plan &P) {
  Model &M = P.M;
  Function &F = M.U.function();
  SmallVector<StayCall *> Stays = placeholders<StayCall>(F);
  if (!Stays.empty() && !P.outerIsParallel())
    return refuse(Reason::UnknownTripCount, Stays[0]);
  bool Fails = !Stays.empty() && !P.Searches, InnerMayHold = Fails;
  for (CheckCall *Check : placeholders<CheckCall>(F)) {
    if (Check->kind() == CheckKind::Output && !P.outerIsParallel())
      return refuse(Reason::InputOutput, Check, M.U.Speculated.OutputFunction);
    Fails = true;
    InnerMayHold |= Check->kind() == CheckKind::Output ||
                    Check->kind() == CheckKind::Ragged;
  }
  for (unsigned Index = 0; Index < M.Accesses.size(); ++Index)
    Fails |= P.checksWindow(Index);
  for (const Privatization &Priv : P.Privatizations) {
    Fails |= isComparison(Priv.Combine);
    if (Priv.canFail())
      InnerMayHold = Fails = true;
  }
  if (Fails)
    P.Speculates = Speculation::Fallible;
  else if (P.Searches || M.isScan() || M.U.Speculated.SkipsTests)
    P.Speculates = Speculation::Harmless;
  // Two names for one array may collide across sweeps, yet not within any.
  InnerMayHold |=
      (P.Kernels.size() > 1 && !P.isRescheduled()) || !isEmpty(P.Dependent);
  InnerMayHold |= M.U.Speculated.AssumesFlagsOff || M.U.Speculated.DefersOutput;
  if (InnerMayHold && !M.U.root().isInnermost())
    P.IfFailed = Fallback::InnerLoops;
  return Error::success();
}

/// For a single launch whose points have loops.
static Fallback fallbackIfNarrow(Plan &P) {
  const Kernel &K = *P.Kernels[0];
  if (P.Kernels.size() > 1 || !K.Host.empty() || !K.ThreadDepth)
    return Fallback::None;
  if (P.outerIsParallel())
    return K.Grid.size() == 1 ? Fallback::InnerLoops : Fallback::None;
  bool CanSplit = canSplitSums(P.M) && !P.M.Isl.failed();
  P.M.Isl.allow(0);
  return CanSplit ? Fallback::SplitSums : Fallback::None;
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

/// Whether the threads of a work-group share each loop that has no grid. Those
/// must lie directly in the outermost one, so that the guard can tell from
/// their lengths whether one group is enough.
static bool suitsOneGroup(const Plan &P) {
  return all_of(P.Kernels,
                [](const Kernel *K) {
                  return !K->Grid.empty() || !K->ThreadDepth ||
                         any_of(K->Variants,
                                [](const Variant &V) { return V.hasGroups(); });
                }) &&
         all_of(P.Costs, [](const LoopCost &Cost) {
           return !Cost.IsInOneGroup ||
                  (Cost.Parent == 0U && !Cost.LastCount.is_null());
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
  P->Aim = Aim;
  P->HoistedAccesses = placeholders<HoistedAccessCall>(F).size();
  if (Error E = chooseKernels(*P))
    return E;
  if (!P->outerIsParallel() && !P->isRescheduled() && leavesAfterSweep(M.U))
    return refuse(Reason::SerialPieces);
  if (Error E = decideSpeculation(*P))
    return E;
  dropPromisesOfUpdates(*P);

  for (Kernel &K : make_pointee_range(P->Kernels)) {
    Aim == Goal::Threads ? boundKernelLoosely(M, K) : boundKernel(M, K);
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

  if (Aim == Goal::Best)
    P->IfNarrow = fallbackIfNarrow(*P);
  for (Kernel *K : P->Kernels) {
    M.Isl.allow(limits::SchedulerOperations);
    if (Aim != Goal::Threads) // It has one variant.
      measureLoops(M, *K);
    if (M.Isl.failed())
      K->Lengths.clear();
    M.Isl.allow(0);
    mapVariants(*P, *K);
  }
  if (Aim == Goal::Gpu && !suitsOneGroup(*P))
    return refuse(Reason::SerialPieces);
  planSlices(*P);
  M.Isl.allow(0); // What is left is in proportion to what is done.
  return P;
}

void Plan::print(raw_ostream &OS) const {
  OS << "  " << (isRescheduled() ? "rescheduled" : "written order")
     << (isFallible() ? ", fallible" : "") << (Searches ? ", search" : "")
     << (isEmpty(Dependent) ? "" : ", for some sizes") << '\n';
  for (const Kernel *K : Kernels)
    OS << "  kernel: " << K->Body.size() << " statements, " << K->Host.size()
       << " host loops, " << K->Grid.size() << " axes, " << K->ThreadDepth
       << " loops in a thread\n";
  for (auto [A, Priv] : zip(M.Arrays, Privatizations))
    if (Priv.Kind != Privatization::Disjoint)
      OS << "  " << A.Name << " is " << Priv.name() << '\n';
  for (const SpanPlan &Span : Spans)
    OS << "  span of " << M.Arrays[Span.Array].Name << ':'
       << (Span.Flags & abi::SpanRead ? " read" : "")
       << (Span.Flags & abi::SpanWrite ? " write" : "")
       << (Span.Flags & abi::SpanExact ? " exact" : "") << '\n';
}
