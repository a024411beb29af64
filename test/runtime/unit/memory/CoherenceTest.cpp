//===- CoherenceTest.cpp - The coherence table against a byte map ---------===//
//
// Random units, host accesses and mappings work on one arena. A plain array
// says what each byte should be, and every side must see that value whenever
// it looks. Meanwhile "another thread" changes bytes that the program has not
// stored to, which shows any store that the serial code would not have made.
//
//===----------------------------------------------------------------------===//

#include "Sandbox.h"

#include "api/Process.h"
#include "device/Devices.h"
#include "launch/Placement.h"
#include "memory/HostCalls.h"

#include <cstring>
#include <random>

namespace test {

using namespace offload::abi;
using namespace offload::rt;

class ByteModel {
public:
  ByteModel(unsigned Seed, std::vector<Device *> Devices)
      : Random(Seed), Devices(std::move(Devices)) {
    for (size_t I = 0; I < Size; ++I)
      Host[I] = Truth[I] = char(Random());
  }

  void step() {
    Coherence::Scope Open(View);
    unsigned Kind = pick(32);
    if (Kind < 16)
      runUnit();
    else if (Kind < 22)
      accessOnHost();
    else if (Kind < 25)
      copyOrFill();
    else if (Kind < 27)
      scribble();
    else if (Kind < 28)
      reallocate();
    else if (Kind < 30)
      toggleMapping();
    else if (Kind < 31)
      endRegion();
    else if (!pick(4))
      flush();
  }

  void flush() {
    Coherence::Scope Open(View);
    View.flush();
    expectCurrent(rangeAt(0, Size));
    Owed.assign(Size, false);
    Foreign.assign(Size, false);
  }

  void finish() {
    flush();
    while (!Mapped.empty())
      toggleMapping();
  }

  int Commits = 0, RollBacks = 0;

private:
  static constexpr size_t Size = 48 * KiB;

  unsigned pick(size_t Limit) { return Random() % Limit; }
  size_t indexOf(Address A) const { return A - addressOf(Host.data()); }
  Range rangeAt(size_t Index, size_t Bytes) const {
    return Range::sized(addressOf(&Host[Index]), Bytes);
  }
  Range pickRange() {
    size_t Bytes = 1 + pick(pick(2) ? 64 : 9000);
    return rangeAt(pick(Size - Bytes), Bytes);
  }
  void set(size_t Index, char Value) {
    Truth[Index] = Value;
    Owed[Index] = true;
    Foreign[Index] = false;
  }
  void expectCurrent(Range R) {
    for (size_t I = indexOf(R.Begin); I < indexOf(R.End); ++I)
      if (Host[I] != Truth[I])
        FAIL() << "the host has a wrong byte at " << I;
  }

  /// Few shapes, so that spans meet again, side by side and inside each other.
  Span pickSpan() {
    int64_t Offset = 6000 * pick(6) + 4 * pick(6);
    switch (pick(5)) {
    case 0:
      return {Offset, 4 << pick(2), {24, 0}, {300 - 100 * int(pick(2)), 1}};
    case 1:
      return {Offset + 500, 4, {-12, 800}, {30, 2 + int(pick(9))}};
    case 2:
      return {Offset,
              1 + pick(9),
              {pick(40), pick(300)},
              {1 + pick(20), 1 + pick(20)}};
    default:
      return {Offset + pick(3000), 1 + pick(9000), {0, 0}, {1, 1}};
    }
  }

  template <typename Visitor>
  static void forEachByte(const Span &S, Visitor Visit) {
    for (int64_t J = 0; J < S.Count[1]; ++J)
      for (int64_t I = 0; I < S.Count[0]; ++I)
        for (int64_t B = 0; B < S.Width; ++B)
          Visit(S.Offset + J * S.Stride[1] + I * S.Stride[0] + B);
  }

  void runUnit() {
    bool Fails = !pick(6);
    std::vector<Span> Spans(1 + pick(3));
    std::vector<SpanInfo> Infos;
    for (Span &S : Spans) {
      S = pickSpan();
      Infos.push_back(
          {0, (1 + pick(3)) | (pick(3) ? Word(SpanExact) : 0), NoTable});
    }
    // A store to what another thread has changed must first synchronise.
    for (size_t S = 0; S < Spans.size(); ++S)
      if (Infos[S].Flags & SpanWrite && Infos[S].Flags & SpanExact)
        forEachByte(Spans[S], [&](size_t I) {
          if (Foreign[I])
            View.acquire(rangeAt(I, 1), /*Write=*/true);
          Foreign[I] = false;
        });
    Array Only = {"a", ArrayRead | ArrayWritten, Bytes, 1, 0, 0};
    Unit U = {};
    U.Flags = Fails || !pick(4) ? Word(UnitFallible) : 0;
    U.NumArrays = 1;
    U.Arrays = &Only;
    U.NumSpans = Infos.size();
    U.Spans = Infos.data();
    for (SpanInfo &Info : Infos)
      Info.Flags |= U.Flags && pick(2) ? Word(SpanSpeculative) : 0;
    Word Base = addressOf(Host.data());
    Call C = {&Base, Spans.data(), nullptr, nullptr, 0, 0, 0};
    Footprint Data;
    ASSERT_FALSE(findFootprint(U, C, Windows(), View, Data));

    Device &On = *Devices[pick(4) ? 0 : pick(Devices.size())];
    Placement Place(View, On, Data);
    using Undo = Placement::Undo;
    ASSERT_FALSE(Place.open(!U.Flags  ? Undo::None
                            : pick(2) ? Undo::Safe
                                      : Undo::Cheap,
                            true));

    // The "kernel" works on a copy of the whole buffer.
    Range Hull = Data.Accesses.at(0).Hull;
    Binding Where = Place.bindingOf(0);
    Location At{Where.Memory, Hull.Begin - Where.Origin};
    std::vector<char> Seen(Size);
    char *Part = &Seen[indexOf(Hull.Begin)];
    ASSERT_FALSE(On.download(Part, At, Hull.size()));
    int Wrong = 0;
    for (size_t S = 0; S < Spans.size(); ++S)
      if (Infos[S].Flags & SpanRead)
        forEachByte(Spans[S], [&](size_t I) {
          Wrong += !Foreign[I] && Seen[I] != Truth[I];
        });
    ASSERT_EQ(Wrong, 0) << "on " << On.info().Name;
    for (size_t S = 0; S < Spans.size(); ++S) {
      bool IsExact = Infos[S].Flags & SpanExact;
      unsigned Rarity = pick(2) ? 2 : 700;
      if (Infos[S].Flags & SpanWrite)
        forEachByte(Spans[S], [&](size_t I) {
          if (!IsExact && (Foreign[I] || pick(Rarity)))
            return;
          Seen[I] = char(Random());
          if (!Fails)
            set(I, Seen[I]);
        });
    }
    ASSERT_FALSE(On.upload(At, Part, Hull.size()));

    if (Fails) {
      ASSERT_FALSE(Place.rollBack());
      Place.abandon();
    } else {
      Place.commit();
      ASSERT_FALSE(Place.publish());
    }
    ++(Fails ? RollBacks : Commits);
  }

  void accessOnHost() {
    Range R = pickRange();
    bool Writes = pick(2);
    if (pick(2)) {
      View.acquire(R, Writes);
    } else {
      Range Window = View.openWindow(R, Writes);
      ASSERT_TRUE(Window.contains(R));
      R = Window & Range{R.Begin - 500, R.End + 500} & rangeAt(0, Size);
    }
    expectCurrent(R);
    for (size_t I = indexOf(R.Begin); Writes && I < indexOf(R.End);
         I += 1 + pick(3))
      Host[I] = Truth[I] = char(Random());
  }

  void copyOrFill() {
    Range From = pickRange();
    size_t First = indexOf(From.Begin), Count = From.size();
    std::vector<char> Values(&Truth[First], &Truth[First] + Count);
    size_t To = First;
    if (pick(2)) {
      Values.assign(Count, char(Random()));
      fillMemory(View, From, Values[0]);
    } else if (!std::count(Foreign.begin() + First,
                           Foreign.begin() + First + Count, true)) {
      To = pick(Size - Count);
      copyMemory(View, addressOf(&Host[To]), From);
    } else {
      return;
    }
    for (size_t I = 0; I < Count; ++I)
      set(To + I, Values[I]);
  }

  void scribble() {
    for (int Round = 0; Round < 300; ++Round)
      if (size_t I = pick(Size); !Owed[I]) {
        Host[I] = Truth[I] = char(Random());
        Foreign[I] = true;
      }
  }

  void reallocate() {
    Range R = pickRange();
    View.forget(R);
    for (size_t I = indexOf(R.Begin); I < indexOf(R.End); ++I) {
      Host[I] = Truth[I] = char(Random());
      Owed[I] = Foreign[I] = false;
    }
  }

  void endRegion() {
    View.endRegion();
    for (Range R : RangeSet(rangeAt(0, Size)) - Mapped)
      expectCurrent(R);
  }

  /// Between regions, as is the rest of what follows.
  void toggleMapping() {
    endRegion();
    Mappings &All = Mappings::get();
    if (Mapped.empty()) {
      Mapped = rangeAt(pick(Size / 2), 1 + pick(Size / 2));
      ASSERT_FALSE(All.map(Mapped.Begin, Mapped.size(), 3));
    } else if (Range Part = pickRange() & Mapped; !Part.empty() && pick(4)) {
      ASSERT_FALSE(All.updateHost(Part));
      expectCurrent(Part);
      Host[indexOf(Part.Begin)] = ++Truth[indexOf(Part.Begin)];
      ASSERT_FALSE(All.updateDevice(Part));
    } else {
      ASSERT_FALSE(All.unmap(Mapped.Begin));
      expectCurrent(std::exchange(Mapped, {}));
    }
  }

  std::mt19937 Random;
  std::vector<Device *> Devices;
  Coherence View;
  Range Mapped;
  std::vector<char> Host = std::vector<char>(Size), Truth = Host;
  /// Stored to by the program, and changed by the other thread.
  std::vector<bool> Owed = std::vector<bool>(Size), Foreign = Owed;
};

static void checkAgainstModel(const std::vector<DeviceName> &Names,
                              unsigned Seeds) {
  ensureStarted();
  std::vector<Device *> Devices;
  for (const DeviceName &Name : Names) {
    Error Failed = openDevice(Name, Devices.emplace_back());
    ASSERT_FALSE(Failed) << Failed.message();
  }
  if (const char *More = std::getenv("OFFLOAD_TEST_SEEDS"))
    Seeds = std::atoi(More);
  for (unsigned Seed = 0; Seed < Seeds; ++Seed) {
    ByteModel Model(Seed, Devices);
    for (int Step = 0; Step < 400; ++Step) {
      Model.step();
      ASSERT_FALSE(testing::Test::HasFailure())
          << "seed " << Seed << ", step " << Step;
    }
    Model.finish();
    EXPECT_GT(Model.Commits, 100);
    EXPECT_GT(Model.RollBacks, 10);
    for (Device *D : Devices)
      EXPECT_EQ(D->bytesInUse(), 0U) << "seed " << Seed;
  }
}

TEST(Coherence, OneDevice) {
  checkApart({}, [] { checkAgainstModel({{"cuda", 0}}, 4); });
}

TEST(Coherence, ThreeDevicesAndHostThreads) {
  checkApart({}, [] {
    checkAgainstModel({{"opencl", 0}, {"cuda", 0}, {"cuda", 1}, {"cpu", {}}},
                      4);
  });
}

/// The only test here that runs the built-in kernels as they are written.
TEST(Coherence, InstalledOpenCl) {
  if (!std::getenv("OCL_ICD_VENDORS"))
    GTEST_SKIP() << "no OpenCL driver is selected";
  checkApart({{"OFFLOAD_OPENCL_LIBRARY", ""}},
             [] { checkAgainstModel({{"opencl", {}}, {"cpu", {}}}, 3); });
}

} // namespace test
