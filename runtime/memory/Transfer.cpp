//===- Transfer.cpp - Moving exactly the right bytes ----------------------===//

#include "memory/Transfer.h"

#include "device/Meter.h"
#include "support/ByteMask.h"
#include "support/HostMemory.h"

#include <cstring>

namespace offload::rt {

/// Bounds the host memory that masks take.
constexpr uint64_t MaskedChunk = 32 * MiB;

/// The copies in which to move \p Pieces.
static RangeSet batchesOf(const RangeSet &Pieces) {
  return Pieces.bridged(Pieces.count() > 32  ? NearGap
                        : Pieces.count() > 4 ? 4 * KiB
                                             : 0);
}

static Error forEachChunk(Range R, FunctionRef<Error(Range)> Visit) {
  for (Address At = R.Begin; At < R.End; At += MaskedChunk)
    OFFLOAD_TRY(Visit(R & Range::sized(At, MaskedChunk)));
  return {};
}

static Error runBuiltin(Device &On, Builtin Which, std::array<Word, 3> Buffers,
                        Word Offset, Word Count) {
  Function Entry;
  OFFLOAD_TRY(On.builtin(Which, Entry));
  Arguments Values = {Buffers[0], Buffers[1], Buffers[2], Offset, Count};
  Grid Shape;
  if (Entry.Host) {
    Shape.Groups[0] = divideUp(Count, 64 * KiB);
  } else {
    Shape.Group[0] = std::min(Entry.MaxGroup, 256U);
    Shape.Groups[0] =
        std::min(divideUp(Count, Shape.Group[0]), On.info().MaxGroups[0]);
  }
  return withRetry(On, [&] { return On.launch(Entry, Shape, Values); });
}

/// Calls Visit with each run of a patch in \p R.
template <typename Visitor>
static void forEachPatched(const Changes &Newer, Range R, Visitor Visit) {
  for (const Patch &P : Newer.Patches)
    P.Within.forEach(R, [&](Range Part) { P.Runs.forEach(Part, Visit); });
}

//===----------------------------------------------------------------------===//
// To the device
//===----------------------------------------------------------------------===//

static Error loadWhole(Device &On, Location To, Range From,
                       const RangeSet &Readable) {
  if (Readable.contains(From))
    return upload(On, To, pointerTo(From.Begin), From.size());
  return uploadPieces(
      On, To, From.size(), [&](char *Piece, uint64_t At, uint64_t Size) {
        readCarefully(Piece, Range::sized(From.Begin + At, Size));
      });
}

/// Loads \p Chunk beside the block, and merges the wanted bytes on the device.
static Error loadBetweenChanges(Device &On, Block &To, Range Chunk,
                                const RangeSet &Wanted,
                                const RangeSet &Readable,
                                const Changes &Newer) {
  ByteMask Take(Chunk);
  Wanted.forEach(Chunk, [&](Range R) { Take.assign(R, true); });
  forEachPatched(Newer, Chunk, [&](Range R) { Take.assign(R, false); });
  Buffer Values, Bits;
  OFFLOAD_TRY(On.allocate(Chunk.size(), Values));
  OFFLOAD_TRY(On.allocate(Take.bytes(), Bits));
  OFFLOAD_TRY(loadWhole(On, Values.at(), Chunk, Readable));
  OFFLOAD_TRY(upload(On, Bits.at(), Take.data(), Take.bytes()));
  return runBuiltin(On, Builtin::Blend,
                    {To.Data.memory(), Values.memory(), Bits.memory()},
                    To.use(Chunk).Offset, Chunk.size());
}

Error load(Device &On, Block &To, const RangeSet &Wanted,
           const RangeSet &Readable, const Changes &Newer) {
  for (Range Batch : batchesOf(Wanted)) {
    if (!Newer.Cover.overlaps(Batch)) {
      OFFLOAD_TRY(loadWhole(On, To.use(Batch), Batch, Readable));
    } else if (RangeSet Pieces = Wanted & Batch;
               Pieces.count() <= 8 && !Newer.Cover.overlaps(Pieces)) {
      for (Range R : Pieces)
        OFFLOAD_TRY(loadWhole(On, To.use(R), R, Readable));
    } else {
      OFFLOAD_TRY(forEachChunk(Batch, [&](Range Chunk) {
        return loadBetweenChanges(On, To, Chunk, Wanted, Readable, Newer);
      }));
    }
  }
  return {};
}

//===----------------------------------------------------------------------===//
// To the host
//===----------------------------------------------------------------------===//

/// Calling memcpy for each field of a struct would cost more than the bus.
static void copyRun(char *To, const char *From, uint64_t Bytes) {
  switch (Bytes) {
  case 1:
    *To = *From;
    break;
  case 4:
    std::memcpy(To, From, 4);
    break;
  case 8:
    std::memcpy(To, From, 8);
    break;
  default:
    std::memcpy(To, From, Bytes);
  }
}

static Error compareOnDevice(Device &On, const Block &From, Range Words,
                             ByteMask &Changed) {
  Buffer Bits;
  OFFLOAD_TRY(On.allocate(Changed.bytes(), Bits));
  OFFLOAD_TRY(
      runBuiltin(On, Builtin::Compare,
                 {From.Data.memory(), From.Pristine.memory(), Bits.memory()},
                 From.forDownload(Words.Begin).Offset / 8, Changed.bytes()));
  return download(On, Changed.data(), Bits.at(), Changed.bytes());
}

/// Needs no kernel and no device memory, but moves the bytes twice.
static Error storeComparingOnHost(Device &On, const Block &From, Range Chunk,
                                  const RangeSet &Masked, UndoLog *Log) {
  std::vector<char> New(Chunk.size()), Old(Chunk.size());
  OFFLOAD_TRY(
      download(On, New.data(), From.forDownload(Chunk.Begin), New.size()));
  OFFLOAD_TRY(download(On, Old.data(), From.pristine(Chunk.Begin), Old.size()));
  Masked.forEach(Chunk, [&](Range R) {
    for (Address A = R.Begin; A < R.End; ++A)
      if (char Value = New[A - Chunk.Begin]; Value != Old[A - Chunk.Begin]) {
        if (Log)
          Log->note({A, A + 1});
        *pointerTo(A) = Value;
      }
  });
  return {};
}

static Error storeMasked(Device &On, const Block &From, Range Chunk,
                         const RangeSet &Masked, UndoLog *Log) {
  Range Words{alignDown(Chunk.Begin, 8), alignUp(Chunk.End, 8)};
  ByteMask Changed(Words);
  if (Chunk.size() <= 4 * KiB || compareOnDevice(On, From, Words, Changed))
    return storeComparingOnHost(On, From, Chunk, Masked, Log);
  for (Range Gap : RangeSet(Words) - Masked)
    Changed.assign(Gap, false);
  if (Log)
    Changed.forEach(Chunk, [&](Range R) { Log->note(R); });
  for (Range Batch : batchesOf(Changed.coarsely(Chunk)))
    OFFLOAD_TRY(downloadPieces(
        On, From.forDownload(Batch.Begin), Batch.size(),
        [&](const char *Piece, uint64_t At, uint64_t Size) {
          Changed.store(Range::sized(Batch.Begin + At, Size), Piece);
        }));
  return {};
}

/// Calls Visit with each run in \p R that is certainly newer on the device.
template <typename Visitor>
static void forEachStored(const Changes &Newer, Range R, Visitor Visit) {
  Newer.Exact.forEach(R, Visit);
  forEachPatched(Newer, R, Visit);
}

std::vector<Download> planStore(const Block &From, const RangeSet &Wanted,
                                const Changes &Newer, UndoLog *Log) {
  auto Due = std::make_shared<Changes>();
  Due->Cover = Due->Exact = Newer.Exact & Wanted;
  for (const Patch &P : Newer.Patches) {
    RangeSet Within;
    for (Range R : P.Within &Wanted)
      if (P.Runs.overlaps(R))
        Within.add(R);
    Due->Cover.add(Within);
    if (!Within.empty())
      Due->Patches.push_back({P.Runs, std::move(Within)});
  }

  std::vector<Download> Jobs;
  for (Range Batch : batchesOf(Due->Cover)) {
    Download &Job = Jobs.emplace_back();
    Job.From = From.forDownload(Batch.Begin);
    Job.Bytes = Batch.size();
    if (Log)
      forEachStored(*Due, Batch, [&](Range R) { Log->note(R); });
    if (Due->Exact.contains(Batch)) {
      Job.To = pointerTo(Batch.Begin);
      continue;
    }
    Job.Read = [Due, Batch](const char *Piece, uint64_t At, uint64_t Size) {
      Address Begin = Batch.Begin + At;
      forEachStored(*Due, Range::sized(Begin, Size), [=](Range R) {
        copyRun(pointerTo(R.Begin), Piece + (R.Begin - Begin), R.size());
      });
    };
  }
  return Jobs;
}

Error completeAll(Device &On, const std::vector<Download> &Jobs) {
  Error First;
  for (const Download &Job : Jobs)
    if (Error Failed = complete(On, Job); !First)
      First = std::move(Failed);
  return First;
}

Error store(Device &On, const Block &From, const RangeSet &Wanted,
            const Changes &Newer, UndoLog *Log) {
  RangeSet Masked = Newer.Masked & Wanted;
  for (Range Batch : batchesOf(Masked))
    OFFLOAD_TRY(forEachChunk(Batch, [&](Range Chunk) {
      return storeMasked(On, From, Chunk, Masked, Log);
    }));
  std::vector<Download> Jobs = planStore(From, Wanted, Newer, Log);
  // Then each is on its way while the one before is being stored.
  if (Jobs.size() > 1)
    for (const Download &Job : Jobs)
      On.start(Job);
  return completeAll(On, Jobs);
}

} // namespace offload::rt
