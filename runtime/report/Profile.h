//===- Profile.h - Whose time each moment of a region is ------------------===//
//
// Each thread has a stack of activities: a region, and the loops that run on
// the host inside it. An activity's time is its own. It leaves out the
// activities inside it, and all units, copies and start-up, so that the
// report's lines can be compared:
//
//   for (step ...) {       // the call of log_step, and nothing else
//     for (i ...) ...      // a unit
//     for (j ...) ...      // a serial loop, with a time of its own
//     log_step();
//   }
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_REPORT_PROFILE_H
#define OFFLOAD_RUNTIME_REPORT_PROFILE_H

#include "report/Records.h"

namespace offload::rt {

/// \p Key is whatever ends the activity again.
void beginRegion(const void *Key, RegionRecord &Region);
void beginSerialLoop(const void *Key, const Place &Where, LoopTally &Loop);
void beginHostLoop(const void *Key, const Place &Where, LoopTally &Loop);

/// Also ends what began inside it, as after an exception.
void endActivity(const void *Key);

/// Gives the time of the innermost activity to \p Loop, if that is at \p Where.
void continueAsSerial(const Place &Where, LoopTally &Loop);

/// Takes a unit's time out of the activity around it. \p Spent is a part of it.
void claimForUnit(double Seconds, const Meter &Spent);

/// For the child of a fork.
void abandonActivities();

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_REPORT_PROFILE_H
