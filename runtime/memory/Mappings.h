//===- Mappings.h - Ranges that outlive regions ---------------------------===//
//
// The ranges of offload_map stay on a device between regions, in caches that
// all threads share under one lock.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_MEMORY_MAPPINGS_H
#define OFFLOAD_RUNTIME_MEMORY_MAPPINGS_H

#include "memory/DeviceCache.h"

#include <list>

namespace offload::rt {

/// The ranges of offload_map, and the device caches that hold them for all
/// threads. Nothing is copied until a unit needs it, so mapping starts no
/// driver.
struct Mappings {
  struct Mapping {
    uint64_t Bytes;
    bool CopiesBack;
  };

  /// Guards the rest. Recursive, since an error handler may call exit.
  std::recursive_mutex Mutex;
  std::map<Address, Mapping> ByStart;
  RangeSet Mapped;
  /// Between units these hold nothing outside Mapped.
  std::list<DeviceCache> Caches;

  /// Whether ByStart has entries; may be read without the lock.
  static inline std::atomic<bool> Exist = false;

  static Mappings &get();

  Error map(Address Begin, uint64_t Bytes, int Kind);
  Error unmap(Address Begin);
  Error updateHost(Range R);
  Error updateDevice(Range R);

  /// Before a fork, since the child cannot reach the devices.
  void writeAllBack();
  /// Before the drivers shut down. A destructor may yet ask for the data, but
  /// the memory that was mapped may already be gone, so it is only kept aside.
  void evacuate();
  /// In the child of a fork. \p IsSettled is whether the parent had the lock
  /// and had called writeAllBack.
  void abandonDevices(bool IsSettled);
  /// Ends a child that could only see stale data.
  void checkNotOrphaned() const;

private:
  bool IsOrphaned = false;
};

/// Makes the host current in \p Wanted, or ends the program.
void writeBackOrDie(DeviceCache &From, const RangeSet &Wanted,
                    UndoLog *Log = nullptr);

/// Ends the program because \p On held the only copy of something.
[[noreturn]] void dieOfLoss(const Device &On, const Error &Cause);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_MEMORY_MAPPINGS_H
