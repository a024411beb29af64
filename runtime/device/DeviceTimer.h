//===- DeviceTimer.h - Time by a device's own clock -----------------------===//
//
// Measures a stretch of a device's queue, for the report and the tuner.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_DEVICE_DEVICETIMER_H
#define OFFLOAD_RUNTIME_DEVICE_DEVICETIMER_H

#include "device/Device.h"

namespace offload::rt {

/// Adds up stretches of a device's main queue. Where the device has events,
/// only reading it waits.
class DeviceTimer {
public:
  explicit DeviceTimer(Device &On) : On(&On) {}

  /// Times the commands that Queue adds.
  Error time(FunctionRef<Error()> Queue) {
    Event From, To;
    OFFLOAD_TRY(withRetry(*On, [&] { return On->record(From, true); }));
    OFFLOAD_TRY(Queue());
    OFFLOAD_TRY(withRetry(*On, [&] { return On->record(To, true); }));
    Stretches.emplace_back(std::move(From), std::move(To));
    return {};
  }

  /// Adds the time so far to \p Total, and starts from zero again.
  Error addTo(double &Total) {
    for (const auto &Stretch : std::exchange(Stretches, {})) {
      double Seconds;
      OFFLOAD_TRY(withRetry(*On, [&] {
        return On->secondsBetween(Stretch.first, Stretch.second, Seconds);
      }));
      Total += Seconds;
    }
    return {};
  }

private:
  Device *On;
  std::vector<std::pair<Event, Event>> Stretches;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_DEVICE_DEVICETIMER_H
