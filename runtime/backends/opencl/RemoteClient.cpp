//===- RemoteClient.cpp - Mending PoCL's remote client --------------------===//

#include "backends/opencl/RemoteClient.h"

#include "support/RangeSet.h"

#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <map>
#include <mutex>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

namespace offload::rt::cl {

namespace {

/// The stretches in which one of PoCL's threads may still touch a request. A
/// writer's lasts from a write to its next lock, and has the socket's number. A
/// reader's lasts from the end of a read to its next read or poll.
class Stretches {
public:
  static constexpr int Reading = -1;

  static Stretches &get() {
    static Stretches &Instance = *new Stretches;
    return Instance;
  }

  void begin(int Kind) {
    if (Own)
      return;
    std::scoped_lock Lock(Mutex);
    Open[Own = ++Latest] = OwnKind = Kind;
  }

  void end() {
    if (!Own)
      return;
    std::scoped_lock Lock(Mutex);
    Open.erase(std::exchange(Own, 0));
    Ended.notify_all();
  }

  void endWriting() {
    if (OwnKind != Reading)
      end();
  }

  /// Waits for the other threads' stretches of that kind that have begun.
  void await(int Kind) {
    std::unique_lock Lock(Mutex);
    Ended.wait(Lock, [&, Last = Latest] {
      return std::none_of(Open.begin(), Open.upper_bound(Last), [&](auto Each) {
        return Each.second == Kind && Each.first != Own;
      });
    });
  }

private:
  std::mutex Mutex;
  std::condition_variable Ended;
  std::map<uint64_t, int> Open;
  uint64_t Latest = 0;
  static inline thread_local uint64_t Own;
  static inline thread_local int OwnKind;
};

} // namespace

static bool isOnOwnStack(const void *Object) {
  static thread_local const std::pair<Address, size_t> Stack = [] {
    void *Lowest = nullptr;
    size_t Bytes = 0;
    if (pthread_attr_t Self; !pthread_getattr_np(pthread_self(), &Self)) {
      pthread_attr_getstack(&Self, &Lowest, &Bytes);
      pthread_attr_destroy(&Self);
    }
    return std::pair(addressOf(Lowest), Bytes);
  }();
  return addressOf(Object) - Stack.first < Stack.second;
}

/// The first exchange on a socket is made by the caller itself, which is no
/// reader: only those poll.
static thread_local bool IsReader;

static ssize_t guardedWrite(int Socket, const void *From, size_t Bytes) {
  Stretches::get().begin(Socket);
  return write(Socket, From, Bytes);
}

static ssize_t guardedWritev(int Socket, const iovec *Pieces, int Count) {
  Stretches::get().begin(Socket);
  return writev(Socket, Pieces, Count);
}

static int guardedLock(pthread_mutex_t *Mutex) {
  Stretches::get().endWriting();
  return pthread_mutex_lock(Mutex);
}

static int guardedPoll(pollfd *Sockets, nfds_t Count, int Timeout) {
  IsReader = true;
  Stretches::get().end();
  return poll(Sockets, Count, Timeout);
}

static ssize_t guardedRead(int Socket, void *To, size_t Bytes) {
  Stretches &All = Stretches::get();
  All.end();
  ssize_t Got = read(Socket, To, Bytes);
  if (Got > 0 && IsReader) {
    All.await(Socket);
    All.begin(Stretches::Reading);
  }
  return Got;
}

static int guardedUnlock(pthread_mutex_t *Mutex) {
  int Failed = pthread_mutex_unlock(Mutex);
  if (isOnOwnStack(Mutex))
    Stretches::get().await(Stretches::Reading);
  return Failed;
}

static thread_local bool MayConnect;

static int guardedConnect(int Socket, const sockaddr *To, socklen_t Bytes) {
  // A failure would only be tried again, without a pause.
  while (!MayConnect)
    pause();
  return connect(Socket, To, Bytes);
}

static void *wrapperFor(std::string_view Name) {
  const std::pair<std::string_view, void *> Wrappers[] = {
      {"write", reinterpret_cast<void *>(guardedWrite)},
      {"writev", reinterpret_cast<void *>(guardedWritev)},
      {"read", reinterpret_cast<void *>(guardedRead)},
      {"connect", reinterpret_cast<void *>(guardedConnect)},
      {"poll", reinterpret_cast<void *>(guardedPoll)},
      {"pthread_mutex_lock", reinterpret_cast<void *>(guardedLock)},
      {"pthread_mutex_unlock", reinterpret_cast<void *>(guardedUnlock)}};
  for (auto [Wrapped, Wrapper] : Wrappers)
    if (Name == Wrapped)
      return Wrapper;
  return nullptr;
}

/// Changes the entries of the library's global offset table.
static void wrapImports(const link_map &Library, Address Frozen,
                        size_t FrozenBytes) {
  std::map<ElfW(Sxword), Address> Tags;
  for (const ElfW(Dyn) *Entry = Library.l_ld; Entry->d_tag != DT_NULL; ++Entry)
    Tags[Entry->d_tag] = Entry->d_un.d_ptr;
  const auto *Symbols =
      reinterpret_cast<const ElfW(Sym) *>(pointerTo(Tags[DT_SYMTAB]));
  if (mprotect(pointerTo(Frozen), FrozenBytes, PROT_READ | PROT_WRITE))
    return;
  for (auto [Table, Size] :
       {std::pair(DT_RELA, DT_RELASZ), {DT_JMPREL, DT_PLTRELSZ}}) {
    const auto *Entries =
        reinterpret_cast<const ElfW(Rela) *>(pointerTo(Tags[Table]));
    for (size_t I = 0; I < Tags[Size] / sizeof *Entries; ++I) {
      const ElfW(Sym) &Import = Symbols[ELF64_R_SYM(Entries[I].r_info)];
      if (void *Wrapper =
              wrapperFor(pointerTo(Tags[DT_STRTAB] + Import.st_name)))
        std::memcpy(pointerTo(Library.l_addr + Entries[I].r_offset), &Wrapper,
                    sizeof Wrapper);
    }
  }
  mprotect(pointerTo(Frozen), FrozenBytes, PROT_READ);
}

void mendRemoteClient(Handle Platform) {
  // PoCL will load the same file, and find it loaded.
  Dl_info Core;
  if (!dladdr(Platform, &Core))
    return;
  std::string Path = Core.dli_fname;
  Path = Path.substr(0, Path.rfind('/') + 1) + "pocl/libpocl-devices-remote.so";
  void *Client = dlopen(Path.c_str(), RTLD_NOW | RTLD_LOCAL);
  link_map *Library = nullptr;
  if (!Client || dlinfo(Client, RTLD_DI_LINKMAP, &Library))
    return (void)dlerror();

  // The loader has made some pages read-only after filling them in.
  struct Search {
    const link_map &Library;
    Address Begin = 0, End = 0;
  } Frozen = {*Library};
  dl_iterate_phdr(
      [](dl_phdr_info *Object, size_t, void *Data) {
        auto &[Wanted, Begin, End] = *static_cast<Search *>(Data);
        Address PageMask = ~Address(getpagesize() - 1);
        for (int I = 0;
             Object->dlpi_addr == Wanted.l_addr && I < Object->dlpi_phnum; ++I)
          if (const auto &Part = Object->dlpi_phdr[I];
              Part.p_type == PT_GNU_RELRO) {
            Begin = (Wanted.l_addr + Part.p_vaddr) & PageMask;
            End = (Wanted.l_addr + Part.p_vaddr + Part.p_memsz) & PageMask;
          }
        return 0;
      },
      &Frozen);
  MayConnect = true;
  wrapImports(*Library, Frozen.Begin, Frozen.End - Frozen.Begin);
}

} // namespace offload::rt::cl
