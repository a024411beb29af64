//===- SupportTest.cpp - Ranges, strided ranges, text and settings --------------===//

#include "Sandbox.h"

#include "launch/Extent.h"
#include "support/ByteMask.h"
#include "support/Cpus.h"
#include "support/Files.h"
#include "support/HostMemory.h"
#include "support/Settings.h"
#include "support/Text.h"
#include "support/ThreadPool.h"

#include <bitset>
#include <filesystem>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <random>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <thread>

namespace test {

using namespace offload::rt;
using ByteSet = std::bitset<1024>;

static ByteSet bitsOf(const RangeSet &Set) {
  ByteSet Bits;
  for (Range R : Set) {
    EXPECT_FALSE(R.empty() || (R.Begin && Bits[R.Begin - 1]));
    for (Address A = R.Begin; A < R.End; ++A)
      Bits.set(A);
  }
  return Bits;
}

static ByteSet bitsOf(const StridedRange &Runs, Range Within = Range::all()) {
  RangeSet Set;
  Runs.forEach(Within, [&](Range R) { Set.add(R); });
  return bitsOf(Set);
}

TEST(RangeSet, AgreesWithABitmap) {
  std::mt19937 Random(1);
  RangeSet Set;
  ByteSet Model;
  for (int Step = 0; Step < 3000; ++Step) {
    std::vector<Range> Ranges(Random() % 4);
    for (Range &R : Ranges)
      R = Range::sized(Random() % 200, Random() % 24);
    RangeSet Other(Ranges);
    ByteSet Bits = bitsOf(Other);
    ASSERT_EQ(bitsOf(Set & Other), Model & Bits);
    ASSERT_EQ(bitsOf(Set - Other), Model & ~Bits);
    ASSERT_EQ(Set.overlaps(Other), (Model & Bits).any());
    ASSERT_EQ(Set.contains(Other), (Bits & ~Model).none());
    Range Gap = Set.gapAround(Other.hull()) & Range{0, 1000};
    if (!Other.empty()) {
      ASSERT_TRUE(Gap.contains(Other.hull()));
      ASSERT_EQ(bitsOf(Gap) & Model, bitsOf(Other.hull()) & Model);
    }
    bool Adds = Random() % 2;
    Adds ? Set.add(Other) : Set.remove(Other);
    Model = Adds ? Model | Bits : Model & ~Bits;
    ASSERT_EQ(bitsOf(Set), Model);
  }
}

TEST(StridedRange, AgreesWithItsSpan) {
  std::mt19937 Random(2);
  auto Pick = [&](int Least, int Most) {
    return Least + int(Random() % (Most - Least + 1));
  };
  int Apart = 0, Joined = 0, Contained = 0;
  for (int Step = 0; Step < 20000; ++Step) {
    offload::abi::Span Span = {
        0, Pick(1, 4), {Pick(-9, 9), Pick(-60, 60)}, {Pick(1, 5), Pick(1, 4)}};
    auto Make = [&] {
      Span.Offset = Pick(0, 12);
      ByteSet Bits;
      for (int J = 0; J < Span.Count[1]; ++J)
        for (int I = 0; I < Span.Count[0]; ++I)
          for (int B = 0; B < Span.Width; ++B)
            Bits.set(400 + Span.Offset + J * Span.Stride[1] +
                     I * Span.Stride[0] + B);
      PlacedSpan Placed = place(Span, 400);
      EXPECT_EQ(Placed.Faithful ? Bits : Bits | bitsOf(Placed.Runs),
                bitsOf(Placed.Runs));
      return Placed.Runs;
    };
    StridedRange A = Make();
    if (Random() % 2)
      Span.Count[0] = Pick(1, 5), Span.Width = Pick(1, 4);
    if (Random() % 4 == 0)
      Span.Stride[0] = Pick(1, 12);
    StridedRange B = Make();
    Range Window = Range::sized(Pick(300, 500), Pick(0, 30));
    ASSERT_EQ(bitsOf(A, Window), bitsOf(A) & bitsOf(Window));
    if (!A.mayOverlap(B)) {
      Apart += A.hull().overlaps(B.hull());
      ASSERT_TRUE((bitsOf(A) & bitsOf(B)).none());
    }
    if (A.contains(B)) {
      Contained += !A.isSolid();
      ASSERT_TRUE((bitsOf(B) & ~bitsOf(A)).none());
    }
    if (std::optional<StridedRange> Both = A.joined(B)) {
      Joined += !A.isSolid();
      ASSERT_EQ(bitsOf(*Both), bitsOf(A) | bitsOf(B));
    }
  }
  EXPECT_GT(std::min({Apart, Joined, Contained}), 100);
}

TEST(StridedRange, SurvivesSpansBeyondTheAddressSpace) {
  PlacedSpan Huge =
      place({0, 8, {INT64_MIN, INT64_MAX}, {INT64_MAX, INT64_MAX}}, 64);
  EXPECT_FALSE(Huge.Faithful);
  EXPECT_EQ(Huge.Runs.hull(), (Range{0, AddressLimit}));
}

TEST(ByteMask, StoresOnlyWhereItIsSet) {
  std::mt19937 Random(3);
  for (int Step = 0; Step < 500; ++Step) {
    std::string Memory(700, '.'), Values(700, 'x'), Expected = Memory;
    Address Base = addressOf(Memory.data());
    ByteMask Mask({Base, Base + 700});
    Range Within{Base + Random() % 100, Base + 700 - Random() % 100};
    for (int Change = 0; Change < 8; ++Change) {
      Range R = Range::sized(Base + Random() % 500, Random() % 200);
      bool Value = Random() % 3;
      Mask.assign(R, Value);
      if (R = R & Within; !R.empty())
        Expected.replace(R.Begin - Base, R.size(), R.size(), Value ? 'x' : '.');
    }
    Mask.store(Within, Values.data());
    ASSERT_EQ(Memory, Expected);
    RangeSet Cover = Mask.coarsely(Within);
    Mask.forEach(Within, [&](Range R) {
      EXPECT_TRUE(Cover.contains(R));
      std::for_each(pointerTo(R.Begin), pointerTo(R.End),
                    [](char &C) { C ^= 'x' ^ '.'; });
    });
    ASSERT_EQ(Memory, std::string(700, '.'));
  }
}

static void readAroundUnreadablePages() {
  size_t Page = getpagesize();
  char *Map =
      static_cast<char *>(mmap(nullptr, 5 * Page, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::fill_n(Map, 5 * Page, 'x');
  for (size_t I : {0, 2, 4})
    mprotect(Map + I * Page, Page, PROT_NONE);
  auto Pages = [&](size_t First, size_t Last) {
    return Range{addressOf(Map + First * Page), addressOf(Map + Last * Page)};
  };
  EXPECT_EQ(readableHull(Pages(0, 5)), Pages(1, 4));
  EXPECT_EQ(readablePrefix(Pages(1, 5)), Pages(1, 2));
  EXPECT_TRUE(readableHull({0, 100}).empty());
  std::string Copy(3 * Page, '?'), Text(Page, 'x');
  readCarefully(Copy.data(), Pages(1, 4));
  EXPECT_EQ(Copy, Text + std::string(Page, 0) + Text);
  munmap(Map, 5 * Page);
}

TEST(HostMemory, ReadsAroundUnreadablePages) { readAroundUnreadablePages(); }

TEST(HostMemory, DoesSoWhereReadingBySystemCallIsForbidden) {
  checkApart({}, [] {
    sock_filter Rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    sock_fprog Filter = {4, Rules};
    ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Filter), 0);
    readAroundUnreadablePages();
  });
}

TEST(HostMemory, SeesAPageThatIsProtectedLater) {
  constexpr size_t Page = 4096;
  alignas(Page) static char Data[1000 * Page];
  alignas(Page) char Stack[5 * Page];
  for (Range R : {Range::sized(addressOf(Data), sizeof Data),
                  Range::sized(addressOf(Stack), sizeof Stack)}) {
    Address Hole = R.Begin + 2 * Page;
    EXPECT_TRUE(isReadable(R));
    mprotect(pointerTo(Hole), Page, PROT_NONE);
    EXPECT_FALSE(isReadable(R));
    PageProber Prober;
    for (Address A = R.End - Page; A >= R.Begin; A -= Page)
      EXPECT_EQ(Prober.isReadable(A), A != Hole);
    mprotect(pointerTo(Hole), Page, PROT_READ | PROT_WRITE);
  }
}

TEST(HostMemory, AMappingIsUnreadablePastItsFile) {
  FILE *File = std::tmpfile();
  ASSERT_EQ(ftruncate(fileno(File), 2 * MiB), 0);
  void *Map = mmap(nullptr, 4 * MiB, PROT_READ, MAP_SHARED, fileno(File), 0);
  EXPECT_TRUE(isReadable(Range::sized(addressOf(Map), 2 * MiB)));
  EXPECT_FALSE(isReadable(Range::sized(addressOf(Map), 3 * MiB)));
  munmap(Map, 4 * MiB);
  std::fclose(File);
}

TEST(Cpus, TheTightestQuotaOfAnyAncestorCounts) {
  std::string Root = scratchFolder();
  auto Put = [&](const std::string &Path, const char *Text) {
    std::filesystem::create_directories(
        std::filesystem::path(Root + Path).parent_path());
    ASSERT_FALSE(writeFile(Root + Path, Text));
  };
  EXPECT_FALSE(cpuQuota(Root));
  Put("/proc/self/cgroup", "0::/jobs/a:b\n");
  Put("/sys/fs/cgroup/jobs/a:b/cpu.max", "max 100000\n");
  EXPECT_FALSE(cpuQuota(Root));
  Put("/sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  EXPECT_EQ(cpuQuota(Root), 3U);

  Put("/proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/not/mounted\n");
  Put("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  Put("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_FALSE(cpuQuota(Root));
  Put("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(cpuQuota(Root), 1U);
}

TEST(Text, QuotesAnyName) {
  EXPECT_EQ(quoteJson("a \"b\"\\\n"), R"("a \"b\"\\\u000a")");
  EXPECT_EQ(quoteJson("größe 数.c"), "\"größe 数.c\"");
  EXPECT_EQ(quoteJson("\xe9t\xed\xa0\x80\xc3"),
            R"("\ufffdt\ufffd\ufffd\ufffd\ufffd")");
}

static Settings settingsFrom(const Environment &Variables) {
  return Settings::read([&](const char *Name) {
    return Variables.count(Name) ? Variables.at(Name).c_str() : nullptr;
  });
}

TEST(Settings, ReadsGoodValues) {
  Settings S = settingsFrom({{"OFFLOAD_DEVICE", "cuda:1, opencl\r"},
                             {"OFFLOAD_MEMORY_LIMIT", "64M"},
                             {"OFFLOAD_REMOTE", "a:1000,b:2000/3"},
                             {"OFFLOAD_REPORT", ""},
                             {"SLURM_LOCALID", "0"},
                             {"OMPI_COMM_WORLD_LOCAL_RANK", "5"},
                             {"HOME", "/home/me"}});
  EXPECT_TRUE(S.Complaints.empty());
  ASSERT_EQ(S.Devices.size(), 2U);
  EXPECT_EQ(S.Devices[0].Index, 1U);
  EXPECT_FALSE(S.Devices[1].Index);
  EXPECT_EQ(S.MemoryLimit, 64U << 20);
  EXPECT_EQ(S.Servers, (std::vector<std::string>{"a:1000/0", "b:2000/3"}));
  EXPECT_FALSE(S.isObserved());
  EXPECT_EQ(S.LocalRank, 5U);
  EXPECT_EQ(S.CacheDir, "/home/me/.cache/offload");
}

TEST(Settings, TakesNoYesOrNoForAPath) {
  for (const char *Yes : {"1", "true", "ON", "Yes"})
    EXPECT_EQ(settingsFrom({{"OFFLOAD_REPORT", Yes}}).Report, "1");
  for (const char *No : {"0", "false", "off", "NO"}) {
    Settings S = settingsFrom({{"OFFLOAD_REPORT", No}, {"OFFLOAD_TRACE", No}});
    EXPECT_FALSE(S.isObserved());
    EXPECT_TRUE(S.Complaints.empty());
  }
  EXPECT_TRUE(mentions(settingsFrom({{"OFFLOAD_TRACE", "./1"}}).Trace, "/1"));
}

TEST(Settings, ComplainsOnceOfEachBadValue) {
  for (auto [Name, Value] : {std::pair{"DEVICE", "gpu"},
                             {"DEVICE", "cuda:"},
                             {"DEVICE", "cuda:-1"},
                             {"DEVICE", "cpu,cuda"},
                             {"DEVICE", "cuda,"},
                             {"REQUIRE", "yes"},
                             {"MEMORY_LIMIT", "M"},
                             {"MEMORY_LIMIT", "0"},
                             {"MEMORY_LIMIT", "1.5G"},
                             {"VERIFY_TOLERANCE", "nan"},
                             {"GROUP_SIZE", "48"},
                             {"GROUP_SIZE", "0"},
                             {"REMOTE", "host"},
                             {"REMOTE", "host:99999"},
                             {"TRACE", "1"},
                             {"TRACE", "true"},
                             {"WATCHDOG", "-1"},
                             {"REMOTE_TIMEOUT", "0"}}) {
    Settings S = settingsFrom({{std::string("OFFLOAD_") + Name, Value}});
    ASSERT_EQ(S.Complaints.size(), 1U) << Name << "=" << Value;
    EXPECT_TRUE(mentions(S.Complaints[0], "must be"));
    EXPECT_EQ(S.Choice, Settings::Policy::Automatic);
  }
}

TEST(ThreadPool, RunsEachPartOnceForManyCallers) {
  checkApart({}, [] {
    EXPECT_EQ(hostThreads(), 3U);
    auto Caller = [] {
      for (uint32_t Parts = 0; Parts < 300; ++Parts) {
        std::vector<int> Runs(Parts);
        parallelFor(Parts, 1 + Parts % 4, [&](uint32_t I) { ++Runs[I]; });
        ASSERT_EQ(Runs, std::vector<int>(Parts, 1));
      }
    };
    std::thread Other(Caller);
    Caller();
    Other.join();
  });
}

TEST(ThreadPool, WakesAllItsThreads) {
  checkApart({}, [] {
    for (int Round = 0; Round < 3; ++Round) {
      std::atomic<int> Arrived = 0;
      parallelFor(3, 3, [&](uint32_t) {
        for (++Arrived; Arrived < 3;)
          std::this_thread::yield();
      });
      EXPECT_EQ(Arrived, 3);
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  });
}

} // namespace test
