//===- Sandbox.cpp - Running a test's body in a process of its own --------===//

#include "Sandbox.h"

#include "support/Files.h"

#include <filesystem>
#include <sys/wait.h>
#include <unistd.h>

namespace test {

static std::string Scratch;

std::string scratchFolder() {
  if (Scratch.empty()) {
    Scratch = testing::TempDir() + "offload-XXXXXX";
    EXPECT_TRUE(mkdtemp(Scratch.data()));
  }
  return Scratch;
}

Ending runApart(const Environment &Variables,
                const std::function<void()> &Body) {
  std::string Log = scratchFolder() + "/stderr";
  Environment All = Variables;
  All.insert({{"OFFLOAD_CUDA_LIBRARY", SIMULATOR},
              {"GPUSIM_DEVICES", "2"},
              {"GPUSIM_PTXAS", "none"},
              {"OFFLOAD_OPENCL_LIBRARY", FAKE_DRIVERS},
              {"OFFLOAD_CACHE_DIR", scratchFolder() + "/cache"},
              {"OMP_NUM_THREADS", "3"}});
  std::fflush(nullptr);
  pid_t Child = fork();
  if (!Child) {
    alarm(120);
    for (const auto &[Name, Value] : All)
      setenv(Name.c_str(), Value.c_str(), 1);
    EXPECT_TRUE(std::freopen(Log.c_str(), "w", stderr));
    std::setvbuf(stderr, nullptr, _IONBF, 0);
    auto *Result =
        testing::UnitTest::GetInstance()->current_test_info()->result();
    int Before = Result->total_part_count();
    Body();
    std::exit(Result->total_part_count() > Before ? 3 : 0);
  }
  int Status = 0;
  waitpid(Child, &Status, 0);
  return {WIFEXITED(Status) ? WEXITSTATUS(Status) : -WTERMSIG(Status),
          offload::rt::readFile(Log).value_or("")};
}

void checkApart(const Environment &Variables,
                const std::function<void()> &Body) {
  Ending End = runApart(Variables, Body);
  EXPECT_EQ(End.Status, 0);
  EXPECT_EQ(End.Errors, "");
}

struct Sweeper : testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo &) override {
    if (!Scratch.empty())
      std::filesystem::remove_all(std::exchange(Scratch, ""));
  }
};

} // namespace test

/// The default would have each of hundreds of children sleep for a second.
extern "C" [[gnu::visibility("default")]] const char *__tsan_default_options() {
  return "atexit_sleep_ms=0:die_after_fork=0";
}

int main(int Count, char **Words) {
  testing::InitGoogleTest(&Count, Words);
  testing::UnitTest::GetInstance()->listeners().Append(new test::Sweeper);
  return RUN_ALL_TESTS();
}
