//===- Isolated.cpp - Work that may crash, in a process of its own --------===//

#include "Target/Isolated.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"
#include <csignal>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace offload;

/// The child writes any messages, and then on success this and its result.
static constexpr StringLiteral Success = "\n\x01offload-result\x01";

[[noreturn]] static void die(void *, const char *Reason, bool) {
  errs() << Reason;
  _exit(1);
}

[[noreturn]] static void runChild(function_ref<Expected<std::string>()> Work,
                                  int Pipe) {
  constexpr rlim_t MostSeconds = 120;
  // The compiler's own handlers would delete its output file.
  for (int Signal :
       {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP, SIGXCPU, SIGPIPE})
    std::signal(Signal, SIG_DFL);
  remove_fatal_error_handler();
  install_fatal_error_handler(die);
  rlimit NoCore{0, 0}, Patience{MostSeconds, MostSeconds};
  setrlimit(RLIMIT_CORE, &NoCore);
  setrlimit(RLIMIT_CPU, &Patience);
  dup2(Pipe, STDERR_FILENO);

  Expected<std::string> Result = Work();
  if (Result)
    errs() << Success << *Result;
  else
    errs() << toString(Result.takeError());
  _exit(0);
}

Isolated::Isolated(function_ref<Expected<std::string>()> Work) {
  int Ends[2];
  if (pipe2(Ends, O_CLOEXEC)) {
    StartFailure = errnoAsErrorCode();
    return;
  }
  Child = fork();
  if (Child == 0)
    runChild(Work, Ends[1]);
  if (Child < 0) {
    StartFailure = errnoAsErrorCode();
    close(Ends[0]);
  }
  close(Ends[1]);
  Result = Ends[0];
}

Expected<std::string> Isolated::finish() {
  if (StartFailure)
    return errorCodeToError(StartFailure);
  SmallString<0> Output;
  Error Unread = sys::fs::readNativeFileToEOF(Result, Output);
  close(Result);
  int Status = 0;
  sys::RetryAfterSignal(-1, waitpid, Child, &Status, 0);
  if (Unread)
    return Unread;
  if (size_t Start = Output.find(Success); Start != StringRef::npos && !Status)
    return Output.substr(Start + Success.size()).str();
  StringRef Message = Output.str().trim().split('\n').first;
  return createStringError(Message.empty() ? "the code generator crashed"
                                           : Message);
}
