//===- FaultTest.cpp - Drivers that fail, and programs that err -----------===//

#include "FakeDrivers.h"
#include "Loops.h"
#include "Sandbox.h"

#include "api/Process.h"
#include "device/Devices.h"
#include "support/HostMemory.h"

#include <sys/mman.h>

namespace test {

using namespace offload::abi;
using namespace offload::rt;

/// Uses every kind of driver call, with and without data that only the device
/// has. Checks its results against a run that never meets a device.
static void mixedProgram() {
  constexpr Word N = 700;
  Numbers U = ramp(N), V = ramp(N, 3), Bins = ramp(5), Index = ramp(N, 0);
  Numbers WantU = U, WantV = V, WantBins = Bins;
  relaxSerially(WantU.data(), WantV.data(), N, 2);
  scatterSerially(WantU.data(), Index.data(), N);
  WantV = WantU;
  for (uint64_t Value : WantV)
    WantBins[Value % 5] *= 3;
  uint64_t Hash = 0;
  {
    GpuRegion In;
    relax(In, U.data(), V.data(), N, 2);
    scatter(In, U.data(), Index.data(), N);
    __offload_copy(&In.Frame, V.data(), U.data(), 8 * N, nullptr);
    histogram(In, Bins.data(), 5, V.data(), N);
    digest(In, V.data(), N, Hash);
  }
  EXPECT_TRUE(U == WantU && V == WantV && Bins == WantBins);
  EXPECT_EQ(Hash, digestSerially(WantV.data(), N, 0));
}

struct Faults : OnDevice {};
INSTANTIATE_TEST_SUITE_P(, Faults,
                         testing::Values("cuda", "opencl", "cuda:0,cuda:1"),
                         [](const auto &Info) {
                           return std::to_string(Info.index);
                         });

TEST_P(Faults, EachDriverCallFailsInTurn) {
  struct Shared {
    long Calls;
    bool WasLost;
  };
  auto *Note = static_cast<Shared *>(mmap(nullptr, sizeof(Shared),
                                          PROT_READ | PROT_WRITE,
                                          MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  // With no cache, every run makes the same calls.
  Environment Variables = {{"OFFLOAD_DEVICE", GetParam()},
                           {"OFFLOAD_CACHE_DIR", ""},
                           {"XDG_CACHE_HOME", ""},
                           {"HOME", ""}};
  checkApart(Variables, [&] {
    mixedProgram();
    EXPECT_GE(threadMeter().Launches, 8U);
    Note->Calls = fake::callCount();
  });

  int Finished = 0, Stopped = 0;
  for (long Call = 1; Call <= Note->Calls; Call += isSanitized() ? 11 : 1)
    for (bool ForGood : {false, true}) {
      Note->WasLost = false;
      Ending End = runApart(Variables, [&] {
        fake::failCall(Call, ForGood);
        auto Watch = [](const UserError *, void *Note) {
          for (const Device *D : openDevices())
            static_cast<Shared *>(Note)->WasLost |= D->isLost();
        };
        setErrorHandler(Watch, Note);
        mixedProgram();
        bool IsHealthy = !ForGood;
        for (Device *D : openDevices()) {
          EXPECT_EQ(D->bytesInUse(), 0U);
          IsHealthy &= !D->isLost();
          D->emptyPool();
        }
        EXPECT_EQ(fake::contextDepth(), 0);
        EXPECT_TRUE(!IsHealthy || !fake::liveBuffers());
      });
      bool HasStopped = End.Status == 1 && Note->WasLost &&
                        mentions(End.Errors, "held the only copy");
      ASSERT_TRUE(End.Status == 0 || HasStopped)
          << "call " << Call << (ForGood ? " for good" : " once") << ": "
          << End.Status << " " << End.Errors;
      ++(HasStopped ? Stopped : Finished);
    }
  EXPECT_GT(Finished, Stopped);
  EXPECT_GT(Stopped, 0);
  munmap(Note, sizeof(Shared));
}

/// Collects what the runtime tells the program.
struct Inbox {
  Inbox() {
    auto Keep = [](const UserError *E, void *Self) {
      static_cast<Inbox *>(Self)->Letters.push_back(
          E->File + (":" + std::to_string(E->Line)) + " " +
          tagOf(Reason(E->Code)) + " " + E->Message);
    };
    __offload_set_error_handler(reinterpret_cast<void *>(+Keep), this, nullptr);
  }
  ~Inbox() { __offload_set_error_handler(nullptr, nullptr, nullptr); }
  std::vector<std::string> Letters;
};

TEST_P(Faults, ABuildLogReachesTheHandlerOnce) {
  check([] {
    Inbox Mail;
    fake::failBuilds("line 3: no such register");
    Numbers A = ramp(10), B(10);
    for (int Round = 0; Round < 3; ++Round) {
      GpuRegion In;
      EXPECT_EQ(triple(In, B.data(), A.data(), 10), RunSerial);
    }
    ASSERT_EQ(Mail.Letters.size(), 1U);
    const std::string &Letter = Mail.Letters[0];
    EXPECT_TRUE(mentions(Letter, "loops.c:10 build-failed c")) << Letter;
    EXPECT_TRUE(mentions(Letter, "\nline 3: no such register")) << Letter;
  });
}

TEST(Fallback, ANamedDeviceThatIsMissingGetsOneLine) {
  for (const Environment &Variables :
       {Environment{{"OFFLOAD_DEVICE", "cuda:99"}},
        {{"OFFLOAD_DEVICE", "opencl"},
         {"OFFLOAD_OPENCL_LIBRARY", "/no/such.so"}}}) {
    Ending End = runApart(Variables, mixedProgram);
    EXPECT_EQ(End.Status, 0);
    EXPECT_TRUE(
        mentions(End.Errors, "cannot use " + Variables.at("OFFLOAD_DEVICE")));
    EXPECT_EQ(std::count(End.Errors.begin(), End.Errors.end(), '\n'), 1);
  }
}

TEST(Fallback, RequireEndsTheProgramWithTheReason) {
  Ending End = runApart(
      {{"OFFLOAD_DEVICE", "cuda:99"}, {"OFFLOAD_REQUIRE", "1"}}, mixedProgram);
  EXPECT_EQ(End.Status, 1);
  EXPECT_TRUE(mentions(End.Errors, "[no-device]")) << End.Errors;
  // A choice is not a fallback.
  for (const char *Device : {"auto", "off"})
    checkApart({{"OFFLOAD_DEVICE", Device},
                {"OFFLOAD_REQUIRE", "1"},
                {"OFFLOAD_REPORT", scratchFolder() + "/report"}},
               mixedProgram);
}

TEST(Mapping, MisuseIsReportedAndLosesNothing) {
  checkApart({{"OFFLOAD_DEVICE", "cuda"}}, [] {
    Inbox Mail;
    Site Here = {"app.c", 7, nullptr, nullptr};
    Numbers A = ramp(100), B(100);
    auto Refused = [&](const char *Words) {
      ASSERT_EQ(Mail.Letters.size(), 1U) << Words;
      EXPECT_TRUE(mentions(Mail.Letters[0], "app.c:7 bad-mapping"));
      EXPECT_TRUE(mentions(Mail.Letters[0], Words)) << Mail.Letters[0];
      Mail.Letters.clear();
    };
    auto Compute = [&] {
      ++A[60];
      GpuRegion In;
      EXPECT_EQ(triple(In, B.data(), A.data(), 100), RunDone);
    };
    __offload_map(B.data(), 640, 1, &Here);
    Compute();
    EXPECT_EQ(B[60], 0U);
    __offload_map(B.data(), 640, 3, &Here);
    Refused("already mapped");
    __offload_map(&B[50], 400, 1, &Here);
    Refused("overlap the mapped");
    __offload_map(A.data(), 8, 17, &Here);
    Refused("OFFLOAD_TOFROM");
    __offload_update_host(A.data(), 8, &Here);
    Refused("not all mapped");
    Compute();
    __offload_unmap(&B[50], &Here);
    Refused("no mapped range starts");
    EXPECT_EQ(B[60], 3 * A[60] + 1);
    Compute();
    __offload_unmap(B.data(), &Here);
    EXPECT_EQ(B[60], 3 * A[60] + 1);
    EXPECT_TRUE(Mail.Letters.empty());
  });
}

/// The process's only message is the summary, which ends with \p Verdict.
static void verifyApart(const char *Device, const char *Verdict,
                        const std::function<void()> &Body) {
  Ending End =
      runApart({{"OFFLOAD_DEVICE", Device}, {"OFFLOAD_VERIFY", "1"}}, Body);
  EXPECT_EQ(End.Status, 0);
  EXPECT_EQ(End.Errors.rfind("offload: "), 0U) << End.Errors;
  EXPECT_NE(End.Errors.find(Verdict), std::string::npos) << End.Errors;
}

TEST(Verify, OnlySumsUpWhenResultsAgree) {
  for (const char *Device : {"cuda", "cpu", "opencl:0,opencl:1", "auto"})
    verifyApart(Device, "and none differed", [] {
      mixedProgram();
      EXPECT_GE(threadMeter().Launches, 8U);
    });
}

TEST(Verify, NamesTheFirstElementThatDiffers) {
  verifyApart("cuda", "and 1 differed", [] {
    Inbox Mail;
    Numbers A = ramp(100), B(100);
    GpuRegion In;
    EXPECT_EQ(triple(In, B.data(), A.data(), 100, 0, /*FaultAt=*/40),
              RunVerify);
    EXPECT_EQ(B[40], 124U);
    ASSERT_EQ(Mail.Letters.size(), 1U);
    EXPECT_EQ(Mail.Letters[0],
              "loops.c:10 mismatch in the region at loops.c:1 (run), "
              "to[40] is 0 on cuda:0 but 124 in serial code");
  });
}

} // namespace test
