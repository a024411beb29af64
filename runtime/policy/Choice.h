//===- Choice.h - Where `auto` runs a unit --------------------------------===//
//
// Estimates the time of the serial loops, of host threads and of each
// accelerator, including the copies that each would need, and picks the least.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_POLICY_CHOICE_H
#define OFFLOAD_RUNTIME_POLICY_CHOICE_H

#include "launch/Execution.h"

namespace offload::rt {

/// Below this, nothing repays waking a thread, so the serial loops run without
/// further thought unless their data is on a device.
constexpr Word SmallestParallelWork = 50000;

/// Decides when data moves between the host and a device. Moving pays off only
/// if units repeat, which is not known in advance. So, as in the ski rental
/// problem, data moves once leaving it in place has cost as much as moving it
/// would.
struct MigrationState {
  /// Seconds lost by staying on the host if positive, on a device if negative.
  double Regret = 0;
  /// Divides a positive Regret. It grows while moves fail to pay off.
  double Patience = 1;
  unsigned Settled = 0; ///< Units in a row that found their data on a device.
};

struct Choice {
  Device *On = nullptr;    ///< Null for the serial loops.
  Timing *Learn = nullptr; ///< Where the time should go, if it is wanted.
  std::string Why;         ///< Empty unless there is a report.
};

/// With \p HostOnly, an accelerator has just failed to run it.
Choice choose(Execution &Run, MigrationState &Trend, bool HostOnly);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_POLICY_CHOICE_H
