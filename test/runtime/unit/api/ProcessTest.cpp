//===- ProcessTest.cpp - Threads, fork, exit and long lives ---------------===//

#include "FakeDrivers.h"
#include "Loops.h"
#include "Sandbox.h"

#include "device/Meter.h"
#include "support/Files.h"
#include "support/HostMemory.h"

#include <malloc.h>
#include <sys/wait.h>
#include <thread>

namespace test {

using namespace offload::abi;
using namespace offload::rt;

struct Processes : OnDevice {};
INSTANTIATE_TEST_SUITE_P(, Processes, testing::Values("cuda", "opencl", "cpu"),
                         [](const auto &Info) { return Info.param; });

static Outcome tripleInARegion(Word Count = 20000) {
  Numbers A = ramp(Count), B(Count);
  Outcome Answer;
  {
    GpuRegion In;
    Answer = triple(In, B.data(), A.data(), Count);
  }
  EXPECT_EQ(B.back(), 3 * Count + 1);
  return Answer;
}

TEST_P(Processes, ThreadsShareAnInputAndSplitAnOutput) {
  for (bool IsMapped : {false, true})
    check(
        [=] {
          constexpr Word Each = 2003;
          Numbers From = ramp(Each), To(4 * Each);
          if (IsMapped) {
            __offload_map(From.data(), 8 * From.size(), 1, nullptr);
            __offload_map(To.data(), 8 * To.size(), 3, nullptr);
          }
          std::vector<std::thread> Threads;
          for (Word T = 0; T < 4; ++T)
            Threads.emplace_back([&, T] {
              for (int Round = 0; Round < 20; ++Round) {
                GpuRegion In;
                uint64_t Total = 0, *Mine = &To[T * Each];
                EXPECT_EQ(triple(In, Mine, From.data(), Each), RunDone);
                EXPECT_EQ(runningSum(In, Mine, Each, Total), RunDone);
              }
            });
          for (std::thread &T : Threads)
            T.join();
          if (IsMapped)
            __offload_unmap(To.data(), nullptr);
          for (Word I = 0; I < To.size(); ++I) {
            Word N = I % Each + 1;
            ASSERT_EQ(To[I], 3 * N * (N + 1) / 2 + N);
          }
        },
        {{"OFFLOAD_REPORT", scratchFolder() + "/report"},
         {"OFFLOAD_TRACE", scratchFolder() + "/trace"}});
}

static void inChild(const std::function<void()> &Body) {
  pid_t Child = fork();
  if (!Child) {
    alarm(60);
    Body();
    _exit(testing::Test::HasFailure());
  }
  int Status = -1;
  waitpid(Child, &Status, 0);
  EXPECT_EQ(Status, 0);
}

TEST_P(Processes, AChildOfForkLeavesALoadedDriverAlone) {
  Ending End = runApart({{"OFFLOAD_DEVICE", GetParam()}}, [] {
    {
      GpuRegion StartsTheRuntime;
    }
    inChild([] { EXPECT_EQ(tripleInARegion(), RunDone); });

    Numbers A = ramp(100), B(100);
    __offload_map(B.data(), 800, 2, nullptr);
    {
      GpuRegion In;
      EXPECT_EQ(triple(In, B.data(), A.data(), 100), RunDone);
    }
    EXPECT_EQ(tripleInARegion(), RunDone);
    inChild([&] {
      long Calls = fake::callCount();
      // ThreadSanitizer cannot start threads in the child of a threaded parent.
      EXPECT_EQ(tripleInARegion(isSanitized() ? 10 : 20000),
                isInPlace() ? RunDone : RunSerial);
      __offload_unmap(B.data(), nullptr);
      EXPECT_EQ(B[99], 301U);
      EXPECT_EQ(fake::callCount(), Calls);
    });
    EXPECT_EQ(tripleInARegion(), RunDone);
  });
  EXPECT_EQ(End.Status, 0) << End.Errors;
  EXPECT_EQ(mentions(End.Errors, "before fork"), !isInPlace()) << End.Errors;
}

TEST_P(Processes, MappedDataOutlivesTheDriver) {
  std::string Report = scratchFolder() + "/report";
  Ending End = runApart(
      {{"OFFLOAD_DEVICE", GetParam()}, {"OFFLOAD_REPORT", Report}}, [] {
        static std::array<uint64_t, 1000> A, B;
        // Registered first, so it runs after the driver has been shut down.
        std::atexit([] {
          long Calls = fake::callCount();
          __offload_unmap(B.data(), nullptr);
          tripleInARegion();
          std::fprintf(stderr, "got %d %d, %ld calls\n", int(B[5]), int(B[6]),
                       fake::callCount() - Calls);
        });
        A[5] = 77;
        B[6] = 8;
        __offload_map(B.data(), sizeof B, 3, nullptr);
        GpuRegion In;
        EXPECT_EQ(copyNonzero(In, B.data(), A.data(), A.size()), RunDone);
      });
  EXPECT_EQ(End.Status, 0);
  EXPECT_TRUE(mentions(End.Errors, "got 77 8, 0 calls")) << End.Errors;
  EXPECT_TRUE(mentions(readFile(Report).value_or(""), "\"calls\": 2"));
}

TEST_P(Processes, AMillionRegionsDoNotGrowMemory) {
  if (isSanitized())
    GTEST_SKIP() << "the sanitizer has its own heap";
  check(
      [] {
        Numbers Memory(4096);
        size_t Settled = 0;
        for (Word Round = 0; Round < (isInPlace() ? 1000000 : 100000);
             ++Round) {
          if (Round == 10000)
            Settled = mallinfo2().uordblks;
          GpuRegion In;
          ASSERT_EQ(
              triple(In, &Memory[Round % 2000], &Memory[3000], 1 + Round % 7),
              RunDone);
        }
        EXPECT_LT(mallinfo2().uordblks, Settled + 16 * KiB);
      },
      {{"OFFLOAD_REPORT", scratchFolder() + "/report"}});
}

} // namespace test
