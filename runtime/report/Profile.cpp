//===- Profile.cpp - Whose time each moment of a region is ----------------===//

#include "report/Profile.h"

#include "support/Clock.h"
#include "support/Trace.h"

#include <algorithm>
#include <array>

namespace offload::rt {

namespace {

struct Activity {
  const void *Key;
  double *Seconds;
  const Place *Where;
  bool IsSerial;
  /// Short launches inside a refused loop are what that refusal costs.
  bool TakesShortUnits;
  double Start = 0, ClaimedBefore = 0, TransferBefore = 0;
};

/// It has no destructor, since regions may run in exit handlers.
struct ActivityStack {
  /// The seconds of this thread that already belong to something.
  double claimed() const {
    return Claimed + threadMeter().StartupSeconds +
           threadMeter().TransferSeconds;
  }

  /// How many lie below the innermost activity with this key.
  size_t find(const void *Key) const {
    for (size_t Below = Depth; Below--;)
      if (Open[Below].Key == Key)
        return Below;
    return Depth;
  }

  /// The time of one that is too deep goes to the activity around it.
  void push(Activity New) {
    New.Start = now();
    New.ClaimedBefore = claimed();
    New.TransferBefore = threadMeter().TransferSeconds;
    if (Depth < Open.size())
      Open[Depth++] = New;
  }

  std::array<Activity, 24> Open = {};
  size_t Depth = 0;
  double Claimed = 0;
};

} // namespace

static thread_local ActivityStack Activities;

void beginRegion(const void *Key, RegionRecord &Region) {
  // An exception or a longjmp may have left an earlier execution open.
  Activities.Depth = Activities.find(Key);
  Activities.push({Key, &Region.HostSeconds, Region.Where, false, false});
}

void beginSerialLoop(const void *Key, const Place &Where, LoopTally &Loop) {
  Activities.push({Key, &Loop.Seconds, &Where, true, false});
}

void beginHostLoop(const void *Key, const Place &Where, LoopTally &Loop) {
  Activities.push({Key, &Loop.Seconds, &Where, false, !Loop.IsTimeLoop});
}

void endActivity(const void *Key) {
  // A slice for each of a million short loops would bury the others.
  constexpr double ShortestSlice = 20e-6;
  for (size_t Below = Activities.find(Key); Activities.Depth > Below;) {
    const Activity &Done = Activities.Open[--Activities.Depth];
    double All = now() - Done.Start;
    double Own =
        std::max(All - (Activities.claimed() - Done.ClaimedBefore), 0.0);
    Activities.Claimed += Own;
    // A loop that waited for its data is still shown. One whose time belongs to
    // the loops inside it is not.
    double Waited = threadMeter().TransferSeconds - Done.TransferBefore;
    if (Done.IsSerial && Own >= ShortestSlice && Own > (All - Waited) / 2)
      trace("serial", Done.Where->text(), "", Done.Start);
    std::scoped_lock Lock(Records::get().Mutex);
    *Done.Seconds += Own;
  }
}

void continueAsSerial(const Place &Where, LoopTally &Loop) {
  if (!Activities.Depth)
    return;
  Activity &Innermost = Activities.Open[Activities.Depth - 1];
  if (Innermost.Where == &Where) {
    Innermost.Seconds = &Loop.Seconds;
    Innermost.IsSerial = true;
  }
}

void claimForUnit(double Seconds, const Meter &Spent) {
  constexpr double ShortUnit = 100e-6;
  Seconds -= Spent.StartupSeconds + Spent.TransferSeconds;
  if (Seconds >= ShortUnit || !Activities.Depth ||
      !Activities.Open[Activities.Depth - 1].TakesShortUnits)
    Activities.Claimed += Seconds;
}

void abandonActivities() { Activities.Depth = 0; }

} // namespace offload::rt
