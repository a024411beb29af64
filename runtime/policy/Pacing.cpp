//===- Pacing.cpp - When a host loop's units are too small to try ---------===//

#include "policy/Pacing.h"

#include "policy/Choice.h"
#include "support/Settings.h"

#include <algorithm>

namespace offload::rt {

using namespace abi;

namespace {

/// The waste of one try. A search is launched over its whole range, so one that
/// ends at once wastes the most.
constexpr Word SkipWaste = 1, LaunchWaste = 256, SearchWaste = 8 * LaunchWaste;

/// A loop becomes quiet after the waste of a "storm", which is a long run of
/// small launches. The waste of a short trial is enough if the trip count and
/// the sizes so far predict a storm.
constexpr Word StormLaunches = 1000, StormWaste = StormLaunches * LaunchWaste;
constexpr Word TrialWaste = 16 * LaunchWaste;

/// A launch is small up to FewItems, and large beyond ManyItems or LittleWork.
/// Without a trip count, only launches of up to TinyItems point to a storm.
constexpr Word TinyItems = 32, FewItems = 64, ManyItems = 512;
constexpr Word LittleWork = 16384;

/// The copy may take all data off the devices, which large units will want
/// back. Moving BytesForLaunch both ways costs about as much as a small launch.
constexpr Word BytesForLaunch = 8192, FewBytes = 1 << 20;

/// A stretch stands for this many tries, which hides the cost of the next one.
constexpr Word StretchTries = 1024;

/// The runtime's part of a Pace.
struct [[gnu::may_alias]] Tally {
  Word Waste;     ///< In this execution of the loop.
  Word NextCheck; ///< The waste at which the loop is due again.
  Word Tries;
  Word Avoided; ///< Tries that the stretches of inner loops stood for.
  Word Window, WindowItems; ///< The tries since the last check.
  float LastItems;          ///< Their mean in the window before.
  bool HasSeenLarge, HasStretched;
  Word InStretches; ///< Iterations, which Pace::Iterations leaves out.
};
static_assert(sizeof(Tally) <= sizeof(Pace::Private));

Tally &tallyOf(Pace &P) { return *reinterpret_cast<Tally *>(P.Private); }

/// HostLoop::Habit is the waste over all executions. Threads that share it may
/// lose an update, which only delays a decision.
Word habitOf(const Pace &P) {
  return __atomic_load_n(&P.Loop->Habit, __ATOMIC_RELAXED);
}

void setHabit(Pace &P, Word Waste) {
  if (habitOf(P) != Waste)
    __atomic_store_n(&P.Loop->Habit, Waste, __ATOMIC_RELAXED);
}

bool isQuiet(const Pace &P) { return habitOf(P) >= StormWaste; }

/// Whether the runtime is free to run loops serially.
bool mayChoose() {
  return settings().Choice != Settings::Policy::Named && !settings().Verify;
}

void addWaste(Pace &Innermost, Word Waste, Word Items) {
  for (Pace *P = &Innermost; P; P = P->Outer) {
    Tally &T = tallyOf(*P);
    T.Waste += Waste;
    ++T.Tries;
    ++T.Window;
    T.WindowItems += Items;
    setHabit(*P, std::min(habitOf(*P) + Waste, StormWaste));
    P->IsDue = isQuiet(*P) || T.Waste >= std::max(T.NextCheck, TrialWaste / 2);
  }
}

void removeWaste(Pace &Innermost, Word Waste) {
  for (Pace *P = &Innermost; P; P = P->Outer) {
    Tally &T = tallyOf(*P);
    T.Waste -= std::min(T.Waste, Waste);
    T.HasSeenLarge |= Waste >= StormWaste;
    setHabit(*P, habitOf(*P) - std::min(habitOf(*P), Waste));
    P->IsDue = 0;
  }
}

void noteSearch(Pace &Innermost, const Unit &Unit, const Call &Call,
                Outcome Outcome) {
  // How far a serial search gets is not known.
  if (Outcome == RunSerial || Outcome == RunInner)
    return addWaste(Innermost, LaunchWaste, 1);
  const auto *State = static_cast<const Word *>(Call.Result);
  Word Range = std::max<Word>(Call.Items, 1);
  Word Reached = std::min(State[Unit.Kernels[0].StateBytes / 8 - 1], Range);
  Word Work = Call.Work / Range * Reached;
  bool IsEarly = Reached < Range / 8;
  if (Work < LittleWork && Reached <= (IsEarly ? TinyItems : FewItems))
    addWaste(Innermost, IsEarly ? SearchWaste : LaunchWaste, 1);
  else if (Work < SmallestParallelWork && (IsEarly || mayChoose()))
    addWaste(Innermost, LaunchWaste, 1);
  else
    removeWaste(Innermost, StormWaste);
}

/// Whether this execution has wasted too little to be worth taking the data off
/// the devices.
bool wouldLoseMore(const Tally &T, uint64_t ResidentBytes) {
  return ResidentBytes > FewBytes &&
         T.Waste / LaunchWaste < ResidentBytes / BytesForLaunch;
}

/// A loop that became quiet in earlier executions wakes if the devices have
/// since been given much data.
bool staysQuiet(Pace &P, uint64_t ResidentBytes) {
  if (isQuiet(P) && !tallyOf(P).HasStretched &&
      wouldLoseMore(tallyOf(P), ResidentBytes))
    setHabit(P, 0);
  return isQuiet(P);
}

/// Ends a window, and tells whether the loop has shown enough to be quiet.
bool endsTrial(Pace &P, uint64_t ResidentBytes) {
  Tally &T = tallyOf(P);
  float Items = float(T.WindowItems) / float(std::max<Word>(T.Window, 1));
  // The first rows of a triangle are short too.
  bool MayGrow = Items > 1.5F * T.LastItems;
  T.LastItems = Items;
  T.Window = T.WindowItems = 0;
  T.NextCheck = 2 * T.Waste;
  if (MayGrow || T.HasSeenLarge || P.Untried || wouldLoseMore(T, ResidentBytes))
    return false;
  if (mayChoose())
    return true;
  if (!P.Trips)
    return Items <= TinyItems;
  double Each = double(T.Tries + T.Avoided) / double(P.Iterations);
  return Each * double(P.Trips) >= StormLaunches;
}

} // namespace

void noteSkippedUnit(Pace &Innermost) { addWaste(Innermost, SkipWaste, 1); }

void noteTriedUnit(Pace &Innermost, const Unit &Unit, const Call &Call,
                   Outcome Outcome) {
  if (Unit.Flags & UnitSearches)
    noteSearch(Innermost, Unit, Call, Outcome);
  else if (Outcome == RunSerial && mayChoose() &&
           Call.Work < SmallestParallelWork)
    addWaste(Innermost, LaunchWaste, 1);
  else if (Call.Work >= LittleWork || Call.Items > ManyItems)
    removeWaste(Innermost, StormWaste);
  else if (Call.Items <= FewItems)
    addWaste(Innermost, LaunchWaste, Call.Items);
  else if (Outcome != RunSerial)
    removeWaste(Innermost, LaunchWaste);
  else
    addWaste(Innermost, 0, Call.Items);
}

bool isHeldBack(Pace &Innermost, const Unit &Unit, const Call &Call,
                FunctionRef<uint64_t()> ResidentBytes) {
  if (!(Unit.Flags & UnitSearches) &&
      (Call.Work >= LittleWork || Call.Items > ManyItems))
    return false;
  for (Pace *P = &Innermost; P; P = P->Outer)
    if (isQuiet(*P) && staysQuiet(*P, ResidentBytes()))
      return true;
  return false;
}

Stretch nextStretch(Pace &P, uint64_t ResidentBytes) {
  Tally &T = tallyOf(P);
  P.IsDue = 0;
  if (!staysQuiet(P, ResidentBytes) && !endsTrial(P, ResidentBytes))
    return {};
  setHabit(P, StormWaste);
  // Inner loops that take long stretches have little left to save, and the
  // next iteration may be the one with large units.
  Word Length = std::max(StretchTries, T.InStretches / 16);
  if (T.Avoided)
    Length = Length * T.Tries / (T.Tries + T.Avoided);
  if (Length < 4)
    return {};
  if (T.HasStretched)
    for (Pace *Outer = P.Outer; Outer; Outer = Outer->Outer)
      tallyOf(*Outer).Avoided += Length;
  T.InStretches += Length;
  return {Length, !std::exchange(T.HasStretched, true)};
}

} // namespace offload::rt
