//===- Meter.h - What each thread has spent -------------------------------===//
//
// Running totals. Whoever wants the cost of a unit or of a host access
// subtracts a reading taken before it from one taken after.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_DEVICE_METER_H
#define OFFLOAD_RUNTIME_DEVICE_METER_H

#include "device/Device.h"
#include "support/Signals.h"

#include <string_view>

namespace offload::rt {

struct Meter {
  uint64_t BytesToDevice = 0;
  uint64_t BytesFromDevice = 0;
  uint64_t Launches = 0;
  double TransferSeconds = 0;
  double KernelSeconds = 0;
  double StartupSeconds = 0;

  Meter operator-(const Meter &Before) const;
  Meter &operator+=(const Meter &More);
};

Meter &threadMeter();

/// Surrounds loading a driver or building kernels, and counts it as start-up.
class StartupScope {
public:
  StartupScope(const char *What, std::string Device);
  StartupScope(const StartupScope &) = delete;
  StartupScope &operator=(const StartupScope &) = delete;
  ~StartupScope();

private:
  const char *What;
  std::string Device;
  double Start;
  SignalKeeper Handlers;
};

/// Counts and traces a copy that began at \p Start and has just ended.
void countCopy(Device &On, bool IsUpload, uint64_t Bytes, double Start);

/// \name Copies that are counted, timed and traced
/// @{
Error upload(Device &On, Location To, const void *From, uint64_t Bytes);
Error download(Device &On, void *To, Location From, uint64_t Bytes);
Error uploadPieces(Device &On, Location To, uint64_t Bytes, PieceFunction Fill);
Error downloadPieces(Device &On, Location From, uint64_t Bytes,
                     PieceFunction Read);
Error complete(Device &On, const Download &Job);
/// @}

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_DEVICE_METER_H
