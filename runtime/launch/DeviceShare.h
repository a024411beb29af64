//===- DeviceShare.h - One device's share of a launch, in pieces ----------===//
//
// Each piece is a small transaction with its own footprint. Halos need no code
// of their own: a piece reads what another wrote, and Coherence fetches just
// those bytes.
//
// On a device with copy queues, three pieces are under way at once. While one
// is uploaded, the one before it runs, and the one before that comes back. When
// the data does not fit, the three take turns in three banks of the device's
// memory.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAUNCH_DEVICESHARE_H
#define OFFLOAD_RUNTIME_LAUNCH_DEVICESHARE_H

#include "launch/Launcher.h"

#include <deque>

namespace offload::rt {

bool canSlice(const abi::Kernel &K);

/// The footprint of [First, Last) of a launch's outermost extent.
Error findPiece(const Execution &Run, const abi::Kernel &K, const Word *Words,
                Word First, Word Last, Footprint &Result);

/// Whether \p Data fits the device, when nothing else is there.
bool fits(const Execution &Run, const Footprint &Data, const Device &On);

/// The length of pieces that keep both the link and the device busy, in a
/// launch that moves \p Bytes. That is the whole extent if it has too little of
/// either.
Word pipelineStep(const DeviceInfo &Info, const abi::Kernel &K,
                  const Extents &Sizes, uint64_t Bytes);

class DeviceShare {
public:
  DeviceShare(Execution &Run, Device &On, const Footprint &Whole)
      : Kernels(Run, On), Run(Run), On(On), Whole(Whole) {}
  DeviceShare(const DeviceShare &) = delete;
  DeviceShare &operator=(const DeviceShare &) = delete;

  /// Fails, before anything has run, if even the smallest piece is too large.
  Error prepare();

  /// Its share of the next launch, to run whole or in pieces that fit.
  void assign(Word First, Word End);
  /// Instead: all of a launch whose data fits and is to stay, in pieces of
  /// \p PieceLength. With \p SendHome, results also go to the host as they
  /// come.
  Error assignPipelined(Word Extent, Word PieceLength, bool SendHome);
  bool hasMore() const { return Next < End; }

  /// \name The steps of one piece, in order
  /// @{
  Error open(const abi::Kernel &K, const Extents &Sizes, const Word *Words);
  Error launch(const abi::Kernel &K, const Extents &Sizes, const Word *Words,
               Word Count);
  void commit();
  Error publish() { return Piece->publish(); }
  /// @}

  /// The open piece.
  Word first() const { return First; }
  Word length() const { return Next - First; }

  /// Must end each launch, also one that failed. The results that were to go to
  /// the host are then there.
  void finishWriteBacks();

  Launcher Kernels;

private:
  enum class Mode {
    Resident,  ///< One piece, or pipelined ones. Nothing makes room for them.
    Rotating,  ///< Each piece evicts the third before it.
    Replacing, ///< Each piece evicts all the others.
  };
  /// A piece whose results have yet to start for the host.
  struct Finished {
    Event Done;
    std::vector<std::pair<DeviceCache *, RangeSet>> Results;
  };

  bool isShared(const Access &A) const;
  bool fitsInBanks() const;
  unsigned bankOf(const Access &A) const;
  Error makeRoom(bool KeepShared);
  Error evictBank();
  Error place();
  void noteResults(const Event &Done);
  void startWriteBacks(size_t Spared);

  Execution &Run;
  Device &On;
  const Footprint &Whole;
  Mode How = Mode::Resident;
  bool SendsHome = false;
  Word First = 0, Next = 0, End = 0, Step = 0;
  unsigned Pieces = 0; ///< Opened so far in this launch.
  Footprint Data;
  std::optional<Placement> Piece;
  std::deque<Finished> Waiting;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_DEVICESHARE_H
