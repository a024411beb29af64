//===- Records.h - What the process remembers of the program --------------===//
//
// Records hold copies of names and are found by them, so they outlive the
// library that they came from and are shared when it is loaded again.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_REPORT_RECORDS_H
#define OFFLOAD_RUNTIME_REPORT_RECORDS_H

#include "abi/Abi.h"
#include "device/Meter.h"
#include "support/Diagnostics.h"

#include <deque>
#include <map>
#include <mutex>
#include <tuple>

namespace offload::rt {

struct UnitRecord {
  const Place *Where;
  uint64_t Identity; ///< Of its kernels and its description of memory.
  size_t Index;      ///< Counts the process's units.
  std::atomic<uint32_t> Warned = 0; ///< A bit for each Reason.
};

/// A unit's executions on one device, within one region.
struct UnitTally {
  uint64_t Runs = 0;
  double Seconds = 0;
  Meter Spent;
  std::string Choice; ///< Why that device, the last time.
};

struct RegionRecord {
  const Place *Where;
  std::string Function;
  uint64_t Calls = 0;
  uint64_t MaxWorkItems = 0;
  uint64_t Mismatches = 0;
  double Seconds = 0;
  Meter Spent;

  struct SerialLoop {
    uint64_t Runs = 0;
    std::string Detail;
  };
  struct HostSync {
    uint64_t Bytes = 0, Runs = 0;
  };
  struct InSourceOrder {
    using Key = std::pair<const Place *, std::string>;
    bool operator()(const Key &L, const Key &R) const {
      return std::tie(L.first->File, L.first->Line, L.second) <
             std::tie(R.first->File, R.first->Line, R.second);
    }
  };
  template <typename Value>
  using ByPlace = std::map<InSourceOrder::Key, Value, InSourceOrder>;

  ByPlace<SerialLoop> SerialLoops; ///< And by reason.
  ByPlace<HostSync> HostSyncs;
  ByPlace<UnitTally> Units; ///< And by device.
};

struct Records {
  /// Guards these and the counts in them.
  std::mutex Mutex;
  std::map<std::pair<std::string, uint64_t>, Place> Places;
  std::map<std::pair<const Place *, uint64_t>, UnitRecord> Units;
  std::deque<RegionRecord> Regions; ///< In the order of their first runs.
  std::map<std::pair<const Place *, std::string>, RegionRecord *> RegionIndex;

  /// Copies of mapped ranges between regions count for the latest one.
  RegionRecord *Latest = nullptr;

  static Records &get();
  /// For the child of a fork, which reports only its own work.
  void clearCounts();
};

/// Whether \p Unit has records that this runtime does not fully know. Only its
/// fields of version 1 may then be read.
bool isFromNewerCompiler(const abi::Unit &Unit);

/// \p Site may be null.
const Place &placeOf(abi::Site *Site);
UnitRecord &recordOf(abi::Unit &Unit);
RegionRecord &recordOf(abi::Region &Region);

/// \name Counting, for the report
/// These do nothing with a null \p Region.
/// @{
void noteSerialLoop(RegionRecord *Region, const Place &Where, const char *Tag,
                    const std::string &Detail = {}, uint64_t Runs = 1);
void noteHostWork(RegionRecord *Region, const Place &Where, const Meter &Spent);
/// @}

/// Whether the loop is listed as serial with another tag than \p Tag.
bool hasOtherReason(const RegionRecord &Region, const Place &Where,
                    const char *Tag);

void noteMappedCopies(const Meter &Spent);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_REPORT_RECORDS_H
