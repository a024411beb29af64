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
#include <set>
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
  uint64_t Failures = 0; ///< The runs whose work was discarded.
  double Seconds = 0;
  Meter Spent;
  std::string Choice; ///< Why that device, the last time.
};

/// The executions of a loop on the host, within one region.
struct LoopTally {
  uint64_t Runs = 0;
  double Seconds = 0; ///< See Profile.h.
  /// Empty for what Advice.def says.
  std::string Detail, Fix;
  const Place *Cause = nullptr;
  bool IsTimeLoop = false;
};

/// What OFFLOAD_VERIFY has compared of one loop.
struct VerifyTally {
  uint64_t Runs = 0, Mismatches = 0, Bytes = 0;
  std::set<std::string> Devices, Names;
};

struct RegionRecord {
  const Place *Where;
  std::string Function;
  uint64_t Calls = 0;
  uint64_t MaxWorkItems = 0;
  uint64_t Mismatches = 0;
  double Seconds = 0;
  double HostSeconds = 0; ///< Outside all its loops, and without copies.
  Meter Spent;

  struct HostSync {
    uint64_t Bytes = 0, Runs = 0;
    double Seconds = 0;
    bool IsFlush = false; ///< Everything came back, not only what it uses.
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

  ByPlace<LoopTally> SerialLoops; ///< And by reason.
  ByPlace<LoopTally> HostLoops;   ///< Those with units inside, likewise.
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
  RegionRecord::ByPlace<VerifyTally> Verified;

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
LoopTally *noteSerialLoop(RegionRecord *Region, const Place &Where,
                          const char *Tag, const std::string &Detail = {},
                          uint64_t Runs = 1);
LoopTally *noteRefusedLoop(RegionRecord *Region, const abi::RefusedLoop &Loop);
/// A host loop runs without its units, which are too short to launch.
LoopTally *noteQuietLoop(RegionRecord *Region, const Place &Where,
                         const char *Tag);
void noteHostWork(RegionRecord *Region, const Place &Where, const Meter &Spent,
                  bool IsFlush = false);
/// @}

/// Whether the loop is listed as serial with another tag than \p Tag.
bool hasOtherReason(const RegionRecord &Region, const Place &Where,
                    const char *Tag);

void noteMappedCopies(const Meter &Spent);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_REPORT_RECORDS_H
