//===- QueueTest.cpp - Batches, pipelines and pinning, on CUDA ------------===//

#include "FakeDrivers.h"
#include "Loops.h"
#include "Sandbox.h"

#include "backends/cuda/IndirectPtx.h"
#include "device/Devices.h"
#include "device/Meter.h"
#include "gpusim/driver/Control.h"
#include "support/HostMemory.h"

namespace test {

using namespace offload::abi;
using namespace offload::rt;

static void checkOnCuda(const std::function<void()> &Body,
                        Environment More = {}) {
  More["OFFLOAD_DEVICE"] = "cuda";
  checkApart(More, Body);
}

/// Runs \p Body again for each of its driver calls, refusing that one. That may
/// cost a message, but not the result.
static void refuseEachCall(const std::function<void()> &Body) {
  setErrorHandler([](const UserError *, void *) {}, nullptr);
  long Before = fake::callCount();
  Body();
  for (long Call = fake::callCount() - Before; Call > 0;
       Call -= isSanitized() ? 7 : 1) {
    fake::failCall(fake::callCount() + Call, /*ForGood=*/false);
    Body();
    fake::failCall(0, false);
  }
}

static void relaxForLong(Word Steps) {
  Numbers U = ramp(20), V = ramp(20, 3), WantU = U, WantV = V;
  relaxSerially(WantU.data(), WantV.data(), 20, Steps);
  {
    GpuRegion In;
    EXPECT_EQ(relax(In, U.data(), V.data(), 20, Steps), RunDone);
  }
  EXPECT_TRUE(U == WantU && V == WantV);
}

/// A unit for each step, on as much of two arrays as Length(Step) says.
static void tripleParts(Word Steps, Word (*Length)(Word)) {
  Numbers A = ramp(1000), B(1000), WantA = A, WantB = B;
  {
    GpuRegion In;
    for (Word Step = 0; Step < Steps; ++Step, A.swap(B), WantA.swap(WantB)) {
      Word Count = Step < 2 ? 1000 : Length(Step);
      triple(In, B.data(), A.data(), Count);
      for (Word I = 0; I < Count; ++I)
        WantB[I] = 3 * WantA[I] + 1;
    }
  }
  EXPECT_TRUE(A == WantA && B == WantB);
}

TEST(Batches, ALongTimeLoopTakesFewDriverCalls) {
  checkOnCuda([] {
    for (Word Steps : {4, 5, 33, 34, 35, 64, 65, 3001})
      relaxForLong(Steps);
    long Before = fake::launchCalls();
    relaxForLong(3001);
    EXPECT_LT(fake::launchCalls() - Before, 6002 / 15);
    EXPECT_EQ(fake::liveGraphs(), 1);
  });
}

TEST(Batches, EqualLaunchesCompileNothingAgain) {
  checkOnCuda([] {
    relaxForLong(500);
    EXPECT_GT(gpusimCalls("cuGraphLaunch"), 10);
    EXPECT_EQ(gpusimCalls("cuModuleLoad"), 1);
  });
}

TEST(Batches, GridsMayShrinkGrowOrRiseAndFall) {
  using Shape = Word (*)(Word);
  for (Shape Length : std::initializer_list<Shape>{
           [](Word Step) { return 1000 - Step / 4; },
           [](Word Step) { return 1 + Step / 4; },
           [](Word Step) { return 1 + Step % 97 * 10; }})
    checkOnCuda([=] {
      tripleParts(3900, Length);
      EXPECT_EQ(threadMeter().Launches, 3900U);
      // Captured launches count too.
      EXPECT_LT(fake::launchCalls(), 3900 / 4);
      EXPECT_EQ(gpusimCalls("cuModuleLoad"), 2);
    });
}

TEST(Batches, SurviveAnyOneRefusal) {
  auto Shrinking = [] {
    tripleParts(200, [](Word Step) { return 300 - Step; });
  };
  checkOnCuda([&] {
    Shrinking();
    refuseEachCall(Shrinking);
  });
  // While the first graph is built.
  for (long Call = 150; Call < 330; Call += isSanitized() ? 29 : 3)
    checkOnCuda([&] {
      fake::failCall(Call, /*ForGood=*/false);
      Shrinking();
    });
}

TEST(IndirectPtx, RewritesLoadsAndRefusesOtherUses) {
  auto Entry = [](const char *Parameter, const char *Line) {
    return cu::withIndirectArguments(
        std::string(".entry k(.param .u64 p_1,\n") + Parameter +
        ")\n.maxntid 64\n{\n" + Line + "\n}\n");
  };
  std::string Text =
      Entry(".param .u64 p_10", "ld.param.u32 %p_1, [p_10+4];").value_or("");
  EXPECT_TRUE(mentions(Text, "k(.param .u64 offload_arguments)\n.maxntid 64"));
  EXPECT_TRUE(mentions(Text, "ld.global.nc.u32 %p_1, [%offload_table+12];"));
  EXPECT_FALSE(Entry(".param .u64 p_10", "mov.u64 %a, p_10;"));
  EXPECT_FALSE(Entry(".param .u32 p_10", ""));
}

TEST(Pinning, GrowsWithTheTraffic) {
  checkOnCuda([] {
    for (auto [Count, Most] :
         {std::pair{100, 128 * KiB}, {1000000, 640 * KiB}}) {
      Numbers A = ramp(Count), B(Count);
      GpuRegion In;
      EXPECT_EQ(triple(In, B.data(), A.data(), Count), RunDone);
      __offload_flush(&In.Frame, nullptr);
      EXPECT_EQ(B.back(), 3 * A.back() + 1);
      EXPECT_LE(fake::pinnedBytes(), Most);
    }
  });
}

static void tripleAtTheEnd(Word Count, bool IsInPieces) {
  Numbers A = ramp(Count), B(Count);
  {
    GpuRegion In;
    In.IsEnding = true;
    Outcome Answer = triple(In, B.data(), A.data(), Count);
    // All of it has come back before the region ends.
    EXPECT_TRUE(!IsInPieces || (Answer == RunDone && B.back()));
  }
  for (Word I = 0; I < Count; ++I)
    ASSERT_EQ(B[I], 3 * A[I] + 1) << I;
}

TEST(Pipelines, MoveEachByteOnce) {
  checkOnCuda([] {
    tripleAtTheEnd(1600003, true);
    EXPECT_EQ(gpusimCalls("cuLaunchKernel"), 3);
    EXPECT_EQ(threadMeter().Launches, 1U);
    EXPECT_EQ(threadMeter().BytesToDevice, 8 * 1600003U);
    EXPECT_EQ(threadMeter().BytesFromDevice, 8 * 1600003U);
  });
}

TEST(Pipelines, StreamingSurvivesAnyOneRefusal) {
  checkOnCuda(
      [] {
        tripleAtTheEnd(10000, true);
        EXPECT_LE(namedDevices().Opened[0]->peakBytes(), 128 * KiB);
        refuseEachCall([] { tripleAtTheEnd(10000, false); });
      },
      {{"OFFLOAD_MEMORY_LIMIT", "128K"}});
}

TEST(Watchdog, CutsKeepTheOrderOfAFold) {
  checkOnCuda(
      [] {
        Numbers A = ramp(100001);
        uint64_t Hash = 7;
        GpuRegion In;
        EXPECT_EQ(digest(In, A.data(), A.size(), Hash), RunDone);
        EXPECT_EQ(Hash, digestSerially(A.data(), A.size(), 7));
        EXPECT_GT(gpusimCalls("cuLaunchKernel"), 20);
        EXPECT_EQ(threadMeter().Launches, 1U);
      },
      {{"OFFLOAD_WATCHDOG", "4e-6"}});
}

TEST(Watchdog, WhatCannotBeCutStaysOffTheDevice) {
  Ending End =
      runApart({{"OFFLOAD_DEVICE", "cuda"}, {"OFFLOAD_WATCHDOG", "1e-6"}}, [] {
        Numbers Values(100000, 1);
        uint64_t Total = 0;
        GpuRegion In;
        EXPECT_EQ(runningSum(In, Values.data(), Values.size(), Total),
                  RunSerial);
        EXPECT_EQ(Total, 100000U);
      });
  EXPECT_EQ(End.Status, 0);
  EXPECT_TRUE(mentions(End.Errors, "cannot be cut shorter")) << End.Errors;
}

} // namespace test
