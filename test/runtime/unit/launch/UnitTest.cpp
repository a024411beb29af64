//===- UnitTest.cpp - Running units on each back end ----------------------===//

#include "FakeDrivers.h"
#include "Loops.h"
#include "Sandbox.h"

#include "device/Devices.h"
#include "device/Meter.h"
#include "report/Report.h"
#include "support/RangeSet.h"

#include <cstring>
#include <sys/mman.h>

namespace test {

using namespace offload::abi;
using namespace offload::rt;

struct Units : OnDevice {
  static void expectMoved(uint64_t Up, uint64_t Down) {
    EXPECT_EQ(threadMeter().BytesToDevice, isInPlace() ? 0 : Up);
    EXPECT_EQ(threadMeter().BytesFromDevice, isInPlace() ? 0 : Down);
  }
  static void checkReported(const std::function<void()> &Body) {
    check(Body, {{"OFFLOAD_REPORT", scratchFolder() + "/report.json"}});
  }
  static bool isReported(const char *Reason) {
    return mentions(reportAsJson(), "\"reason\": \"" + std::string(Reason));
  }
};
INSTANTIATE_TEST_SUITE_P(, Units, testing::Values("cuda", "opencl", "cpu"),
                         [](const auto &Info) { return Info.param; });

static Numbers tripled(Numbers Values) {
  for (uint64_t &Value : Values)
    Value = 3 * Value + 1;
  return Values;
}

TEST_P(Units, MoveOnlyInputsUpAndOutputsDown) {
  check([] {
    // Several turns of every share of the staging ring.
    Numbers A = ramp(1000003), B(A.size()), C(A.size());
    errno = EDOM;
    {
      GpuRegion In;
      EXPECT_EQ(triple(In, B.data(), A.data(), A.size()), RunDone);
      EXPECT_EQ(triple(In, C.data(), B.data(), A.size()), RunDone);
      __offload_forget(&In.Frame, B.data(), 8 * B.size());
    }
    EXPECT_EQ(errno, EDOM);
    EXPECT_TRUE(C == tripled(tripled(A)));
    expectMoved(8 * A.size(), 8 * A.size());
    EXPECT_LE(fake::pinnedBytes(), 16 * MiB);
    EXPECT_EQ(fake::contextDepth(), 0);
  });
}

TEST_P(Units, RepeatWithoutCopyingOrWaiting) {
  check([] {
    Numbers A = ramp(500), B(500), Expected = A;
    long Waits = 0;
    GpuRegion In;
    for (int Step = 0; Step < 200; ++Step, A.swap(B)) {
      EXPECT_EQ(triple(In, B.data(), A.data(), 500), RunDone);
      Expected = tripled(Expected);
      Waits = Step ? Waits : fake::waitCount();
    }
    EXPECT_EQ(fake::waitCount(), Waits);
    uint64_t Seventh = 0;
    EXPECT_TRUE(__offload_peek(&In.Frame, &Seventh, &A[7], 8, nullptr));
    EXPECT_FALSE(__offload_peek(&In.Frame, &Waits, nullptr, 8, nullptr));
    EXPECT_EQ(Seventh, Expected[7]);
    expectMoved(4000, 8);
  });
}

TEST_P(Units, FoldAndScanInOrder) {
  check([] {
    for (Word Count : {1, 2, 64, 65, 4096, 4097, 30011}) {
      Numbers Values = ramp(Count, 5), Sums(Count);
      std::partial_sum(Values.begin(), Values.end(), Sums.begin());
      uint64_t Hash = 7, Total = 0;
      {
        GpuRegion In;
        EXPECT_EQ(runningSum(In, Values.data(), Count, Total), RunDone);
        EXPECT_EQ(digest(In, Values.data(), Count, Hash), RunDone);
      }
      EXPECT_TRUE(Values == Sums) << Count;
      EXPECT_EQ(Total, Sums.back());
      EXPECT_EQ(Hash, digestSerially(Sums.data(), Count, 7));
    }
  });
}

TEST_P(Units, AccumulateIntoFewAndManyBins) {
  check([] {
    for (Word BinCount : {1, 13, 400000}) {
      Numbers From = ramp(5000), Bins = ramp(BinCount), Expected = Bins;
      for (uint64_t Value : From)
        Expected[Value % BinCount] *= 3;
      {
        GpuRegion In;
        EXPECT_EQ(histogram(In, Bins.data(), BinCount, From.data(), 5000),
                  RunDone);
      }
      EXPECT_TRUE(Bins == Expected) << BinCount;
    }
  });
}

TEST_P(Units, LearnAWindowOnceAndLoadItOnce) {
  check([] {
    Numbers Index = ramp(3000, 0), To = ramp(3000), Expected = To;
    std::reverse(Index.begin(), Index.end());
    {
      GpuRegion In;
      for (int Round = 0; Round < 5; ++Round) {
        EXPECT_EQ(scatter(In, To.data(), Index.data(), 3000), RunDone);
        scatterSerially(Expected.data(), Index.data(), 3000);
      }
    }
    EXPECT_TRUE(To == Expected);
    EXPECT_EQ(threadMeter().Launches, 6U);
    EXPECT_LE(threadMeter().BytesToDevice, 2 * 24000 + 2000U);
  });
}

TEST_P(Units, RelearnAWindowThatWouldReachAnotherArray) {
  check([] {
    Numbers Memory = ramp(4000, 0), Wide = ramp(1000, 0);
    Wide[0] = 3999;
    std::iota(&Memory[1000], &Memory[2000], 0);
    GpuRegion In;
    Numbers First(4000);
    EXPECT_EQ(scatter(In, First.data(), Wide.data(), 1000), RunDone);
    // Now the indices lie right after the elements that they name.
    EXPECT_EQ(scatter(In, Memory.data(), &Memory[1000], 1000), RunDone);
    __offload_flush(&In.Frame, nullptr);
    EXPECT_EQ(Memory[999], 999 + 1000U);
    EXPECT_EQ(Memory[1000], 0U);
  });
}

TEST_P(Units, LeaveNoTraceWhenSpeculationFails) {
  for (auto [Bad, Reason] :
       {std::pair{uint64_t(3), "conflicting-iterations"}, {Stop, "rare-path"}})
    checkReported([Bad = Bad, Reason = Reason] {
      Numbers Index = ramp(3000, 0), From = ramp(3000), To(3000);
      Index[2000] = Bad;
      if (Bad == Stop)
        Index[2500] = uint64_t(1) << 50; // The serial loop never gets here.
      Numbers Expected = tripled(From);
      scatterSerially(Expected.data(), Index.data(), 3000);
      {
        // The only copy of To is on the device when the attempt starts.
        GpuRegion In;
        EXPECT_EQ(triple(In, To.data(), From.data(), 3000), RunDone);
        EXPECT_EQ(scatter(In, To.data(), Index.data(), 3000), RunSerial);
      }
      EXPECT_TRUE(To == Expected);
      EXPECT_TRUE(isReported(Reason)) << reportAsJson();
    });
}

TEST_P(Units, BackOffFromSpeculationThatKeepsFailing) {
  check([] {
    Numbers Index(100, 0), To(1);
    GpuRegion In;
    for (int Round = 0; Round < 200; ++Round)
      EXPECT_EQ(scatter(In, To.data(), Index.data(), 100), RunSerial);
    EXPECT_EQ(To[0], 200 * 5050U);
    EXPECT_LT(threadMeter().Launches, 15U);
  });
}

TEST_P(Units, RefuseOverlappingArrays) {
  checkReported([] {
    Numbers A = ramp(101), B(101);
    GpuRegion In;
    EXPECT_EQ(triple(In, B.data(), A.data(), 101), RunDone);
    EXPECT_EQ(triple(In, &B[1], &B[0], 100), RunSerial);
    EXPECT_EQ(B[2], 3 * (3 * 4 + 1) + 1U);
    EXPECT_TRUE(isReported("overlapping-arrays"));
    EXPECT_EQ(triple(In, &B[50], &B[0], 50), RunDone);
  });
}

TEST_P(Units, MoveManyRowsInFewCopies) {
  checkReported([] {
    Numbers Cells(3000 * 6);
    std::vector<uint64_t *> Rows;
    for (size_t I = 0; I < 3000; ++I)
      Rows.push_back(&Cells[6 * (I * 7 % 3000)]);
    {
      GpuRegion In;
      EXPECT_EQ(shiftRows(In, Rows.data(), 3000, 5), RunDone);
      __offload_acquire(&In.Frame, Rows.data(), 16, ModeWrite, nullptr);
      std::swap(Rows[0], Rows[1]);
      EXPECT_EQ(shiftRows(In, Rows.data(), 3000, 5), RunDone);
    }
    EXPECT_LT(fake::waitCount(), 16);
    for (size_t I = 0; I < 3000; ++I) {
      EXPECT_EQ(Rows[I][4], I < 2 ? 1 : 2 * I);
      EXPECT_EQ(Rows[I][5], 0U);
    }
    Rows[9] = Rows[8] + 2;
    GpuRegion In;
    EXPECT_EQ(shiftRows(In, Rows.data(), 3000, 5), RunSerial);
    EXPECT_TRUE(isReported("overlapping-arrays"));
  });
}

TEST_P(Units, NeitherReadNorStoreWhereTheLoopDoesNot) {
  check([] {
    // Unreadable, writable, read-only, unreadable, writable, unreadable.
    size_t Page = getpagesize(), Each = Page / 8;
    auto *To =
        static_cast<uint64_t *>(mmap(nullptr, 6 * Page, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    for (size_t I : {0, 2, 3, 5})
      mprotect(To + I * Each, Page, I == 2 ? PROT_READ : PROT_NONE);
    Numbers Wanted(6 * Each), Nothing(100);
    Wanted[Each] = Wanted[2 * Each - 1] = Wanted[4 * Each + 9] = 42;
    {
      GpuRegion In;
      EXPECT_EQ(copyNonzero(In, To, Wanted.data(), Wanted.size()), RunDone);
      EXPECT_EQ(copyNonzero(In, nullptr, Nothing.data(), 100), RunDone);
    }
    for (size_t I : {1, 2, 4})
      EXPECT_EQ(std::memcmp(To + I * Each, &Wanted[I * Each], Page), 0);
  });
}

TEST_P(Units, PullAWholeArrayInFewSteps) {
  check([] {
    Numbers A = ramp(100000), B(A.size());
    GpuRegion In;
    EXPECT_EQ(triple(In, B.data(), A.data(), A.size()), RunDone);
    Window Open = {0, 0};
    int Calls = 0;
    for (size_t I = 0; I < B.size(); ++I) {
      if (addressOf(&B[I]) - Open.Begin >= Open.Size)
        ++Calls, Open = __offload_acquire_window(&In.Frame, &B[I], 8, ModeRead,
                                                 nullptr);
      ASSERT_EQ(B[I], 3 * A[I] + 1);
    }
    EXPECT_LT(Calls, 20);
    expectMoved(800000, 800000);
  });
}

TEST_P(Units, ServeScatteredAccessesInFewCopies) {
  for (int Kind = 0; Kind < 4; ++Kind)
    check([=] {
      Numbers A = ramp(100000), B(A.size()), Wanted = tripled(A);
      {
        GpuRegion In;
        EXPECT_EQ(triple(In, B.data(), A.data(), A.size()), RunDone);
        long Before = fake::callCount();
        for (size_t I = 0, At = 0; I < B.size(); ++I) {
          size_t Next = (At + 7919) % B.size();
          if (Kind == 0) {
            __offload_acquire(&In.Frame, &B[At], 8, ModeRead, nullptr);
            ASSERT_EQ(B[At], Wanted[At]);
          } else if (Kind == 1) {
            __offload_acquire(&In.Frame, &B[At], 8, ModeWrite, nullptr);
            B[At] = Wanted[At] = I;
          } else if (Kind == 2) {
            __offload_copy(&In.Frame, &B[At], &B[Next], 8, nullptr);
            Wanted[At] = Wanted[Next];
          } else {
            __offload_fill(&In.Frame, &B[At], 0, 4, nullptr);
            Wanted[At] = 0;
          }
          At = Next;
        }
        EXPECT_LT(fake::callCount() - Before, 1500);
      }
      EXPECT_TRUE(B == Wanted) << Kind;
    });
}

TEST_P(Units, CopyAndFreeWhereTheDataIs) {
  check([] {
    Numbers A = ramp(1000), C(1000);
    auto *B = static_cast<uint64_t *>(std::malloc(8000));
    {
      GpuRegion In;
      EXPECT_EQ(triple(In, B, A.data(), 1000), RunDone);
      __offload_fill(&In.Frame, B, 0, 80, nullptr);
      __offload_copy(&In.Frame, C.data(), B, 8000, nullptr);
      __offload_release(&In.Frame, B, reinterpret_cast<void *>(&std::free), 0,
                        nullptr);
      std::free(B);
    }
    EXPECT_EQ(C[9], 0U);
    EXPECT_EQ(C[10], 34U);
    expectMoved(8000, 8000);
  });
}

TEST_P(Units, KeepMappedRangesAcrossRegions) {
  check([] {
    Numbers A = ramp(1000), B(1000), Expected = A;
    __offload_map(A.data(), 8000, 3, nullptr);
    __offload_map(B.data(), 8000, 0, nullptr);
    for (int Round = 0; Round < 10; ++Round) {
      GpuRegion In;
      EXPECT_EQ(triple(In, B.data(), A.data(), 1000), RunDone);
      EXPECT_EQ(triple(In, A.data(), B.data(), 1000), RunDone);
      Expected = tripled(tripled(Expected));
    }
    __offload_unmap(B.data(), nullptr);
    __offload_unmap(A.data(), nullptr);
    EXPECT_TRUE(A == Expected);
    expectMoved(8000, 8000);
  });
}

//===----------------------------------------------------------------------===//
// Several devices, and too little memory
//===----------------------------------------------------------------------===//

static void relaxAndDigest(Word Count, Word Steps) {
  Numbers U = ramp(Count), V = ramp(Count, 9), WantU = U, WantV = V;
  Numbers Sparse(Count);
  for (size_t I = 0; I < Count; I += 7)
    WantV[I] = Sparse[I] = I + 1;
  relaxSerially(WantU.data(), WantV.data(), Count, Steps);
  uint64_t Hash = 1;
  {
    GpuRegion In;
    EXPECT_EQ(copyNonzero(In, V.data(), Sparse.data(), Count), RunDone);
    EXPECT_EQ(relax(In, U.data(), V.data(), Count, Steps), RunDone);
    EXPECT_EQ(digest(In, U.data(), Count, Hash), RunDone);
  }
  EXPECT_TRUE(U == WantU && V == WantV);
  EXPECT_EQ(Hash, digestSerially(WantU.data(), Count, 1));
}

TEST(Split, SendsEachDeviceItsShare) {
  checkApart({{"OFFLOAD_DEVICE", "cuda:0,cuda:1"}}, [] {
    relaxAndDigest(20001, 10);
    for (const Device *D : namedDevices().Opened) {
      EXPECT_EQ(D->Launches, 22U);
      EXPECT_LE(D->BytesUploaded, 0.51 * 3 * 8 * 20001);
    }
  });
}

TEST(Split, WorksAcrossBackEndsAndWithFewIterations) {
  checkApart({{"OFFLOAD_DEVICE", "cuda:0,opencl:0,opencl:1"}}, [] {
    for (Word Count : {3, 4, 5, 5000})
      relaxAndDigest(Count, 6);
    for (const Device *D : namedDevices().Opened)
      EXPECT_GT(D->Launches, 0U);
  });
}

TEST(Split, StreamsWithinTheMemoryLimit) {
  for (const char *Devices : {"cuda", "opencl:0,opencl:1"})
    checkApart({{"OFFLOAD_DEVICE", Devices}, {"OFFLOAD_MEMORY_LIMIT", "64K"}},
               [] {
                 relaxAndDigest(30000, 2);
                 for (const Device *D : namedDevices().Opened)
                   EXPECT_LE(D->peakBytes(), 64 * KiB);
               });
}

TEST(Split, StreamsWhenTheDriverRunsOut) {
  checkApart({{"OFFLOAD_DEVICE", "cuda"}}, [] {
    // A fold's states take most of that.
    fake::limitMemory(4600 * KiB);
    relaxAndDigest(300000, 1);
  });
}

TEST(Split, LeavesWhatCannotBeSplitToTheSerialLoop) {
  Ending End = runApart(
      {{"OFFLOAD_DEVICE", "cuda"}, {"OFFLOAD_MEMORY_LIMIT", "64K"}}, [] {
        Numbers Values(30000, 1);
        uint64_t Total = 0;
        GpuRegion In;
        EXPECT_EQ(runningSum(In, Values.data(), Values.size(), Total),
                  RunSerial);
        EXPECT_EQ(Total, 30000U);
      });
  EXPECT_EQ(End.Status, 0);
  EXPECT_TRUE(mentions(End.Errors, "loops.c:40: cuda:0 cannot hold"))
      << End.Errors;
}

TEST(Split, EachRankTakesItsOwnDevice) {
  checkApart({{"OFFLOAD_DEVICE", "cuda"}, {"SLURM_LOCALID", "3"}}, [] {
    relaxAndDigest(100, 1);
    EXPECT_EQ(namedDevices().Opened.at(0)->info().Name, "cuda:1");
  });
}

} // namespace test
