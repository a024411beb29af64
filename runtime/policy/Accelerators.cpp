//===- Accelerators.cpp - Starting drivers for `auto` ---------------------===//

#include "policy/Accelerators.h"

#include "device/Devices.h"
#include "support/Thread.h"

#include <unistd.h>

namespace offload::rt {

namespace {
struct Starter {
  std::mutex Mutex;
  double Missed = 0;
  std::atomic<bool> HasBegun = false;
  std::optional<pthread_t> Thread;
  std::vector<Device *> Devices;
  std::atomic<bool> IsReady = false;
};
} // namespace

static Starter &starter() {
  static Starter &Instance = *new Starter;
  return Instance;
}

static std::atomic<DriverWarmth> Warmth = DriverWarmth::Cold;

void setDriverWarmth(DriverWarmth Now) { Warmth = Now; }

const std::vector<Device *> *accelerators() {
  return starter().IsReady ? &starter().Devices : nullptr;
}

bool canStartAccelerators() {
  static const bool HasSigns = [] {
    for (const char *Node :
         {"/dev/nvidiactl", "/dev/dxg", "/dev/kfd", "/dev/dri"})
      if (!access(Node, F_OK))
        return true;
    return !settings().Servers.empty() || !settings().CudaLibrary.empty();
  }();
  return HasSigns && !starter().HasBegun;
}

bool mayHaveAccelerators() {
  if (const std::vector<Device *> *Started = accelerators())
    return !Started->empty();
  return canStartAccelerators() || starter().HasBegun;
}

void missAccelerator(double Seconds) {
  Starter &S = starter();
  std::unique_lock Lock(S.Mutex);
  DriverWarmth Now = Warmth;
  if (((S.Missed += Seconds) < DriverStartSeconds &&
       Now == DriverWarmth::Cold) ||
      S.HasBegun.exchange(true))
    return;
  auto Start = [&S] {
    S.Devices = openAccelerators();
    S.IsReady = true;
  };
  if (Seconds < 2 * DriverStartSeconds && Now != DriverWarmth::Warm) {
    renewDriverExitHook();
    S.Thread = startThread(Start);
    return;
  }
  Lock.unlock();
  Start();
}

void awaitAccelerators() {
  Starter &S = starter();
  std::scoped_lock Lock(S.Mutex);
  S.HasBegun = true;
  if (auto Thread = std::exchange(S.Thread, std::nullopt))
    pthread_join(*Thread, nullptr);
}

void abandonAccelerators() { new (&starter()) Starter; }

} // namespace offload::rt
