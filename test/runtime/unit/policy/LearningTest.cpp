//===- LearningTest.cpp - `auto`, the tuner and the cache -----------------===//

#include "FakeDrivers.h"
#include "Loops.h"
#include "Sandbox.h"
#include "device/BinaryCache.h"

#include "api/Process.h"
#include "device/Devices.h"
#include "policy/Accelerators.h"
#include "report/Report.h"
#include "support/Files.h"

#include <csignal>
#include <sys/wait.h>
#include <thread>

namespace test {

using namespace offload::abi;
using namespace offload::rt;

TEST(Auto, SmallWorkIsSerialAndLoadsNoDriver) {
  checkApart({{"OFFLOAD_REPORT", scratchFolder() + "/report"}}, [] {
    Numbers A = ramp(100), B(100);
    for (int Round = 0; Round < 1000; ++Round) {
      GpuRegion In;
      ASSERT_EQ(triple(In, B.data(), A.data(), 100), RunSerial);
    }
    EXPECT_FALSE(fake::isInitialised());
    EXPECT_TRUE(
        mentions(reportAsJson(), R"("reason": "faster-serial", "runs": 1000)"));
  });
}

TEST(Auto, WorkThatACopyWouldDominateGoesToHostThreads) {
  checkApart({{"OFFLOAD_REPORT", scratchFolder() + "/report"}}, [] {
    Numbers A = ramp(500000), B(A.size());
    {
      GpuRegion In;
      EXPECT_EQ(triple(In, B.data(), A.data(), A.size()), RunDone);
    }
    EXPECT_FALSE(fake::isInitialised());
    std::string Report = reportAsJson();
    EXPECT_TRUE(mentions(Report, R"("device": "cpu")")) << Report;
    EXPECT_TRUE(mentions(Report, "to repay starting a driver")) << Report;
  });
}

TEST(Auto, WorkThatRepaysTheStartWaitsForTheDriver) {
  checkApart({}, [] {
    Numbers A = ramp(100000), B(A.size()), C(10);
    GpuRegion In;
    EXPECT_EQ(triple(In, B.data(), A.data(), A.size(), 100 * GiB), RunDone);
    EXPECT_EQ(threadMeter().BytesToDevice, 800000U);
    // A small loop takes what it needs, and leaves the rest on the device.
    triple(In, C.data(), B.data(), 10);
    __offload_acquire(&In.Frame, C.data(), 80, ModeRead, nullptr);
    EXPECT_EQ(C[0], 13U);
    EXPECT_LE(threadMeter().BytesFromDevice, 80U);
  });
}

TEST(Auto, FallsFromAFailedBuildToHostThreadsSilently) {
  checkApart({}, [] {
    fake::failBuilds("no");
    Numbers A = ramp(100000), B(A.size());
    GpuRegion In;
    EXPECT_EQ(triple(In, B.data(), A.data(), A.size(), 100 * GiB), RunDone);
    EXPECT_TRUE(fake::isInitialised());
    EXPECT_EQ(hostDevice().Launches, 1U);
  });
}

TEST(Auto, AFirstAttemptThatFailsLeavesNoStaleMappedCopy) {
  checkApart({}, [] {
    Numbers Index(100, 0), To(1000), Copy(1000);
    __offload_map(To.data(), 8000, 3, nullptr);
    Index[1] = 999;
    GpuRegion In;
    EXPECT_EQ(scatter(In, To.data(), Index.data(), 100, 100 * GiB), RunSerial);
    EXPECT_GT(threadMeter().BytesToDevice, 8000U);
    EXPECT_EQ(triple(In, Copy.data(), To.data(), 1000, 100 * GiB), RunDone);
    __offload_flush(&In.Frame, nullptr);
    EXPECT_EQ(Copy[999], 7U);
  });
}

/// Asks where a loop should run, and answers with the time that it "took".
class Simulation {
public:
  Simulation(Word Work, std::map<std::string, double> Seconds)
      : Seconds(std::move(Seconds)) {
    ensureStarted();
    Code.Host[EntryMain] = [](const Word *, Word, Word) {};
    U.NumArrays = U.NumSpans = U.NumKernels = 1;
    U.Arrays = &Kind;
    U.Spans = &Info;
    U.Kernels = &Code;
    C = {&Base, &Whole, nullptr, nullptr, Work, Work / 100, 1};
  }

  std::string step() {
    Execution Run{U, C, recordOf(U), Memo, View, nullptr};
    ++Memo.Runs;
    Choice Chosen = choose(Run, Trend, false);
    std::string Name = Chosen.On ? Chosen.On->info().Name : "serial";
    if (Chosen.Learn)
      Chosen.Learn->record(Seconds.at(Name) / double(C.Work));
    if (Chosen.On && Chosen.On->info().IsGpu) {
      Access All = Access::reading(Range::sized(Base, Whole.Width));
      DeviceCache &M = View.cacheFor(*Chosen.On, All);
      EXPECT_FALSE(M.reserve(All.Hull) || View.gather(M, All));
    }
    ++Counts[Name];
    return Name;
  }

  std::map<std::string, int> Counts;

private:
  std::map<std::string, double> Seconds;
  std::vector<char> Data = std::vector<char>(30 * MiB);
  Word Base = addressOf(Data.data());
  Array Kind = {"a", ArrayRead, Bytes, 1, 0, 0};
  SpanInfo Info = {0, SpanRead | SpanExact, NoTable};
  Span Whole = {0, int64_t(Data.size()), {0, 0}, {1, 1}};
  Kernel Code = {};
  Unit U = {};
  Call C;
  UnitMemo Memo;
  Coherence View;
  MigrationState Trend;
};

TEST(Auto, ATimeLoopMovesToTheGpuOnceThatPays) {
  checkApart({}, [] {
    // A step saves less than its copies cost, and far less than the start.
    Simulation Loop(10000000,
                    {{"serial", 3e-3}, {"cpu", 1e-3}, {"cuda:0", 1e-4}});
    for (int Step = 0; Step < 150; ++Step)
      ASSERT_NE(Loop.step(), "cuda:0");
    EXPECT_FALSE(fake::isInitialised());
    for (int Step = 0; Step < 100; ++Step)
      Loop.step();
    awaitAccelerators();
    for (int Step = 0; Step < 100; ++Step)
      ASSERT_EQ(Loop.step(), "cuda:0");
  });
}

TEST(Auto, MeasurementsOverruleGuessesAndLast) {
  std::map<std::string, double> SlowThreads = {{"serial", 1e-4}, {"cpu", 5e-4}};
  Environment NoGpu = {{"OFFLOAD_CUDA_LIBRARY", "/none"},
                       {"OFFLOAD_OPENCL_LIBRARY", "/none"}};
  checkApart(NoGpu, [&] {
    Simulation Loop(1000000, SlowThreads);
    EXPECT_EQ(Loop.step(), "cpu");
    for (int Step = 0; Step < 300; ++Step)
      Loop.step();
    EXPECT_LE(Loop.Counts["cpu"], 4);
  });
  checkApart(NoGpu, [&] {
    EXPECT_EQ(Simulation(1000000, SlowThreads).step(), "serial");
  });
}

TEST(Auto, SlowThreadsGetOnlyOneLongRun) {
  checkApart({}, [] {
    Simulation Loop(100000000, {{"serial", 7e-3}, {"cpu", 70e-3}});
    for (int Step = 0; Step < 20; ++Step)
      Loop.step();
    EXPECT_EQ(Loop.Counts["cpu"], 1);
  });
}

TEST(Auto, FastThreadsLoseFewRunsToTrials) {
  checkApart({}, [] {
    Simulation Loop(10000000, {{"serial", 1.2e-3}, {"cpu", 0.4e-3}});
    for (int Step = 0; Step < 100; ++Step)
      Loop.step();
    EXPECT_GE(Loop.Counts["cpu"], 97);
  });
}

static void launchRepeatedly(int Times) {
  Numbers A = ramp(4096), B(4096);
  GpuRegion In;
  for (int Round = 0; Round < Times; ++Round)
    EXPECT_EQ(triple(In, B.data(), A.data(), 4096), RunDone);
  __offload_flush(&In.Frame, nullptr);
  EXPECT_EQ(B.back(), 3 * 4096 + 1U);
}

TEST(Tuner, FindsTheBestGroupSizeAndRemembersIt) {
  Environment Gpu = {{"OFFLOAD_DEVICE", "opencl"}};
  checkApart(Gpu, [] {
    fake::preferGroupSize(64, 0.03);
    launchRepeatedly(20);
    EXPECT_EQ(fake::lastGroupSize(), 64U);
  });
  checkApart(Gpu, [] {
    launchRepeatedly(1);
    EXPECT_EQ(fake::lastGroupSize(), 64U);
  });
  Gpu["OFFLOAD_GROUP_SIZE"] = "128";
  checkApart(Gpu, [] {
    launchRepeatedly(1);
    EXPECT_EQ(fake::lastGroupSize(), 128U);
  });
}

TEST(Cache, KeepsOpenClBinaries) {
  checkApart({{"OFFLOAD_DEVICE", "opencl"}}, [] { launchRepeatedly(1); });
  checkApart({{"OFFLOAD_DEVICE", "opencl"}}, [] {
    fake::failBuilds("only the cached binary can work now");
    launchRepeatedly(1);
  });
}

static const HistoryKey &sampleKey() {
  static const HistoryKey &Key = *new HistoryKey{0xabc, "a device", 7, "time"};
  return Key;
}

TEST(Cache, DamageIsAWarningAndANewerFormatIsNot) {
  std::string File = scratchFolder() + "/cache/history/0000000000000abc";
  auto Replace = [] {
    EXPECT_FALSE(recall(sampleKey()));
    remember(sampleKey(), 2.5, 4);
    saveHistory();
  };
  auto ReadBack = [] {
    EXPECT_EQ(recall(sampleKey()).value_or(Measurement()).Value, 2.5);
  };
  checkApart({}, Replace);
  checkApart({}, ReadBack);
  std::string Whole = readFile(File).value_or("");
  for (size_t Kept : {size_t(0), size_t(10), Whole.size() - 3}) {
    ASSERT_FALSE(writeFile(File, Whole.substr(0, Kept)));
    Ending End = runApart({}, Replace);
    EXPECT_EQ(End.Status, 0);
    EXPECT_TRUE(mentions(End.Errors, "warning")) << End.Errors;
    checkApart({}, ReadBack);
  }
  ASSERT_FALSE(writeSealed(File, "offload-history 2",
                           "time\t7\t9\t1\t0\t0\tmains\ta device\n"));
  checkApart({}, Replace);
}

TEST(Cache, AFolderThatCannotBeWrittenIsOneWarning) {
  Ending End = runApart(
      {{"OFFLOAD_DEVICE", "opencl"}, {"OFFLOAD_CACHE_DIR", "/dev/null/x"}},
      [] { launchRepeatedly(20); });
  EXPECT_EQ(End.Status, 0);
  EXPECT_EQ(std::count(End.Errors.begin(), End.Errors.end(), '\n'), 1)
      << End.Errors;
}

TEST(Cache, ReadersSeeWholeFilesWhileWritersAreKilled) {
  checkApart({}, [] {
    for (int Round = 0; Round < 10; ++Round) {
      std::array<pid_t, 2> Writers;
      for (pid_t &Writer : Writers)
        if (!(Writer = fork()))
          for (unsigned I = 0;; ++I) {
            remember({0xabc, std::to_string(getpid()), I % 64, "time"}, 1, 1);
            saveHistory();
          }
      while (storedHistory().size() < std::min(20U * (Round + 1), 100U))
        std::this_thread::yield();
      for (pid_t Writer : Writers) {
        kill(Writer, SIGKILL);
        waitpid(Writer, nullptr, 0);
      }
    }
    EXPECT_FALSE(storedHistory().empty());
  });
}

TEST(Cache, IsBoundedAndSparesOtherFiles) {
  std::string Other = scratchFolder() + "/cache/history/notes.txt";
  checkApart({}, [&] {
    for (uint64_t Hash = 0; Hash < 1100; ++Hash)
      remember({Hash, "device", 1, "time"}, 1, 1);
    saveHistory();
    ASSERT_FALSE(writeFile(Other, "mine"));
    EXPECT_EQ(storedHistory().size(), 1024U);
    EXPECT_EQ(clearHistory() + clearBinaries(), 1024U);
    EXPECT_EQ(readFile(Other), "mine");
  });
}

} // namespace test
