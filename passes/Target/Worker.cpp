//===- Worker.cpp - A process that runs the back ends ---------------------===//
//
// A message is a fixed number of strings, each preceded by its length.
//
//===----------------------------------------------------------------------===//

#include "Target/Worker.h"
#include "CodeGen/Kernel/Kernels.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <array>
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace offload;

//===----------------------------------------------------------------------===//
// Messages
//===----------------------------------------------------------------------===//

static bool sendAll(int Socket, StringRef Bytes) {
  while (!Bytes.empty()) {
    ssize_t Sent = sys::RetryAfterSignal(-1, send, Socket, Bytes.data(),
                                         Bytes.size(), MSG_NOSIGNAL);
    if (Sent <= 0)
      return false;
    Bytes = Bytes.drop_front(Sent);
  }
  return true;
}

static bool receiveAll(int Socket, MutableArrayRef<char> Bytes) {
  while (!Bytes.empty()) {
    ssize_t Got =
        sys::RetryAfterSignal(-1, read, Socket, Bytes.data(), Bytes.size());
    if (Got <= 0)
      return false;
    Bytes = Bytes.drop_front(Got);
  }
  return true;
}

/// A failure shows when the reply is missing.
static void sendMessage(int Socket, ArrayRef<StringRef> Fields) {
  for (StringRef Field : Fields) {
    uint64_t Size = Field.size();
    if (!sendAll(Socket, {reinterpret_cast<char *>(&Size), sizeof Size}) ||
        !sendAll(Socket, Field))
      return;
  }
}

static bool receiveMessage(int Socket, ArrayRef<std::string *> Fields) {
  for (std::string *Field : Fields) {
    uint64_t Size = 0;
    if (!receiveAll(Socket, {reinterpret_cast<char *>(&Size), sizeof Size}))
      return false;
    Field->resize(Size);
    if (!receiveAll(Socket, {Field->data(), Field->size()}))
      return false;
  }
  return true;
}

/// A boolean field is empty for false.
static StringRef flag(bool IsSet) { return IsSet ? "1" : ""; }

//===----------------------------------------------------------------------===//
// The plugin's side
//===----------------------------------------------------------------------===//

static thread_local SmallVector<std::unique_ptr<Worker>> IdleWorkers;

Expected<std::unique_ptr<Worker>> Worker::acquire() {
  if (!IdleWorkers.empty())
    return IdleWorkers.pop_back_val();
  std::unique_ptr<Worker> New(new Worker);
  if (Error E = New->spawn())
    return E;
  return New;
}

void Worker::release(std::unique_ptr<Worker> Done) {
  if (Done->IsAlive)
    IdleWorkers.push_back(std::move(Done));
}

Error Worker::spawn() {
  Dl_info Self;
  SmallString<128> Plugin;
  if (!dladdr(reinterpret_cast<void *>(&serveJobs), &Self) ||
      sys::fs::real_path(Self.dli_fname, Plugin))
    return createStringError("the plugin cannot find its own file");
  SmallString<128> Program = sys::path::parent_path(Plugin);
  sys::path::append(Program, "offload-codegen");

  std::array<int, 2> Ends = {};
  Log = memfd_create("offload-codegen", MFD_CLOEXEC);
  if (Log < 0 ||
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends.data()))
    return errorCodeToError(errnoAsErrorCode());
  Socket = Ends[0];

  posix_spawn_file_actions_t Files;
  posix_spawn_file_actions_init(&Files);
  posix_spawn_file_actions_adddup2(&Files, Ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&Files, Log, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&Files, Log, STDERR_FILENO);
  std::array<char *, 3> Arguments = {const_cast<char *>(Program.c_str()),
                                     const_cast<char *>(Plugin.c_str()),
                                     nullptr};
  int Failure = posix_spawn(&Process, Arguments[0], &Files, nullptr,
                            Arguments.data(), environ);
  posix_spawn_file_actions_destroy(&Files);
  close(Ends[1]);
  if (Failure) {
    Process = 0;
    return createStringError("cannot run " + Program + ": " +
                             sys::StrError(Failure));
  }
  IsAlive = true;
  return Error::success();
}

Worker::~Worker() {
  for (int File : {Socket, Log})
    if (File >= 0)
      close(File);
  if (Process)
    sys::RetryAfterSignal(-1, waitpid, Process, nullptr, 0);
}

void Worker::start(const DeviceImage &Wanted, StringRef Bitcode,
                   const Options &Opts) const {
  assert(IsAlive && "a dead worker was kept");
  sendMessage(Socket,
              {Wanted.Target->Name, flag(Wanted.IsUntiled), flag(Opts.StrictFp),
               Opts.Libdevice, Opts.SpirvTranslator, Bitcode});
}

Expected<std::string> Worker::finish() {
  std::string Failed, Result;
  if (receiveMessage(Socket, {&Failed, &Result})) {
    if (Failed.empty())
      return Result;
    return createStringError(Result);
  }
  IsAlive = false;
  std::array<char, 1024> Printed = {};
  ssize_t Size = pread(Log, Printed.data(), Printed.size(), 0);
  StringRef Message(Printed.data(), std::max<ssize_t>(Size, 0));
  Message = Message.trim().split('\n').first;
  Message.consume_front("LLVM ERROR: ");
  return createStringError(Message.empty() ? "the code generator crashed"
                                           : Message);
}

//===----------------------------------------------------------------------===//
// The worker's side
//===----------------------------------------------------------------------===//

static void dropTiledEntries(Module &Kernels) {
  for (Function &F : make_early_inc_range(Kernels))
    if (F.hasFnAttribute(neutral::Tiled))
      F.eraseFromParent();
  for (GlobalVariable &SharedMemory : make_early_inc_range(Kernels.globals())) {
    SharedMemory.removeDeadConstantUsers();
    if (SharedMemory.use_empty())
      SharedMemory.eraseFromParent();
  }
}

static Expected<std::string> runJob(StringRef Target, bool IsUntiled,
                                    StringRef Bitcode, const Options &Opts) {
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> Kernels =
      parseBitcodeFile({Bitcode, "offload"}, Context);
  if (!Kernels)
    return Kernels.takeError();
  if (IsUntiled)
    dropTiledEntries(**Kernels);
  return findDeviceTarget(Target)->Emit(**Kernels, Opts);
}

/// Empties the log, and limits the job's processor time, so that a back end
/// that loops for ever ends like one that crashes.
static void prepareForJob() {
  constexpr time_t MostSeconds = 120;
  if (!ftruncate(STDERR_FILENO, 0))
    lseek(STDERR_FILENO, 0, SEEK_SET);
  itimerval Limit = {{0, 0}, {MostSeconds, 0}};
  setitimer(ITIMER_PROF, &Limit, nullptr);
}

void offload::serveJobs() {
  rlimit NoCore = {0, 0};
  setrlimit(RLIMIT_CORE, &NoCore);
  std::string Target, IsUntiled, IsStrict, Bitcode;
  Options Opts;
  while (receiveMessage(STDIN_FILENO,
                        {&Target, &IsUntiled, &IsStrict, &Opts.Libdevice,
                         &Opts.SpirvTranslator, &Bitcode})) {
    // The worker has one thread, so it may fork. If the child dies, so does the
    // worker, which is how the plugin hears of it.
    bool Forks = findDeviceTarget(Target)->KeepsState;
    if (pid_t Child = Forks ? fork() : 0) {
      int Status = 0;
      if (Child < 0 ||
          sys::RetryAfterSignal(-1, waitpid, Child, &Status, 0) < 0 || Status)
        return;
      continue;
    }
    prepareForJob();
    Opts.StrictFp = !IsStrict.empty();
    std::string Result;
    Error E =
        runJob(Target, !IsUntiled.empty(), Bitcode, Opts).moveInto(Result);
    bool Failed = bool(E);
    if (Failed)
      Result = toString(std::move(E));
    sendMessage(STDIN_FILENO, {flag(Failed), Result});
    if (Forks)
      _exit(0);
  }
}
