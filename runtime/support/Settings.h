//===- Settings.h - The OFFLOAD_* environment variables -------------------===//
//
// Read once, when the first region starts. docs/environment.md lists them.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_SETTINGS_H
#define OFFLOAD_RUNTIME_SUPPORT_SETTINGS_H

#include "support/FunctionRef.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace offload::rt {

/// Such as "cuda" or "opencl:1".
struct DeviceName {
  std::string Backend;
  std::optional<unsigned> Index;
};

struct Settings {
  enum class Policy { Automatic, Named, Off };
  Policy Choice = Policy::Automatic;
  std::vector<DeviceName> Devices; ///< For Policy::Named.

  bool Require = false;
  bool RequireLaunches = false; ///< The second level of OFFLOAD_REQUIRE.
  bool Verify = false;
  /// Relative. Without one it follows from the element type.
  std::optional<double> Tolerance;
  std::string Report; ///< "1" for the table.
  std::string Trace;
  uint64_t MemoryLimit = UINT64_MAX;
  std::string CacheDir; ///< Empty if there is nowhere to keep anything.
  unsigned GroupSize = 0;
  std::optional<bool> Tune, Tiles;
  std::string Variants; ///< The labels of those that are preferred.
  std::string CudaLibrary, OpenClLibrary; ///< Empty for the system's.
  std::vector<std::string> Servers;       ///< Each is "host:port/device".
  double RemoteTimeout = 10;
  /// Replaces DeviceInfo::WatchdogSeconds.
  std::optional<double> Watchdog;
  /// What an MPI launcher says: this process among those on its machine, and
  /// among all.
  unsigned LocalRank = 0, LocalRanks = 1;
  unsigned Rank = 0, Ranks = 1;

  /// One for each variable whose value was bad and has been ignored.
  std::vector<std::string> Complaints;

  bool isObserved() const {
    return !Report.empty() || !Trace.empty() || RequireLaunches;
  }

  /// \p Lookup returns null for a variable that is not set.
  static Settings read(FunctionRef<const char *(const char *)> Lookup);
  static Settings fromEnvironment();
};

/// The environment as it was at the first call.
const Settings &settings();

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_SETTINGS_H
