//===- Sandbox.h - Running a test's body in a process of its own ----------===//
//
// The runtime reads its settings once and may end the process, so the tests'
// own process never starts it.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TEST_RUNTIME_UNIT_SANDBOX_H
#define OFFLOAD_TEST_RUNTIME_UNIT_SANDBOX_H

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <string>

namespace test {

using Environment = std::map<std::string, std::string>;

struct Ending {
  int Status; ///< Negative for a signal.
  std::string Errors;
};

/// A folder that lasts as long as the current test.
std::string scratchFolder();

/// Both drivers are those of FakeDrivers.h, unless \p Variables says otherwise.
Ending runApart(const Environment &Variables,
                const std::function<void()> &Body);

/// The same, expecting that every check passes and that nothing is printed.
void checkApart(const Environment &Variables,
                const std::function<void()> &Body);

/// For tests whose parameter is a value of OFFLOAD_DEVICE.
struct OnDevice : testing::TestWithParam<const char *> {
  static void check(const std::function<void()> &Body, Environment More = {}) {
    More["OFFLOAD_DEVICE"] = GetParam();
    checkApart(More, Body);
  }
  static bool isInPlace() { return GetParam() == std::string("cpu"); }
};

inline bool mentions(const std::string &Text, const std::string &Part) {
  return Text.find(Part) != std::string::npos;
}

} // namespace test

#endif // OFFLOAD_TEST_RUNTIME_UNIT_SANDBOX_H
