//===- Discovery.cpp - Finding and opening NVIDIA's devices ---------------===//

#include "backends/cuda/Discovery.h"

#include "backends/cuda/CudaDevice.h"
#include "support/Diagnostics.h"
#include "support/Library.h"
#include "support/Text.h"

namespace offload::rt::cu {

static Error describe(const Driver &Cu, int Ordinal, ListedDevice &Out) {
  int Id;
  std::array<char, 256> Name = {};
  size_t Memory;
  OFFLOAD_TRY(Cu.check("cuDeviceGet", Cu.DeviceGet(&Id, Ordinal)));
  OFFLOAD_TRY(Cu.check("cuDeviceGetName",
                       Cu.DeviceGetName(Name.data(), Name.size() - 1, Id)));
  OFFLOAD_TRY(Cu.check("cuDeviceTotalMem", Cu.DeviceTotalMem(&Memory, Id)));
  Error Failed;
  auto Ask = [&](int What) -> unsigned {
    int Value = 0;
    if (!Failed)
      Failed = Cu.check("cuDeviceGetAttribute",
                        Cu.DeviceGetAttribute(&Value, What, Id));
    return Value;
  };

  DeviceInfo &Info = Out.Info;
  Info.Model = Name.data();
  Info.Target = "ptx";
  Info.IsGpu = Info.HasCopyQueues = Info.HasAddresses = true;
  // The driver does not say how long its limit is. Two seconds is the shortest
  // in common use.
  Info.WatchdogSeconds = Ask(HasWatchdog) ? 2 : 0;
  Info.Memory = Info.LargestBuffer = Memory;
  Info.ComputeUnits = Ask(Multiprocessors);
  Info.Threads = std::min<uint64_t>(uint64_t(Info.ComputeUnits) *
                                        Ask(ThreadsPerMultiprocessor),
                                    MostBusyThreads);
  for (int Axis = 0; Axis < 3; ++Axis) {
    Info.MaxGroupSide[Axis] = Ask(MaxBlockX + Axis);
    Info.MaxGroups[Axis] = Ask(MaxGridX + Axis);
  }
  // Keeps the threads of one dimension within 31 bits.
  Info.MaxGroups[0] = std::min<uint64_t>(Info.MaxGroups[0], 1 << 20);
  if (unsigned Major = Ask(CapabilityMajor); Major < 7)
    Out.Unusable =
        format("its compute capability is %u.%u, but kernels need 7.0", Major,
               Ask(CapabilityMinor));
  else if (Ask(ComputeMode) == ComputeModeProhibited)
    Out.Unusable = "its compute mode prohibits contexts";
  Out.Open = [&Cu, Id, Info](std::unique_ptr<Device> &Opened) {
    return open(Cu, Id, Info, Opened);
  };
  return Failed;
}

/// The driver maps memory into a range that AddressSanitizer protects.
static Error initialise(const Driver &Cu) {
  Result Code = Cu.Init(0);
  Error Failed = Cu.check("cuInit", Code, Reason::NoDevice);
  if (!Failed || Code == NoDevice || !hasSymbol("__asan_init"))
    return Failed;
  Failed = {Reason::NoDevice,
            Failed.message() +
                "; under AddressSanitizer, CUDA starts only with "
                "ASAN_OPTIONS=protect_shadow_gap=0"};
  // The failure of a named device is reported anyway.
  if (settings().Choice == Settings::Policy::Automatic)
    diagnose(Failed);
  return Failed;
}

Error discover(std::vector<ListedDevice> &Listed) {
  static Driver Cu;
  OFFLOAD_TRY(Cu.load(settings().CudaLibrary));
  OFFLOAD_TRY(initialise(Cu));
  int Count;
  OFFLOAD_TRY(Cu.check("cuDeviceGetCount", Cu.DeviceGetCount(&Count),
                       Reason::NoDevice));
  for (int Ordinal = 0; Ordinal < Count; ++Ordinal) {
    ListedDevice &Next = Listed.emplace_back();
    Next.Info.Name = "cuda:" + std::to_string(Ordinal);
    if (Error Failed = describe(Cu, Ordinal, Next))
      Next.Unusable = Failed.message();
  }
  return {};
}

void warmUp(const Settings &With, unsigned Ordinal) {
  Driver Cu;
  int Id;
  if (Handle Context; !Cu.load(With.CudaLibrary) && !Cu.Init(0) &&
                      !Cu.DeviceGet(&Id, int(Ordinal)))
    Cu.DevicePrimaryCtxRetain(&Context, Id);
}

} // namespace offload::rt::cu
