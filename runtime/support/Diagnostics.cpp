//===- Diagnostics.cpp - Telling the user what went wrong -----------------===//

#include "support/Diagnostics.h"

#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

namespace offload::rt {

namespace {
struct Listener {
  ErrorHandler Handler;
  void *User;
  /// Keeps replaced listeners alive for threads that are still calling them.
  const Listener *Previous;
};
} // namespace

static std::atomic<const Listener *> Current;
static std::atomic<void (*)()> FatalHook;

void setErrorHandler(ErrorHandler Handler, void *User) {
  auto *Next = new Listener{Handler, User, Current};
  while (!Current.compare_exchange_weak(Next->Previous, Next))
    ;
}

bool hasErrorHandler() {
  const Listener *To = Current;
  return To && To->Handler;
}

static void print(const Error &What, const Place *Where) {
  if (Where)
    std::fprintf(stderr, "offload: %s:%" PRIu64 ": %s\n", Where->File.c_str(),
                 Where->Line, What.message().c_str());
  else
    std::fprintf(stderr, "offload: %s\n", What.message().c_str());
}

static bool callHandler(const Error &What, const Place *Where) {
  const Listener *To = Current;
  if (!To || !To->Handler)
    return false;
  UserError Seen{Where ? Where->File.c_str() : "", Where ? int(Where->Line) : 0,
                 int(What.reason()), What.message().c_str()};
  To->Handler(&Seen, To->User);
  return true;
}

void diagnose(const Error &What, const Place *Where) {
  const std::string &Text = What.message();
  if (!callHandler(What, Where))
    print({What.reason(), Text.substr(0, Text.find('\n'))}, Where);
}

void die(const Error &What, const Place *Where) {
  // The handler may call exit, and the exit path may find the same fault.
  static thread_local bool Dying;
  if (!std::exchange(Dying, true)) {
    print(What, Where);
    callHandler(What, Where);
    if (auto *Function = FatalHook.load())
      Function();
  }
  std::fflush(stdout);
  _exit(EXIT_FAILURE);
}

void setFatalHook(void (*Function)()) { FatalHook = Function; }

} // namespace offload::rt
