//===- Loops.cpp - Units written by hand, as the plugin would -------------===//

#include "Loops.h"

#include "FakeDrivers.h"
#include "support/Files.h"
#include "support/RangeSet.h"

#include <cstdlib>
#include <string>
#include <utility>

namespace test {

using namespace offload::abi;
using kernels::Affine;
using offload::rt::addressOf;

GpuRegion::GpuRegion() {
  static Region Source = {AbiVersion, "loops.c", 1, "run", nullptr};
  __offload_enter(&Frame, &Source);
}

namespace {

const char *nameOf(HostEntry Body) {
#define NAME_OF(Name, Function, Words)                                         \
  if (Body == HostEntry(kernels::Function))                                    \
    return #Name;
  TEST_KERNELS(NAME_OF)
  std::abort();
}

const char *ptx() {
  static const std::string &Text =
      *new std::string(*offload::rt::readFile(LOOP_KERNELS_PTX));
  return Text.c_str();
}

/// Owns the records of one unit. Every kernel takes all of the arrays.
struct Loop {
  const std::array<Image, 2> Images = {{{"ptx", 0, ptx(), std::strlen(ptx())},
                                        {"spirv", ImageUntiled, "spirv", 5}}};

  Loop(Word Line, Word Flags, std::vector<Array> Kinds,
       std::vector<SpanInfo> Infos, std::vector<Kernel> Code,
       DriverFunction Driver = launchOnce)
      : Arrays(std::move(Kinds)), Spans(std::move(Infos)),
        Kernels(std::move(Code)) {
    for (Kernel &K : Kernels) {
      K.Arrays = (1 << Arrays.size()) - 1;
      K.Line = Line;
      for (Word E = 0; E < NumEntries; ++E)
        if (K.Host[E])
          fake::defineKernel(K.Names[E] = nameOf(K.Host[E]), K.Host[E]);
    }
    Record = {AbiVersion,
              "loops.c",
              Line,
              Line,
              Flags | UnitHostRelocates,
              Arrays.size(),
              Arrays.data(),
              Spans.size(),
              Spans.data(),
              Kernels.size(),
              Kernels.data(),
              Driver,
              nullptr,
              nullptr,
              0,
              nullptr,
              0,
              nullptr,
              CurrentSizes,
              0,
              nullptr,
              Images.size(),
              Images.data()};
  }

  /// The first word is the extent.
  static void launchOnce(Attempt *A, const Word *Words) {
    const int64_t Extents[3] = {int64_t(Words[0]), 1, 1};
    __offload_launch(A, 0, Extents, Words);
  }

  template <typename Callback>
  Outcome run(GpuRegion &In, std::vector<Word> Bases, std::vector<Span> Places,
              std::vector<Word> Words, void *Result, Word Work,
              Callback Serial) {
    Call C = {
        Bases.data(), Places.data(), Words.data(), Result, Work, Words[0], 1};
    Outcome Answer = __offload_consider(&In.Frame, &Record, Work)
                         ? __offload_run(&In.Frame, &Record, &C)
                         : RunSerial;
    if (Answer != RunDone)
      Serial();
    if (Answer == RunVerify)
      __offload_verify(&In.Frame);
    return Answer;
  }

  std::vector<Array> Arrays;
  std::vector<SpanInfo> Spans;
  std::vector<Kernel> Kernels;
  Unit Record;
};

Kernel kernel(HostEntry Main, Word NumWords, SliceFunction Slice = nullptr) {
  Kernel K = {};
  K.Host[EntryMain] = Main;
  K.NumWords = NumWords;
  K.Rank = 1;
  K.Slice = Slice;
  K.ExactSlices = ~Word(0);
  return K;
}

Kernel folding(Kernel K, Word StateBytes,
               std::vector<std::pair<Entry, HostEntry>> Entries = {}) {
  K.Flags = KernelFolds;
  K.StateBytes = StateBytes;
  for (auto [Which, Body] : Entries)
    K.Host[Which] = Body;
  return K;
}

Array named(const char *Name, Word Flags, Word Identity = 0) {
  return {Name, Flags, Int64, 8, Identity, 0};
}

Span elements(Word First, Word Last) {
  return {int64_t(8 * First), 8, {8, 0}, {int64_t(Last - First), 1}};
}

constexpr Word Reads = SpanRead | SpanExact, Writes = SpanWrite | SpanExact;
constexpr Word Updated = ArrayRead | ArrayWritten;

} // namespace

Outcome triple(GpuRegion &In, uint64_t *To, const uint64_t *From, Word Count,
               Word Work, Word FaultAt) {
  auto Slice = [](const Word *, Word First, Word Last, Span *Spans) -> Word {
    Spans[0] = Spans[1] = elements(First, Last);
    return 1;
  };
  static Loop &L =
      *new Loop(10, 0, {named("to", ArrayWritten), named("from", ArrayRead)},
                {{0, Writes, NoTable}, {1, Reads, NoTable}},
                {kernel(kernels::triple, 4, Slice)});
  if (In.IsEnding)
    L.Record.Flags |= UnitEndsRegion;
  return L.run(In, {addressOf(To), addressOf(From)},
               {elements(0, Count), elements(0, Count)},
               {Count, addressOf(To), addressOf(From), FaultAt}, nullptr,
               Work ? Work : 8 * Count, [&] {
                 for (Word I = 0; I < Count; ++I)
                   To[I] = 3 * From[I] + 1;
               });
}

void relaxSerially(uint64_t *U, uint64_t *V, Word Count, Word Steps) {
  for (Word Sweep = 0; Sweep < 2 * Steps; ++Sweep, std::swap(U, V))
    for (Word I = 1; I + 1 < Count; ++I)
      V[I] = U[I - 1] + 2 * U[I + 1];
}

/// Reads array \p Source and writes the other.
template <int Source> static Kernel sweep() {
  auto Slice = [](const Word *, Word First, Word Last, Span *Spans) -> Word {
    std::fill_n(Spans, 4, Span());
    Spans[Source] = elements(First, Last + 2);
    Spans[2 + !Source] = elements(First + 1, Last + 1);
    return 1;
  };
  return kernel(kernels::sweep<Source>, 3, Slice);
}

Outcome relax(GpuRegion &In, uint64_t *U, uint64_t *V, Word Count, Word Steps) {
  auto Driver = [](Attempt *A, const Word *Words) {
    const int64_t Extents[3] = {int64_t(Words[0]), 1, 1};
    for (Word Sweep = 0; Sweep < 2 * Words[3]; ++Sweep)
      if (!__offload_launch(A, Sweep % 2, Extents, Words))
        return;
  };
  static Loop &L = *new Loop(20, 0, {named("u", Updated), named("v", Updated)},
                             {{0, Reads, NoTable},
                              {1, Reads, NoTable},
                              {0, Writes, NoTable},
                              {1, Writes, NoTable}},
                             {sweep<0>(), sweep<1>()}, Driver);
  Span All = elements(0, Count), Inner = elements(1, Count - 1);
  return L.run(In, {addressOf(U), addressOf(V)}, {All, All, Inner, Inner},
               {Count - 2, addressOf(U), addressOf(V), Steps}, nullptr,
               16 * Count * Steps, [&] { relaxSerially(U, V, Count, Steps); });
}

uint64_t digestSerially(const uint64_t *From, Word Count, uint64_t Hash) {
  for (Word I = 0; I < Count; ++I)
    Hash = 31 * Hash + From[I];
  return Hash;
}

Outcome digest(GpuRegion &In, const uint64_t *From, Word Count,
               uint64_t &Hash) {
  auto Slice = [](const Word *, Word First, Word Last, Span *Spans) -> Word {
    Spans[0] = elements(First, Last);
    return 1;
  };
  static Loop &L =
      *new Loop(30, 0, {named("from", ArrayRead)}, {{0, Reads, NoTable}},
                {folding(kernel(kernels::digest, 2, Slice), sizeof(Affine),
                         {{EntryCombine, kernels::foldStates<Affine>}})});
  Affine Result;
  Outcome Answer = L.run(In, {addressOf(From)}, {elements(0, Count)},
                         {Count, addressOf(From)}, &Result, 8 * Count,
                         [&] { Hash = digestSerially(From, Count, Hash); });
  if (Answer == RunDone)
    Hash = Result.Scale * Hash + Result.Shift;
  return Answer;
}

Outcome runningSum(GpuRegion &In, uint64_t *Values, Word Count,
                   uint64_t &Total) {
  static Loop &L = *new Loop(
      40, 0, {named("values", Updated)}, {{0, Reads | Writes, NoTable}},
      {folding(kernel(kernels::sumChunk<true>, 2), 8,
               {{EntryCount, kernels::sumChunk<false>},
                {EntrySum, kernels::foldStates<uint64_t>},
                {EntrySpread, kernels::spreadSums},
                {EntryCombine, kernels::keepLastSum}})});
  return L.run(In, {addressOf(Values)}, {elements(0, Count)},
               {Count, addressOf(Values)}, &Total, 8 * Count, [&] {
                 std::partial_sum(Values, Values + Count, Values);
                 Total = Values[Count - 1];
               });
}

Outcome histogram(GpuRegion &In, uint64_t *Bins, Word BinCount,
                  const uint64_t *From, Word Count) {
  static Loop &L = *new Loop(
      50, 0,
      {named("bins", Updated | ArrayAccumulated, 1), named("from", ArrayRead)},
      {{0, SpanRead | SpanWrite, NoTable}, {1, Reads, NoTable}},
      {folding(kernel(kernels::histogram, 4), 0,
               {{EntryMerge, kernels::mergeBins}})});
  return L.run(In, {addressOf(Bins), addressOf(From)},
               {elements(0, BinCount), elements(0, Count)},
               {Count, addressOf(Bins), addressOf(From), BinCount}, nullptr,
               8 * Count, [&] {
                 for (Word I = 0; I < Count; ++I)
                   Bins[From[I] % BinCount] *= 3;
               });
}

void scatterSerially(uint64_t *To, const uint64_t *Index, Word Count) {
  for (Word I = 0; I < Count && Index[I] != Stop; ++I)
    To[Index[I]] += I + 1;
}

Outcome scatter(GpuRegion &In, uint64_t *To, const uint64_t *Index, Word Count,
                Word Work) {
  static Loop &L = *new Loop(
      60, UnitFallible,
      {named("to", Updated | ArrayChecked | ArrayClaimed),
       named("index", ArrayRead)},
      {{1, Reads, NoTable}}, {folding(kernel(kernels::scatter, 3), 0)});
  return L.run(In, {addressOf(To), addressOf(Index)}, {elements(0, Count)},
               {Count, addressOf(To), addressOf(Index)}, nullptr,
               Work ? Work : 8 * Count,
               [&] { scatterSerially(To, Index, Count); });
}

Outcome shiftRows(GpuRegion &In, uint64_t **Rows, Word Count, Word Width) {
  static Loop &L =
      *new Loop(70, 0, {named("rows", ArrayRead), named("rows[]", Updated)},
                {{0, Reads, NoTable}, {1, Reads | Writes, 0}},
                {kernel(kernels::shiftRows, 3)});
  return L.run(
      In, {addressOf(Rows), 0}, {elements(0, Count), elements(0, Width)},
      {Count, addressOf(Rows), Width}, nullptr, 8 * Count * Width, [&] {
        for (Word I = 0; I < Count; ++I)
          for (Word J = 0; J < Width; ++J)
            Rows[I][J] += I;
      });
}

Outcome copyNonzero(GpuRegion &In, uint64_t *To, const uint64_t *Wanted,
                    Word Count) {
  auto Slice = [](const Word *, Word First, Word Last, Span *Spans) -> Word {
    Spans[0] = Spans[1] = elements(First, Last);
    return 1;
  };
  static Loop &L =
      *new Loop(80, 0, {named("to", ArrayWritten), named("wanted", ArrayRead)},
                {{0, SpanWrite, NoTable}, {1, Reads, NoTable}},
                {kernel(kernels::copyNonzero, 3, Slice)});
  return L.run(In, {addressOf(To), addressOf(Wanted)},
               {elements(0, Count), elements(0, Count)},
               {Count, addressOf(To), addressOf(Wanted)}, nullptr, 8 * Count,
               [&] {
                 for (Word I = 0; I < Count; ++I)
                   if (Wanted[I])
                     To[I] = Wanted[I];
               });
}

} // namespace test
