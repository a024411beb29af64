//===- DeviceShare.cpp - One device's share of a launch, in pieces --------===//

#include "launch/DeviceShare.h"

#include "launch/Variants.h"
#include "support/Text.h"

namespace offload::rt {

using namespace abi;

constexpr unsigned Banks = 3;

bool canSlice(const Kernel &K) {
  return K.Slice && K.Rank && !K.Names[EntryCount] && !K.Host[EntryCount];
}

Error findPiece(const Execution &Run, const Kernel &K, const Word *Words,
                Word First, Word Last, Footprint &Result) {
  std::vector<Span> Spans(Run.Unit.NumSpans);
  if (canSlice(K) && K.Slice(Words, First, Last, Spans.data()))
    return findSliceFootprint(Run.Unit, Run.Call, Spans.data(), K.ExactSlices,
                              Result);
  return findSliceFootprint(Run.Unit, Run.Call, Run.Call.Spans, 0, Result);
}

/// Each access takes its buffer Copies(Access) times.
static bool fits(const Execution &Run, const Footprint &Data, const Device &On,
                 FunctionRef<unsigned(const Access &)> Copies) {
  uint64_t Bytes = Launcher::workBytes(Run.Unit, On.info());
  for (const Access &A : Data.Accesses) {
    uint64_t Size = A.Hull.size() + 512;
    if (Size > On.info().LargestBuffer)
      return false;
    Bytes += Copies(A) * (A.MaybeStored.empty() ? Size : 2 * Size + Size / 8);
  }
  return Bytes <= On.capacity() - On.capacity() / 16;
}

bool fits(const Execution &Run, const Footprint &Data, const Device &On) {
  return fits(Run, Data, On, [](const Access &) { return 1U; });
}

Word pipelineStep(const DeviceInfo &Info, const Kernel &K, const Extents &Sizes,
                  uint64_t Bytes) {
  // The first upload and the last download overlap nothing.
  constexpr uint64_t MostPieces = 32, LeastBytes = 4 * MiB;
  size_t Axis = K.Rank - 1;
  // A piece should fill the device a few times over, or its last threads would
  // leave most of it idle for long.
  uint64_t LeastItems =
      std::max(2 * Info.Threads,
               4 * Info.ComputeUnits * largestTile(K, 0) * largestTile(K, 1));
  uint64_t Pieces = std::clamp<uint64_t>(
      std::min(Bytes / LeastBytes, itemsOf(Sizes) / LeastItems), 1, MostPieces);
  Word Step = divideUp(Sizes[Axis], Pieces);
  // Whole tiles, and starts that keep wide loads aligned.
  Word Multiple = Word(1) << std::min(floorLog2(Step / 8), 10U);
  return alignUp(Step, std::max(Multiple, Axis < 2 ? largestTile(K, Axis) : 0));
}

static Error tooLarge(const Device &On) {
  return {Reason::OutOfMemory,
          "even the smallest piece of the loop needs more than the " +
              formatBytes(On.capacity()) + " of " + On.info().Name};
}

namespace {

/// Looks at every launch without running any, since a unit that has begun to
/// stream may be past undoing.
class DryRun final : public Attempt {
public:
  DryRun(const Execution &Run, const Device &On) : Run(Run), On(On) {}

  Error launch(const Kernel &K, const int64_t *Sizes,
               const Word *Words) override {
    Word Count = Sizes[K.Rank ? K.Rank - 1 : 0];
    for (Word At : {Word(0), Count / 2, Count - 1}) {
      Footprint Data;
      OFFLOAD_TRY(findPiece(Run, K, Words, At, At + 1, Data));
      if (!fits(Run, Data, On))
        return tooLarge(On);
    }
    return {};
  }

private:
  const Execution &Run;
  const Device &On;
};

} // namespace

Error DeviceShare::prepare() {
  if (DryRun Check(Run, On); !fits(Run, Whole, On))
    OFFLOAD_TRY(Run.drive(Check));
  return Kernels.prepare(Whole);
}

void DeviceShare::assign(Word From, Word To) {
  How = Mode::Resident;
  SendsHome = false;
  Next = From;
  End = To;
  Step = To - From;
  Pieces = 0;
}

Error DeviceShare::assignPipelined(Word Extent, Word PieceLength,
                                   bool SendHome) {
  assign(0, Extent);
  Step = PieceLength;
  SendsHome = SendHome;
  for (const Access &A : Whole.Accesses)
    OFFLOAD_TRY(Run.View.cacheFor(On, A).reserve(A.Hull, A.Owner));
  return {};
}

/// Whether every piece needs nearly all of the array, as of B in C = A * B.
bool DeviceShare::isShared(const Access &A) const {
  return std::any_of(Whole.Accesses.begin(), Whole.Accesses.end(),
                     [&](const Access &All) {
                       return All.Hull.overlaps(A.Hull) &&
                              A.Hull.size() >= All.Hull.size() / 8 * 7;
                     });
}

unsigned DeviceShare::bankOf(const Access &A) const {
  return How == Mode::Rotating && !isShared(A) ? 1 + Pieces % Banks : 0;
}

bool DeviceShare::fitsInBanks() const {
  return fits(Run, Data, On,
              [this](const Access &A) { return bankOf(A) ? Banks : 1; });
}

/// With \p KeepShared, spares the buffers that the open piece needs whole.
Error DeviceShare::makeRoom(bool KeepShared) {
  finishWriteBacks();
  RangeSet Keep;
  for (const Access &A : Data.Accesses)
    if (KeepShared && !bankOf(A))
      Keep.add(A.Hull);
  Error Failed;
  Run.View.forEachCache([&](DeviceCache &M) {
    if (&M.device() == &On && !Failed)
      Failed = M.evictAllBut(M.bank() ? RangeSet() : Keep, Run.View.Log);
  });
  return Failed;
}

Error DeviceShare::evictBank() {
  return Run.View.cacheFor(On, Access(), 1 + Pieces % Banks)
      .evictAllBut({}, Run.View.Log);
}

void DeviceShare::startWriteBacks(size_t Spared) {
  for (; Waiting.size() > Spared; Waiting.pop_front())
    for (const auto &[From, Written] : Waiting.front().Results)
      From->startWriteBack(Written, Waiting.front().Done, Run.View.Log);
}

void DeviceShare::finishWriteBacks() {
  startWriteBacks(0);
  Run.View.forEachCache([&](DeviceCache &M) {
    if (&M.device() == &On)
      M.finishWriteBacks();
  });
}

/// Loads the piece in Data.
Error DeviceShare::place() {
  // The last piece may still be running, and the uploads must not wait for it.
  startWriteBacks(1);
  if (How == Mode::Replacing || (How == Mode::Rotating && !Pieces))
    OFFLOAD_TRY(makeRoom(/*KeepShared=*/true));
  else if (How == Mode::Rotating)
    OFFLOAD_TRY(evictBank());
  std::vector<unsigned> Homes;
  for (const Access &A : Data.Accesses) {
    Homes.push_back(bankOf(A));
    // Results must not move after the event that their download waits for.
    if (!Homes.back() && !Run.View.cacheFor(On, A).hasReserved(A.Hull))
      finishWriteBacks();
  }
  Piece.emplace(Run.View, On, Data);
  Piece->useBanks(std::move(Homes));
  Error Failed = Piece->open(Placement::Undo::None, false);
  if (Failed.reason() != Reason::OutOfMemory)
    return Failed;
  OFFLOAD_TRY(makeRoom(/*KeepShared=*/false));
  return Piece->open(Placement::Undo::None, false);
}

Error DeviceShare::open(const Kernel &K, const Extents &Sizes,
                        const Word *Words) {
  for (;;) {
    Word Last = Next + std::min(Step, End - Next);
    OFFLOAD_TRY(findPiece(Run, K, Words, Next, Last, Data));
    if (fitsInBanks())
      if (Error Failed = place(); Failed.reason() != Reason::OutOfMemory) {
        First = std::exchange(Next, Last);
        return Failed;
      }
    if (!canSlice(K) || (Step == 1 && How == Mode::Replacing))
      return tooLarge(On);
    if (How == Mode::Resident && On.info().HasCopyQueues) {
      How = Mode::Rotating;
      SendsHome = true;
      Pieces = 0;
      Step = std::min(Step, pipelineStep(On.info(), K, Sizes, On.capacity()));
    } else if (How == Mode::Resident || Step == 1) {
      How = Mode::Replacing;
      SendsHome = false;
      Step = End - Next;
    } else {
      Step = divideUp(Step, 2);
    }
  }
}

Error DeviceShare::launch(const Kernel &K, const Extents &Sizes,
                          const Word *Words, Word Count) {
  return Kernels.launch(*Piece, K, Sizes, Words, Count, First, Next);
}

void DeviceShare::commit() {
  Event Done;
  if (SendsHome)
    (void)On.record(Done, /*IsTimed=*/false);
  Piece->commit(Done);
  if (SendsHome)
    noteResults(Done);
  ++Pieces;
}

void DeviceShare::noteResults(const Event &Done) {
  Finished New{Done, {}};
  for (const Access &A : Data.Accesses)
    if (!A.Written.empty() && !isShared(A))
      New.Results.emplace_back(&Run.View.cacheFor(On, A, bankOf(A)), A.Written);
  // This piece may have stored between the bytes of an earlier one.
  for (Finished &Earlier : Waiting)
    for (const auto &Result : Earlier.Results)
      for (const Access &A : Data.Accesses)
        if (Result.second.overlaps(A.Written))
          Earlier.Done = Done;
  Waiting.push_back(std::move(New));
}

} // namespace offload::rt
