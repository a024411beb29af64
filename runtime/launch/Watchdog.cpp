//===- Watchdog.cpp - Keeping launches short on a display GPU -------------===//

#include "launch/Watchdog.h"

#include "support/Settings.h"
#include "support/Text.h"

namespace offload::rt {

/// Instructions a second: of a compute unit with slow doubles, and of one
/// thread that keeps waiting for memory.
constexpr double UnitRate = 2e9, ThreadRate = 2e7;
/// Of the limit, what a cut should take.
constexpr double Margin = 0.125;

static double limitOf(const DeviceInfo &Info) {
  return Info.InPlace ? 0 : settings().Watchdog.value_or(Info.WatchdogSeconds);
}

static double workPerItem(const Execution &Run) {
  return std::max(double(Run.workPerLaunch()) /
                      double(std::max<Word>(Run.Call.Items, 1)),
                  1.0);
}

/// A scan's threads must all count before any of them stores.
static bool canCut(const abi::Kernel &K) {
  return K.Rank && !K.Names[abi::EntryCount];
}

Error checkWatchdog(const Execution &Run, const DeviceInfo &Info) {
  double Limit = limitOf(Info);
  if (Limit == 0)
    return {};
  double Seconds = workPerItem(Run) / ThreadRate;
  const abi::Unit &U = Run.Unit;
  if (!std::all_of(U.Kernels, U.Kernels + U.NumKernels, canCut))
    Seconds = std::max(Seconds, double(Run.workPerLaunch()) /
                                    (UnitRate * Info.ComputeUnits));
  if (Seconds <= Limit)
    return {};
  return {Reason::UnsupportedDevice,
          format("%s kills a kernel after %g s, and this one, which cannot be "
                 "cut shorter, might take longer",
                 Info.Name.c_str(), Limit)};
}

Word longestCut(const Execution &Run, const DeviceInfo &Info,
                const abi::Kernel &K, uint64_t ItemsPerStep) {
  double Limit = limitOf(Info);
  if (Limit == 0 || !canCut(K))
    return UINT64_MAX;
  double Items =
      Margin * Limit * UnitRate * Info.ComputeUnits / workPerItem(Run);
  // The estimate cannot know the length of a loop that data steers. A few times
  // what the device runs at once takes little longer than any cut would.
  if (K.Flags & abi::KernelUneven)
    Items = std::min(Items, 4 * double(Info.Threads));
  return Word(std::clamp(Items / double(ItemsPerStep), 1.0, 1e18));
}

} // namespace offload::rt
