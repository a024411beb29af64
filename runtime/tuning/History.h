//===- History.h - Measurements that outlast the process ------------------===//
//
// One small file for each kernel hash under OFFLOAD_CACHE_DIR, read when that
// kernel first asks and replaced whole at exit. Everything is thread-safe.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_TUNING_HISTORY_H
#define OFFLOAD_RUNTIME_TUNING_HISTORY_H

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace offload::rt {

struct HistoryKey {
  uint64_t Hash;
  std::string Device;
  unsigned SizeClass;
  std::string Subject; ///< Which of the kernel's figures this is.

  bool operator<(const HistoryKey &R) const {
    return std::tie(Hash, Device, SizeClass, Subject) <
           std::tie(R.Hash, R.Device, R.SizeClass, R.Subject);
  }
};

/// What else affects a timing.
struct Conditions {
  double Load = 0; ///< The load average for each CPU.
  bool OnBattery = false;

  /// As they were when first asked for.
  static const Conditions &current();
  bool resemble(const Conditions &Other) const;
};

struct Measurement {
  double Value = 0;
  uint64_t Samples = 0;
  double Joules = 0; ///< For one run; zero if unknown.
  Conditions Under;
};

std::optional<Measurement> recall(const HistoryKey &Key);
/// Straight from the files under \p CacheDir, without reading the settings.
std::optional<Measurement> recallFrom(const std::string &CacheDir,
                                      const HistoryKey &Key);
void remember(const HistoryKey &Key, double Value, uint64_t Samples,
              double Joules = 0);

/// Merges what was remembered into the files. Trouble is one warning at most.
void saveHistory();

/// Everything in the files, for offload-info.
std::vector<std::pair<HistoryKey, Measurement>> storedHistory();

/// For the child of a fork, which leaves the parent's measurements to it.
void abandonHistory();

/// Returns how many files it removed.
uint64_t clearHistory();

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_TUNING_HISTORY_H
