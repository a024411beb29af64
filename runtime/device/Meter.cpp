//===- Meter.cpp - What each thread has spent -----------------------------===//

#include "device/Meter.h"

#include "support/Clock.h"
#include "support/Trace.h"

namespace offload::rt {

Meter Meter::operator-(const Meter &Before) const {
  return {BytesToDevice - Before.BytesToDevice,
          BytesFromDevice - Before.BytesFromDevice,
          Launches - Before.Launches,
          TransferSeconds - Before.TransferSeconds,
          KernelSeconds - Before.KernelSeconds,
          StartupSeconds - Before.StartupSeconds};
}

Meter &Meter::operator+=(const Meter &More) {
  BytesToDevice += More.BytesToDevice;
  BytesFromDevice += More.BytesFromDevice;
  Launches += More.Launches;
  TransferSeconds += More.TransferSeconds;
  KernelSeconds += More.KernelSeconds;
  StartupSeconds += More.StartupSeconds;
  return *this;
}

Meter &threadMeter() {
  static thread_local Meter Totals;
  return Totals;
}

StartupScope::StartupScope(const char *What, std::string Device)
    : What(What), Device(std::move(Device)), Start(now()) {}

StartupScope::~StartupScope() {
  threadMeter().StartupSeconds += now() - Start;
  trace("startup", What, Device, Start);
}

void countCopy(Device &On, bool IsUpload, uint64_t Bytes, double Start) {
  Meter &Totals = threadMeter();
  (IsUpload ? Totals.BytesToDevice : Totals.BytesFromDevice) += Bytes;
  (IsUpload ? On.BytesUploaded : On.BytesDownloaded) += Bytes;
  Totals.TransferSeconds += now() - Start;
  trace("copy", IsUpload ? "to device" : "from device", On.info().Name, Start,
        Bytes);
}

template <typename Copy>
static Error metered(Device &On, bool IsUpload, uint64_t Bytes, Copy Run) {
  // Copies between host buffers cross no bus.
  if (On.info().InPlace)
    return Run();
  double Start = now();
  OFFLOAD_TRY(withRetry(On, Run));
  countCopy(On, IsUpload, Bytes, Start);
  return {};
}

Error upload(Device &On, Location To, const void *From, uint64_t Bytes) {
  return metered(On, true, Bytes, [&] { return On.upload(To, From, Bytes); });
}

Error download(Device &On, void *To, Location From, uint64_t Bytes) {
  return metered(On, false, Bytes,
                 [&] { return On.download(To, From, Bytes); });
}

Error uploadPieces(Device &On, Location To, uint64_t Bytes,
                   PieceFunction Fill) {
  return metered(On, true, Bytes,
                 [&] { return On.uploadPieces(To, Bytes, Fill); });
}

Error downloadPieces(Device &On, Location From, uint64_t Bytes,
                     PieceFunction Read) {
  return metered(On, false, Bytes,
                 [&] { return On.downloadPieces(From, Bytes, Read); });
}

Error complete(Device &On, const Download &Job) {
  // Even a lost device has to let go of a job that it has started.
  if (On.isLost() && On.info().HasCopyQueues)
    return On.complete(Job);
  return metered(On, false, Job.Bytes, [&] { return On.complete(Job); });
}

} // namespace offload::rt
