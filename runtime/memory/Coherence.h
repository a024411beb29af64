//===- Coherence.h - Which side has each byte -----------------------------===//
//
// The host and any number of device caches hold copies of a byte. At most one
// device cache has a copy that is newer than the host's, and then no other has
// a valid one. Data goes from one device to another by way of the host.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_MEMORY_COHERENCE_H
#define OFFLOAD_RUNTIME_MEMORY_COHERENCE_H

#include "memory/Mappings.h"
#include "memory/UnitBuffer.h"

namespace offload::rt {

/// One thread's view: its own device caches, and those of the mapped ranges.
class Coherence {
public:
  /// Every call below needs one of these alive. They nest.
  class Scope {
  public:
    explicit Scope(Coherence &View);
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope();

  private:
    Coherence *Locked = nullptr;
  };

  /// Whether any thread may keep mapped ranges on a device. Needs no Scope.
  static bool isSharing();
  /// Whether it holds the lock of the mapped ranges.
  bool isInScope() const { return Shared; }
  /// Whether host accesses have to ask first. Needs no Scope.
  bool isResident() const;

  /// \name For host code
  /// @{
  bool isHostCurrent();
  /// Makes \p R accessible. Code that keeps coming back gets more around it.
  void acquire(Range R, bool Write);
  /// Counts one more small access to a device's data, and returns whether there
  /// have been many since the last kernel.
  bool noteScatteredAccess() { return ++Accesses > FewAccesses; }
  bool isScattering() const { return Accesses > FewAccesses; }
  void readOnHost(const RangeSet &Set);
  void writeOnHost(const RangeSet &Set);
  /// Makes \p R accessible, and returns as much around it as is too.
  Range openWindow(Range R, bool Write);
  void forget(Range R);
  void flush();
  /// Like flush, but leaves mapped ranges where they are.
  void endRegion();
  /// @}

  /// \name For kernels
  /// @{
  void noteKernel() { Pulled = Accesses = 0; }
  DeviceCache &cacheFor(Device &On, const Access &A, unsigned Bank = 0);
  /// Makes all that \p A needs current in \p Target, which has reserved it.
  Error gather(DeviceCache &Target, const Access &A);
  /// After Target's commit: makes every other copy of what it wrote stale.
  Error publish(DeviceCache &Target, const Access &A);
  /// If \p M is a shared cache of mapped ranges, the unmapped bytes that \p A
  /// touches. They must leave it after the unit, or other threads would find
  /// them.
  RangeSet fringeOf(const DeviceCache &M, const Access &A) const;
  /// The bytes that gather would move to \p On; with null, to the host.
  uint64_t bytesAway(const Device *On, const Access &A);
  /// @}

  template <typename Visitor> void forEachCache(Visitor Visit) {
    for (DeviceCache &M : Own)
      Visit(M);
    if (Shared)
      for (DeviceCache &M : Shared->Caches)
        Visit(M);
  }

  /// Notes the stores to the host from now on, until set to null.
  UndoLog *Log = nullptr;
  UnitBuffer Passed;

private:
  static constexpr uint64_t FewAccesses = 16;

  Range aroundScattered(Range R);

  std::list<DeviceCache> Own;
  Mappings *Shared = nullptr; ///< Set while its lock is held.
  /// Since the last kernel: how much loops on the host have pulled, and how
  /// often host code has had to wait for a device or to invalidate its copy.
  uint64_t Pulled = 0, Accesses = 0;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_MEMORY_COHERENCE_H
