//===- Candidates.cpp - Find the best way to run a nest in parallel -------===//
//
// In order of preference: one launch that needs no help; one launch with
// private or accumulated arrays; launches from host loops; a plan that holds
// for some sizes only; and last, a launch that watches for collisions.
//
//===----------------------------------------------------------------------===//

#include "Mapping/Candidates.h"
#include "Analysis/Dependences.h"
#include "Mapping/Outline.h"
#include "Schedule/IndexSetSplitting.h"
#include "Schedule/TimeTiling.h"
#include "Schedule/Wavefront.h"
#include "Scratch/ForwardSlice.h"
#include "Scratch/Placeholders.h"
#include "Support/Limits.h"
#include "Support/Refusal.h"
#include <cmath>

using namespace llvm;
using namespace offload;

namespace {

/// A nest under one schedule.
struct Candidate {
  Candidate(Model &M, Schedule Of)
      : Order(std::move(Of)),
        Root(outlineKernels(M, importSchedule(M.Isl, Order.Tree, *Order.Nest),
                            Order.Dependences)),
        Kernels(kernelsOf(Root)) {}

  size_t hostDepth() const {
    size_t Deepest = 0;
    for (const Kernel *K : Kernels)
      Deepest = std::max(Deepest, K->Host.size());
    return Deepest;
  }
  bool hasSerialLoops() const {
    return any_of(Kernels,
                  [](auto *K) { return K->Grid.empty() && K->ThreadDepth; });
  }
  bool isUsable() const;
  bool isIdeal() const;
  double score() const;

  Schedule Order;
  Node Root;
  SmallVector<Kernel *> Kernels;
};

/// What may be done about an array that iterations share.
enum class Help { Private, Accumulate, Claim };
using Helps = ArrayRef<Help>;

} // namespace

static unsigned rankOf(const Kernel &K, const Statement &S) {
  return count_if(K.Grid, [&](const DimensionRef &Dim) {
    return !constantValue(Dim->of(S));
  });
}

static unsigned depthOf(const Statement &S) {
  return S.Counters.size() + S.InnerDepth;
}

/// One device thread is far slower than the host, so what stays serial must be
/// a lower order of work than what does not.
bool Candidate::isUsable() const {
  if (Order.From == Schedule::Origin::Split) // Its serial pieces are points.
    return !hasSerialLoops();
  unsigned Parallel = 0, Serial = 0;
  for (const Kernel &K : make_pointee_range(Kernels))
    for (const Statement *S : K.Body) {
      unsigned &Deepest = rankOf(K, *S) ? Parallel : Serial;
      Deepest = std::max(Deepest, depthOf(*S));
    }
  return Parallel > Serial;
}

/// Whether rescheduling has nothing to add.
bool Candidate::isIdeal() const {
  for (const Kernel &K : make_pointee_range(Kernels))
    for (const Statement *S : K.Body)
      if (K.Host.size() > 1 ||
          rankOf(K, *S) <
              std::min<size_t>(2, S->Counters.size() - K.Host.size()))
        return false;
  return isUsable() && !hasSerialLoops();
}

/// The mean merit of the stores, the deeper ones counting far more.
double Candidate::score() const {
  double Sum = 0, Weights = 0;
  for (const Kernel &K : make_pointee_range(Kernels))
    for (const Statement *S : K.Body) {
      double Weight = std::ldexp(double(S->Blocks.size()), 4 * depthOf(*S));
      unsigned Rank = std::min(rankOf(K, *S), 2U);
      Sum += Weight * (Rank ? 20 + 2 * Rank - 3.0 * K.Host.size() : 0);
      Weights += Weight;
    }
  return isUsable() ? Sum / Weights : 0;
}

/// For a nest in which no statement can run, on the paths that kernels take.
static Error refuseEmpty(const Model &M) {
  const std::string &Output = M.U.Speculated.OutputFunction;
  return refuse(Output.empty() ? Reason::TooFewIterations : Reason::InputOutput,
                nullptr, Output);
}

static Statements liveStatements(Model &M, Granularity Grain) {
  Statements Nest = splitIntoStatements(M, Grain);
  erase_if(Nest, [](const Statement &S) { return isEmpty(S.Domain); });
  return Nest;
}

/// A candidate is optional, so meeting isl's budget only drops it.
static std::optional<Candidate> tryOrder(Model &M,
                                         std::optional<Schedule> Order) {
  std::optional<Candidate> Result;
  if (Order && !M.Isl.failed())
    Result.emplace(M, std::move(*Order));
  if (!M.Isl.failed())
    return Result;
  M.renewBudget();
  return std::nullopt;
}

static void tileWavefront(Model &M, Candidate &C) {
  if (M.Isl.failed() || none_of(C.Kernels, [](const Kernel *K) {
        return K->Moves == Locality::Scattered && K->Host.size() == 1 &&
               !K->ThreadDepth;
      }))
    return;
  std::optional<Candidate> Tiled = tryOrder(M, tiledWavefront(M, C.Order));
  if (Tiled && Tiled->Kernels.size() == 1 && Tiled->hostDepth() == 1 &&
      Tiled->Kernels[0]->Grid.size() == 1)
    C = std::move(*Tiled);
}

static Expected<Candidate> scheduleFreely(Model &M, const isl::set &Allowed,
                                          bool HasGroups = false) {
  auto InWrittenOrder = [&](Statements Nest) {
    isl::union_map Pairs = dependences(M, Nest).intersect_params(Allowed);
    return writtenOrder(std::move(Nest), Pairs);
  };
  Statements Nest = liveStatements(M, Granularity::Loops);
  if (Nest.empty())
    return refuseEmpty(M);
  if (Nest.size() > limits::Statements)
    return refuse(Reason::TooComplex, nullptr, "statements in a nest");
  Candidate Written(M, InWrittenOrder(Nest));
  bool IsOneGroup =
      HasGroups && Written.Kernels.size() == 1 && Written.hasSerialLoops();
  if (M.Isl.failed() || Written.isIdeal() || IsOneGroup)
    return Written;

  Candidate Best = Written;
  if (Statements Finer = liveStatements(M, Granularity::Slices);
      Finer.size() <= limits::ScheduledStatements)
    Nest = std::move(Finer);
  if (Nest.size() <= limits::ScheduledStatements &&
      (Nest.size() > 1 || Nest[0].Counters.size() > 1))
    if (auto Moved = tryOrder(M, reschedule(M, InWrittenOrder(Nest)));
        Moved && Moved->score() > Written.score() + 0.25)
      Best = std::move(*Moved);
  if (Best.hostDepth() > 1 || !Best.isUsable())
    if (auto Split = tryOrder(M, splitIndexSet(M, Written.Order));
        Split && Split->isUsable() &&
        (!Best.isUsable() || Split->hostDepth() < Best.hostDepth()))
      return std::move(*Split);

  // A serial loop between launches, such as a norm, may well be parallel as a
  // unit of its own. So may its neighbours, if they are parallel as written.
  if (!HasGroups && Best.hasSerialLoops() && Written.isUsable() &&
      Written.hostDepth())
    return refuse(Reason::SerialPieces);
  if (Best.Order.From == Schedule::Origin::Rescheduled)
    tileWavefront(M, Best);
  return Best;
}

static void adopt(Plan &P, Candidate C) {
  P.Order = std::move(C.Order);
  P.Root = std::move(C.Root);
  P.Kernels = std::move(C.Kernels);
}

/// Numbers the threads of the plan's one kernel, so that they can keep results.
static void addReduction(Plan &P) {
  P.Kernels[0]->Root.insertAbove(Reduce{P.M.isScan() ? Reduce::Kind::Scan
                                        : P.Searches ? Reduce::Kind::Search
                                                     : Reduce::Kind::Unit});
}

/// One kernel with a thread for each iteration of the outermost Depth loops.
static bool tryWhole(Plan &P, unsigned Depth, Helps Given,
                     const isl::set &Allowed) {
  Model &M = P.M;
  std::optional<Statement> Body = perfectBody(M, Depth);
  if (!Body || isEmpty(Body->Domain))
    return false;
  SmallVector<Privatization, 0> Privatizations(M.Arrays.size());
  for (auto [Index, Priv] : enumerate(Privatizations)) {
    std::optional<Privatization> Found;
    if (M.Arrays[Index].Temporary)
      Found.emplace().Kind = Privatization::Private;
    else if (isEmpty(dependences(M, *Body, Index).intersect_params(Allowed)))
      continue;
    if (!Found && is_contained(Given, Help::Private))
      Found = asPrivate(M, *Body, Index);
    if (!Found && is_contained(Given, Help::Accumulate))
      Found = asAccumulated(M, Index);
    if (!Found && is_contained(Given, Help::Accumulate))
      Found = asMarked(M, Index);
    if (!Found && is_contained(Given, Help::Claim))
      Found = asClaimed(M, *Body, Index);
    if (!Found)
      return false;
    Priv = *Found;
  }
  P.Privatizations = std::move(Privatizations);
  P.Order = writtenOrder({*Body}, isl::union_map::empty(isl::ctx(M.Isl.get())));
  const Statements &Nest = *P.Order.Nest;
  P.Root = outlineWhole(M, Nest[0], importSchedule(M.Isl, P.Order.Tree, Nest));
  P.Kernels = kernelsOf(P.Root);
  addReduction(P);
  return true;
}

static bool tryWhole(Plan &P, Helps Given, const isl::set &Allowed) {
  // A scan's order, a search's exit and a temporary's life all belong to the
  // outermost loop. So does the hope that iterations do not collide.
  bool OuterOnly = P.M.isScan() || P.Searches ||
                   is_contained(Given, Help::Claim) ||
                   any_of(P.M.Arrays, [](Array &A) { return A.Temporary; });
  for (unsigned Depth = OuterOnly ? 1 : limits::NestDepth; Depth; --Depth)
    if (tryWhole(P, Depth, Given, Allowed))
      return true;
  return false;
}

static constexpr Help Certain[] = {Help::Private, Help::Accumulate};

/// A perfect nest that is only parallel when skewed, and has reductions as
/// well: a dynamic program that keeps its best cell, or a sweep that sums its
/// residual.
static bool tryReducingWavefront(Plan &P) {
  Model &M = P.M;
  if (M.Reductions.empty() || M.isScan() ||
      any_of(M.Arrays, [](Array &A) { return A.Temporary; }))
    return false;
  std::optional<Statement> Body;
  for (unsigned Depth = 4; !Body && Depth > 1; --Depth)
    Body = perfectBody(M, Depth);
  if (!Body || isEmpty(Body->Domain))
    return false;
  Candidate Written(M, writtenOrder({*Body}, dependences(M, *Body)));
  // A loop that is parallel as written becomes a unit of its own.
  if (M.Isl.failed() || Written.isUsable())
    return false;
  std::optional<Candidate> Skewed = tryOrder(M, reschedule(M, Written.Order));
  if (!Skewed || Skewed->Kernels.size() != 1 || !Skewed->isUsable())
    return false;
  tileWavefront(M, *Skewed);
  adopt(P, std::move(*Skewed));
  addReduction(P);
  return true;
}

/// The parameters for which iterations of the outermost loop are independent,
/// if those include long loops.
static std::optional<isl::set> independentSizes(Model &M) {
  // With subscripts that are only bounded, no useful sizes would pass.
  for (const Access &A : M.Accesses)
    if (A.Writes && !all_of(A.Subscripts, [&](const Polynomial &P) {
          return M.Symbols->isExact(P);
        }))
      return std::nullopt;
  isl::set Sizes =
      dependences(M, *perfectBody(M, 1)).params().complement().coalesce();
  if (M.Blocks->allowsLongLoops(Sizes.subtract(M.Assumed.Wrapping)) &&
      pieces(Sizes) <= 16)
    return Sizes;
  return std::nullopt;
}

/// Whether iterations meet in the array whatever the data is.
static bool isCertainlyShared(Model &M, Statement Body, unsigned Index) {
  // All iterations store to the same places.
  SmallVector<PHINode *> Counters(
      make_pointer_range(M.U.root().getHeader()->phis()));
  ForwardSlice Moving(Counters, M.U.root(), M.U);
  if (any_of(M.Arrays[Index].Accesses, [&](unsigned Each) {
        const Access &A = M.Accesses[Each];
        return A.Writes && !Moving.Data.contains(getPointerOperand(A.Inst));
      }))
    return true;
  Statement Affine = Body;
  erase_if(Affine.Accesses, [&](unsigned Each) {
    return !all_of(M.Accesses[Each].Subscripts,
                   [&](const Polynomial &P) { return M.Symbols->isExact(P); });
  });
  if (isEmpty(dependences(M, Affine, Index, /*ProvenOnly=*/true)))
    return true; // See Privatization::MostIterations.
  erase_if(Body.Accesses,
           [&](unsigned Each) { return !M.Accesses[Each].Exact; });
  return !isEmpty(dependences(M, Body, Index, /*ProvenOnly=*/true));
}

/// Names the array that matters: one that OFFLOAD_INDEPENDENT cannot help with,
/// if there is any.
static Error explainDependence(Model &M) {
  if (M.Isl.failed())
    return refuse(Reason::TooComplex, nullptr, "analysis time");
  Statement Body = *perfectBody(M, 1);
  if (isEmpty(Body.Domain))
    return refuseEmpty(M);
  const Array *Blamed = nullptr;
  bool IsCertain = false;
  for (auto [Index, A] : enumerate(M.Arrays)) {
    if (IsCertain || A.Temporary || isEmpty(dependences(M, Body, Index)) ||
        asPrivate(M, Body, Index) || asAccumulated(M, Index) ||
        asMarked(M, Index) || asClaimed(M, Body, Index))
      continue;
    IsCertain = isCertainlyShared(M, Body, Index);
    if (IsCertain || !Blamed)
      Blamed = &A;
  }
  if (!Blamed)
    return refuse(Reason::TooComplex, nullptr, "analysis time");
  auto Writes = [&](unsigned Each) { return M.Accesses[Each].Writes; };
  return refuse(IsCertain || M.Isl.failed() ? Reason::Dependence
                                            : Reason::PossibleDependence,
                M.Accesses[*find_if(Blamed->Accesses, Writes)].Inst,
                Blamed->Name);
}

bool offload::canSplitSums(Model &M) {
  Plan Trial(M);
  return tryWhole(Trial, Certain, M.Isl.universe());
}

/// One launch that runs the outermost loop in order, with its scalars.
static bool tryCarrying(Plan &P) {
  Model &M = P.M;
  Statement Body = *perfectBody(M, 1);
  isl::union_map Pairs = dependences(M, Body);
  P.Order = writtenOrder({Body}, Pairs);
  P.Root = makeLaunch(
      M, {}, {}, importSchedule(M.Isl, P.Order.Tree, *P.Order.Nest), Pairs);
  P.Kernels = kernelsOf(P.Root);
  P.Kernels[0]->Root.insertAbove(Reduce{Reduce::Kind::Carried});
  return !isEmpty(Body.Domain);
}

/// See Plan::Goal::Gpu.
static bool chooseForGpu(Plan &P) {
  Model &M = P.M;
  if (P.Searches || any_of(M.Arrays, [](Array &A) { return A.Temporary; }))
    return false;
  if (!M.Reductions.empty())
    return tryCarrying(P);
  if (tryWhole(P, Help::Private, M.Isl.universe()))
    return P.Kernels[0]->Grid.size() > 1;
  std::optional<Candidate> Free = expectedToStdOptional(
      scheduleFreely(M, M.Isl.universe(), /*HasGroups=*/true));
  if (!Free || !Free->hasSerialLoops())
    return false;
  adopt(P, std::move(*Free));
  return true;
}

/// See Plan::Goal::Threads.
static bool chooseForThreads(Plan &P) {
  Model &M = P.M;
  Statements Nest = liveStatements(M, Granularity::Loops);
  if (Nest.empty())
    return false;
  Candidate Written(M, writtenOrder(Nest, dependences(M, Nest)));
  std::optional<Candidate> Tiled =
      tryOrder(M, tileTime(M, Written.Order, !Written.isUsable()));
  if (!Tiled || Tiled->Kernels.size() != 1 || Tiled->hostDepth() != 1 ||
      Tiled->Kernels[0]->Grid.size() != 2)
    return false;
  adopt(P, std::move(*Tiled));
  return true;
}

/// See Plan::Goal::Fusion.
static bool chooseFused(Plan &P) {
  Model &M = P.M;
  Statements Nest = liveStatements(M, Granularity::Loops);
  if (Nest.empty() || !M.Reductions.empty() ||
      any_of(M.Arrays, [](Array &A) { return A.Temporary; }))
    return false;
  Candidate Fused(M, writtenOrder(Nest, dependences(M, Nest)));
  if (Fused.Kernels.size() >= M.U.root().getSubLoops().size() ||
      any_of(Fused.Kernels, [](const Kernel *K) {
        return K->ThreadDepth || K->Host.size() > 1;
      }))
    return false;
  adopt(P, std::move(Fused));
  return true;
}

Error offload::chooseKernels(Plan &P) {
  Model &M = P.M;
  isl::set Always = M.Isl.universe();
  P.Dependent = M.Isl.empty();
  if (P.isOptional())
    return (P.Aim == Plan::Goal::Gpu       ? chooseForGpu(P)
            : P.Aim == Plan::Goal::Threads ? chooseForThreads(P)
                                           : chooseFused(P))
               ? Error::success()
               : refuse(Reason::SerialPieces);
  if (P.Aim == Plan::Goal::SplitSums)
    return tryWhole(P, Certain, Always) ? Error::success()
                                        : explainDependence(M);

  bool NeedsWhole = !M.Reductions.empty() || P.Searches ||
                    any_of(M.Arrays, [](Array &A) { return A.Temporary; });
  std::optional<Candidate> Free;
  std::optional<Refusal> Why;
  auto TryFree = [&](const isl::set &Allowed) {
    Expected<Candidate> Found = scheduleFreely(M, Allowed);
    if (!Found)
      Why = Refusal::from(Found.takeError());
    else if (Found->isUsable())
      Free = std::move(*Found);
  };
  if (!NeedsWhole)
    TryFree(Always);
  if (Why &&
      is_contained({Reason::TooFewIterations, Reason::InputOutput}, Why->Why))
    return make_error<Refusal>(*Why);
  if (Free && !Free->hostDepth() && !Free->hasSerialLoops()) {
    adopt(P, std::move(*Free));
    return Error::success();
  }
  // With as little help as will do.
  for (size_t Count = !NeedsWhole; Count <= std::size(Certain); ++Count)
    if (tryWhole(P, Helps(Certain, Count), Always))
      return Error::success();

  if (!Free)
    if (std::optional<isl::set> Sizes = independentSizes(M)) {
      P.Dependent = Sizes->complement().coalesce();
      if (!NeedsWhole)
        TryFree(*Sizes);
      else if (tryWhole(P, Helps(), *Sizes))
        return Error::success();
    }
  if (Free) {
    adopt(P, std::move(*Free));
    return Error::success();
  }
  P.Dependent = M.Isl.empty();
  if (tryReducingWavefront(P) ||
      tryWhole(P, {Help::Private, Help::Accumulate, Help::Claim}, Always))
    return Error::success();
  return Why ? make_error<Refusal>(*Why) : explainDependence(M);
}
