//===- Settings.h - The GPUSIM_ environment variables ---------------------===//

#ifndef GPUSIM_SUPPORT_SETTINGS_H
#define GPUSIM_SUPPORT_SETTINGS_H

#include <cstdint>
#include <string>

namespace gpusim {

/// docs/simulator.md says what each means.
struct Settings {
  unsigned Devices;
  uint64_t Memory, Seed;
  double PinnedRate, Watchdog;
  bool Abort, Sample, SharedRaces, GlobalRaces;
  bool SharedUnwritten, GlobalUnwritten;
  std::string Log, Profile, Ptxas, Dump, Fail;
};

const Settings &settings();

} // namespace gpusim

#endif // GPUSIM_SUPPORT_SETTINGS_H
