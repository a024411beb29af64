//===- Choice.h - Where `auto` runs a unit --------------------------------===//

#ifndef OFFLOAD_RUNTIME_CORE_CHOICE_H
#define OFFLOAD_RUNTIME_CORE_CHOICE_H

#include "core/Execution.h"

namespace offload::rt {

/// Below this, nothing repays waking a thread, so the serial loops run without
/// further thought unless their data is on a device.
constexpr Word SmallestParallelWork = 50000;

/// Moving data pays off only if the unit repeats, which nobody knows in
/// advance. So data moves once staying put has cost as much as moving would.
struct Momentum {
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
Choice choose(Execution &Run, Momentum &Trend, bool HostOnly);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_CORE_CHOICE_H
