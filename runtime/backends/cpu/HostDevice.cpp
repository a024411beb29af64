//===- HostDevice.cpp - The cpu back end ----------------------------------===//

#include "backends/cpu/HostDevice.h"

#include "support/FloatMode.h"
#include "support/RangeSet.h"
#include "support/Text.h"
#include "support/ThreadPool.h"

#include <cstdlib>
#include <cstring>
#include <sys/mman.h>

namespace offload::rt {

static char *pointerTo(Location At) { return pointerTo(At.Memory + At.Offset); }

static Error inParallel(char *Memory, uint64_t Bytes, PieceFunction Visit) {
  constexpr uint64_t Step = 256 * KiB;
  parallelFor(divideUp(Bytes, Step), UINT32_MAX, [&](uint32_t Part) {
    uint64_t At = Part * Step;
    Visit(Memory + At, At, std::min(Step, Bytes - At));
  });
  return {};
}

static Error copyInParallel(void *To, const void *From, uint64_t Bytes) {
  return inParallel(static_cast<char *>(To), Bytes,
                    [From](char *Piece, uint64_t At, uint64_t Size) {
                      std::memcpy(Piece, static_cast<const char *>(From) + At,
                                  Size);
                    });
}

Error HostDevice::upload(Location To, const void *From, uint64_t Bytes) {
  return copyInParallel(pointerTo(To), From, Bytes);
}

Error HostDevice::download(void *To, Location From, uint64_t Bytes) {
  return copyInParallel(To, pointerTo(From), Bytes);
}

Error HostDevice::uploadPieces(Location To, uint64_t Bytes,
                               PieceFunction Fill) {
  return inParallel(pointerTo(To), Bytes, Fill);
}

Error HostDevice::downloadPieces(Location From, uint64_t Bytes,
                                 PieceFunction Read) {
  return inParallel(pointerTo(From), Bytes, Read);
}

Error HostDevice::copy(Location To, Location From, uint64_t Bytes) {
  return copyInParallel(pointerTo(To), pointerTo(From), Bytes);
}

Error HostDevice::fill(Location To, uint64_t Bytes, Word Pattern) {
  return inParallel(pointerTo(To), Bytes,
                    [Pattern](char *Piece, uint64_t, uint64_t Size) {
                      uint64_t Whole = alignDown(Size, sizeof Pattern);
                      for (uint64_t I = 0; I < Whole; I += sizeof Pattern)
                        std::memcpy(Piece + I, &Pattern, sizeof Pattern);
                      std::memcpy(Piece + Whole, &Pattern, Size - Whole);
                    });
}

/// The share of [0, Count) that falls to one part.
static Range shareOf(Word Count, Word Part, Word Parts) {
  Word Step = divideUp(Count, Parts);
  return Range::sized(Part * Step, Step) & Range{0, Count};
}

static void compareWords(const Word *Arguments, Word Part, Word Parts) {
  const char *New = pointerTo(Arguments[0]), *Old = pointerTo(Arguments[1]);
  char *Mask = pointerTo(Arguments[2]);
  Word First = Arguments[3];
  Range Mine = shareOf(Arguments[4], Part, Parts);
  for (Word I = Mine.Begin; I < Mine.End; ++I) {
    Word A, B;
    std::memcpy(&A, New + 8 * (First + I), 8);
    std::memcpy(&B, Old + 8 * (First + I), 8);
    // Sets the top bit of each byte that differs, then gathers those bits.
    constexpr Word Low = 0x7f7f7f7f7f7f7f7f;
    Word Tops = ((((A ^ B) & Low) + Low) | (A ^ B)) & ~Low;
    Mask[I] = char(Tops * 0x0002040810204081 >> 56);
  }
}

static void blendBytes(const Word *Arguments, Word Part, Word Parts) {
  char *To = pointerTo(Arguments[0] + Arguments[3]);
  const char *From = pointerTo(Arguments[1]), *Mask = pointerTo(Arguments[2]);
  Range Mine = shareOf(Arguments[4], Part, Parts);
  for (Word I = Mine.Begin; I < Mine.End; ++I)
    if (Mask[I / 8] >> I % 8 & 1)
      To[I] = From[I];
}

Error HostDevice::builtin(Builtin Which, Function &Result) {
  Result.Host = Which == Builtin::Compare ? compareWords : blendBytes;
  return {};
}

Error HostDevice::launch(const Function &Entry, const Grid &Shape,
                         const Arguments &Values) {
  Word Parts = Shape.Groups[0];
  // Only loops without floating point get here with traps on.
  FloatMode Mode = RuntimeFloatScope::programMode().withoutTraps();
  std::atomic<unsigned> Raised = 0;
  parallelFor(Parts, Shape.Workers, [&](uint32_t Part) {
    FloatMode Own = FloatMode::current();
    Mode.install();
    Entry.Host(Values.data(), Part, Parts);
    if (unsigned New = FloatMode::current().exceptions() & ~Mode.exceptions())
      Raised |= New;
    Own.install();
  });
  RuntimeFloatScope::raiseInProgram(Raised);
  return {};
}

Error HostDevice::allocateMemory(uint64_t Bytes, Word &Memory) {
  // Faulting in small pages would take longer than filling them.
  constexpr uint64_t HugePage = 2 * MiB;
  void *Block = nullptr;
  bool IsLarge = Bytes >= 2 * HugePage;
  if (posix_memalign(&Block, IsLarge ? HugePage : 256, Bytes))
    return {Reason::OutOfMemory,
            "the host cannot spare " + formatBytes(Bytes) + " more"};
  if (IsLarge)
    madvise(Block, Bytes, MADV_HUGEPAGE);
  Memory = addressOf(Block);
  return {};
}

void HostDevice::freeMemory(Word Memory) { std::free(pointerTo(Memory)); }

std::unique_ptr<Device> makeHostDevice() {
  DeviceInfo Info;
  Info.Name = "cpu";
  Info.Model = format("%u threads %s", hostThreads(), hostName().c_str());
  Info.InPlace = true;
  Info.Threads = Info.ComputeUnits = hostThreads();
  return std::make_unique<HostDevice>(Info);
}

} // namespace offload::rt
