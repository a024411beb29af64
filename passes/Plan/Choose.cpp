//===- Choose.cpp - Find the best way to run a nest in parallel -----------===//
//
// In order of preference: one launch that needs no help; one launch with
// private or accumulated arrays; launches from host loops; a plan that holds
// for some sizes only; and last, a launch that watches for collisions.
//
//===----------------------------------------------------------------------===//

#include "Plan/Choose.h"
#include "Analysis/Dependences.h"
#include "Plan/Schedule.h"
#include "Scratch/Placeholders.h"
#include "Support/Limits.h"
#include "Support/Refusal.h"
#include <cmath>

using namespace llvm;
using namespace offload;

namespace {

/// A nest under one schedule.
struct Candidate {
  Statements Nest;
  SmallVector<KernelPlan, 0> Kernels;
  bool Rescheduled = false, TiledWavefront = false;

  bool hasHostLoops() const {
    return any_of(Kernels, [](auto &K) { return !K.Host.empty(); });
  }
  bool hasSerialLoops() const {
    return any_of(Kernels,
                  [](auto &K) { return K.Grid.empty() && K.ThreadDepth; });
  }
  bool isUsable() const;
  bool isIdeal() const;
  double score() const;
};

enum class Help { None, Private, Accumulate, Claim };

} // namespace

static unsigned rankOf(const KernelPlan &K, unsigned Statement) {
  return count_if(K.Grid, [&](const KernelPlan::Axis &Axis) {
    return !constantValue(K.Times[Statement][Axis.Index]);
  });
}

static unsigned depthOf(const Statement &S) {
  return S.Counters.size() + S.InnerDepth;
}

/// One device thread is far slower than the host, so what stays serial must be
/// a lower order of work than what does not.
bool Candidate::isUsable() const {
  unsigned Parallel = 0, Serial = 0;
  for (const KernelPlan &K : Kernels)
    for (auto [Index, S] : enumerate(K.Body)) {
      unsigned &Deepest = rankOf(K, Index) ? Parallel : Serial;
      Deepest = std::max(Deepest, depthOf(*S));
    }
  return Parallel > Serial;
}

/// Whether rescheduling has nothing to add.
bool Candidate::isIdeal() const {
  for (const KernelPlan &K : Kernels)
    for (auto [Index, S] : enumerate(K.Body))
      if (K.Host.size() > 1 ||
          rankOf(K, Index) <
              std::min<size_t>(2, S->Counters.size() - K.Host.size()))
        return false;
  return isUsable() && !hasSerialLoops();
}

/// The mean merit of the stores, the deeper ones counting far more.
double Candidate::score() const {
  double Sum = 0, Weights = 0;
  for (const KernelPlan &K : Kernels)
    for (auto [Index, S] : enumerate(K.Body)) {
      double Weight = std::ldexp(double(S->Blocks.size()), 4 * depthOf(*S));
      unsigned Rank = std::min(rankOf(K, Index), 2U);
      Sum += Weight * (Rank ? 20 + 2 * Rank - 3.0 * K.Host.size() : 0);
      Weights += Weight;
    }
  return isUsable() ? Sum / Weights : 0;
}

static Statements liveStatements(Model &M, Granularity Grain) {
  Statements Nest = splitIntoStatements(M, Grain);
  erase_if(Nest, [](const Statement &S) { return isEmpty(S.Domain); });
  return Nest;
}

/// HoistedAccess by cell, a wavefront has a launch for each diagonal, and a
/// cache line for each cell.
static void tileWavefront(Model &M, Candidate &C, const isl::union_map &Pairs) {
  if (M.Isl.failed() || none_of(C.Kernels, [](const KernelPlan &K) {
        return K.Scattered && K.Host.size() == 1 && !K.ThreadDepth;
      }))
    return;
  SmallVector<KernelPlan, 0> Kernels;
  if (std::optional<Schedule> Times = tiledWavefront(M, C.Nest, Pairs))
    Kernels = mapToKernels(M, C.Nest, *Times, Pairs);
  C.TiledWavefront = !M.Isl.failed() && Kernels.size() == 1 &&
                     Kernels[0].Host.size() == 1 && Kernels[0].Grid.size() == 1;
  if (M.Isl.failed())
    M.Isl.allow(limits::ModelOperations);
  if (C.TiledWavefront)
    C.Kernels = std::move(Kernels);
}

static Expected<Candidate> scheduleFreely(Model &M, const isl::set &Allowed) {
  auto DependencesOf = [&](ArrayRef<Statement> Nest) {
    return dependences(M, Nest).intersect_params(Allowed);
  };
  Candidate Written{liveStatements(M, Granularity::Loops), {}};
  if (Written.Nest.empty())
    return refuse(Reason::TooFewIterations);
  if (Written.Nest.size() > limits::Statements)
    return refuse(Reason::TooComplex, nullptr, "statements in a nest");
  Written.Kernels = mapToKernels(M, Written.Nest, writtenOrder(Written.Nest),
                                 DependencesOf(Written.Nest));
  if (M.Isl.failed() || Written.isIdeal())
    return Written;

  Candidate Moved{liveStatements(M, Granularity::Stores), {}, true};
  if (Moved.Nest.size() > limits::ScheduledStatements)
    Moved.Nest = Statements(Written.Nest);
  isl::union_map Pairs;
  if (Moved.Nest.size() <= limits::ScheduledStatements &&
      (Moved.Nest.size() > 1 || Moved.Nest[0].Counters.size() > 1)) {
    Pairs = DependencesOf(Moved.Nest);
    if (std::optional<Schedule> Times = reschedule(M, Moved.Nest, Pairs))
      Moved.Kernels = mapToKernels(M, Moved.Nest, *Times, Pairs);
  }
  if (M.Isl.failed()) { // Only the alternative was too costly.
    M.Isl.allow(limits::ModelOperations);
    Moved.Kernels.clear();
  }

  // A serial loop between launches, such as a norm, may well be parallel as a
  // unit of its own. So may its neighbours, if they are parallel as written.
  Candidate &Best = Moved.score() > Written.score() + 0.25 ? Moved : Written;
  if (Best.hasSerialLoops() && Written.isUsable() && Written.hasHostLoops())
    return refuse(Reason::SerialPieces);
  if (Best.Rescheduled)
    tileWavefront(M, Best, Pairs);
  return std::move(Best);
}

static void adopt(Plan &P, Candidate C) {
  P.Nest = std::move(C.Nest); // The kernels' pointers stay valid.
  P.Kernels = std::move(C.Kernels);
  P.Rescheduled = C.Rescheduled;
  P.TiledWavefront = C.TiledWavefront;
  P.OuterIsParallel = !P.Rescheduled && all_of(P.Kernels, [](KernelPlan &K) {
    return any_of(K.Grid,
                  [](KernelPlan::Axis &Axis) { return Axis.Index == 0; });
  });
  if (P.Rescheduled && P.Kernels.size() == 1 && P.Kernels[0].Host.empty())
    for (auto &Axis : P.Kernels[0].Grid)
      P.OuterIsParallel |= all_of(P.Kernels[0].Times, [&](auto &Times) {
        return involves(Times[Axis.Index], 0);
      });
}

/// One kernel with a thread for each iteration of the outermost Depth loops.
static bool tryWhole(Plan &P, unsigned Depth, Help Most,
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
    if (!Found && Most >= Help::Private)
      Found = asPrivate(M, *Body, Index);
    if (!Found && Most >= Help::Accumulate)
      Found = asAccumulated(M, Index);
    if (!Found && Most >= Help::Accumulate)
      Found = asMarked(M, Index);
    if (!Found && Most >= Help::Claim)
      Found = asClaimed(M, *Body, Index);
    if (!Found)
      return false;
    Priv = *Found;
  }
  P.Privatizations = std::move(Privatizations);
  P.Nest = {*Body};
  P.Kernels = {mapWhole(M, P.Nest[0])};
  P.Reduces = P.OuterIsParallel = true;
  return true;
}

static bool tryWhole(Plan &P, ArrayRef<Help> Helps, const isl::set &Allowed) {
  // A scan's order, a search's exit and a temporary's life all belong to the
  // outermost loop. So does the hope that iterations do not collide.
  bool OuterOnly = P.M.isScan() || P.Searches ||
                   any_of(P.M.Arrays, [](Array &A) { return A.Temporary; });
  for (Help Most : Helps)
    for (unsigned Depth = OuterOnly || Most == Help::Claim ? 1 : 3; Depth;
         --Depth)
      if (tryWhole(P, Depth, Most, Allowed))
        return true;
  return false;
}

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
  Candidate C{{*Body}, {}, true};
  isl::union_map Pairs = dependences(M, C.Nest);
  // A loop that is parallel as written becomes a unit of its own.
  C.Kernels = mapToKernels(M, C.Nest, writtenOrder(C.Nest), Pairs);
  if (M.Isl.failed() || C.isUsable())
    return false;
  if (std::optional<Schedule> Times = reschedule(M, C.Nest, Pairs))
    C.Kernels = mapToKernels(M, C.Nest, *Times, Pairs);
  if (M.Isl.failed() || C.Kernels.size() != 1 || !C.isUsable())
    return false;
  tileWavefront(M, C, Pairs);
  adopt(P, std::move(C));
  P.Reduces = true;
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

static Error explainDependence(Model &M) {
  if (M.Isl.failed())
    return refuse(Reason::TooComplex, nullptr, "analysis time");
  Statement Body = *perfectBody(M, 1);
  for (auto [Index, A] : enumerate(M.Arrays))
    if (!isEmpty(dependences(M, Body, Index)) && !asPrivate(M, Body, Index) &&
        !asAccumulated(M, Index) && !asMarked(M, Index))
      return refuse(Reason::Dependence,
                    M.Accesses[*find_if(A.Accesses,
                                        [&](unsigned Each) {
                                          return M.Accesses[Each].Writes;
                                        })]
                        .Inst,
                    A.Name);
  return refuse(Reason::TooFewIterations);
}

bool offload::canSplitSums(Model &M) {
  Plan Trial(M);
  return tryWhole(Trial, Help::Accumulate, M.Isl.universe());
}

Error offload::chooseKernels(Plan &P, Plan::Goal Aim) {
  Model &M = P.M;
  isl::set Always = M.Isl.universe();
  P.Dependent = M.Isl.empty();
  if (Aim == Plan::Goal::SplitSums)
    return tryWhole(P, Help::Accumulate, Always) ? Error::success()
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
  if (Why && Why->Why == Reason::TooFewIterations)
    return make_error<Refusal>(*Why);
  if (Free && !Free->hasHostLoops() && !Free->hasSerialLoops()) {
    adopt(P, std::move(*Free));
    return Error::success();
  }
  const Help Certain[] = {Help::None, Help::Private, Help::Accumulate};
  if (tryWhole(P, ArrayRef(Certain).drop_front(!NeedsWhole), Always))
    return Error::success();

  if (!Free)
    if (std::optional<isl::set> Sizes = independentSizes(M)) {
      P.Dependent = Sizes->complement().coalesce();
      if (!NeedsWhole)
        TryFree(*Sizes);
      else if (tryWhole(P, Help::None, *Sizes))
        return Error::success();
    }
  if (Free) {
    adopt(P, std::move(*Free));
    return Error::success();
  }
  P.Dependent = M.Isl.empty();
  if (tryReducingWavefront(P) || tryWhole(P, Help::Claim, Always))
    return Error::success();
  return Why ? make_error<Refusal>(*Why) : explainDependence(M);
}
