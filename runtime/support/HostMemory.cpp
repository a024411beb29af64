//===- HostMemory.cpp - Reading memory that may not be there --------------===//

#include "support/HostMemory.h"

#include "support/Arithmetic.h"
#include "support/Files.h"
#include "support/Text.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

namespace offload::rt {

static uint64_t pageSize() { return getpagesize(); }

/// A raw system call, because sanitizers intercept the libc wrapper.
static uint64_t readSelf(void *To, uint64_t Size, const iovec *From,
                         size_t Count) {
  iovec Local{To, Size};
  long Read = syscall(SYS_process_vm_readv, long(gettid()), &Local, 1UL, From,
                      Count, 0UL);
  return std::max(Read, 0L);
}

namespace {

/// What stays readable for the life of the process.
struct Landmarks {
  Range Data;
  Address HeapBegin = UINT64_MAX;

  Landmarks() {
    int Saved = errno;
    dl_iterate_phdr(
        [](dl_phdr_info *Program, size_t, void *Data) {
          for (int I = 0; I < Program->dlpi_phnum; ++I)
            if (const auto &Segment = Program->dlpi_phdr[I];
                Segment.p_type == PT_LOAD && Segment.p_flags & PF_W)
              *static_cast<Range *>(Data) = Range::sized(
                  Program->dlpi_addr + Segment.p_vaddr, Segment.p_memsz);
          return 1;
        },
        &Data);
    // start_brk is field 47. Field 2, the command, ends at the last ')'.
    std::string Stat = readFile("/proc/self/stat").value_or("");
    auto Fields =
        split(std::string_view(Stat).substr(Stat.rfind(')') + 1), ' ');
    if (uint64_t Start; Fields.size() > 45 && parse(Fields[45], Start) && Start)
      HeapBegin = Start;
    errno = Saved;
  }
};

} // namespace

static Range findStack() {
  int Saved = errno;
  Range Stack{1, 1};
  if (pthread_attr_t Attributes;
      !pthread_getattr_np(pthread_self(), &Attributes)) {
    void *Lowest;
    size_t Size;
    if (!pthread_attr_getstack(&Attributes, &Lowest, &Size))
      Stack = Range::sized(addressOf(Lowest), Size);
    pthread_attr_destroy(&Attributes);
  }
  errno = Saved;
  return Stack;
}

bool isPlainlyReadable(Range R) {
  static thread_local Range Stack;
  if (!Stack.End)
    Stack = findStack();
  // A coroutine's frames are outside the thread's stack.
  Range Live{addressOf(__builtin_frame_address(0)), Stack.End};
  if (Live.Begin >= Stack.Begin && Live.contains(R))
    return true;
  static const Landmarks Known;
  return Known.Data.contains(R) ||
         Range{Known.HeapBegin, addressOf(sbrk(0))}.contains(R);
}

Range readablePrefix(Range R) {
  constexpr size_t Batch = 256;
  std::array<iovec, Batch> Pages;
  std::array<char, Batch> Sink;
  for (Address At = R.Begin; At < R.End;) {
    if (At >= AddressLimit)
      return {R.Begin, At};
    size_t Count = 0;
    for (; Count < Batch && At < R.End; At = alignUp(At + 1, pageSize()))
      Pages[Count++] = {pointerTo(At), 1};
    if (size_t Read = readSelf(Sink.data(), Count, Pages.data(), Count);
        Read < Count)
      return {R.Begin, addressOf(Pages[Read].iov_base)};
  }
  return R;
}

namespace {
struct MemoryMap {
  RangeSet Readable;
  /// Those with no file behind them. Past a file's end, reading faults.
  RangeSet Anonymous;
};
} // namespace

static MemoryMap readMemoryMap() {
  MemoryMap Map;
  std::string Text = readFile("/proc/self/maps").value_or("");
  for (std::string_view Line : split(Text, '\n')) {
    // 7f00a000-7f00c000 rw-p 00000000 00:00 0 ...
    std::vector<std::string_view> Fields = split(Line.substr(0, 96), ' ');
    size_t Dash = Fields[0].find('-');
    Range Mapping;
    if (Fields.size() < 5 || Fields[1].substr(0, 1) != "r" ||
        !parse(Fields[0].substr(0, Dash), Mapping.Begin, 16) ||
        !parse(Fields[0].substr(Dash + 1), Mapping.End, 16))
      continue;
    Map.Readable.add(Mapping);
    if (Fields[4] == "0")
      Map.Anonymous.add(Mapping);
  }
  return Map;
}

bool isReadable(Range R) {
  return R.empty() || isPlainlyReadable(R) ||
         (R.size() > 8 * MiB && readMemoryMap().Anonymous.contains(R)) ||
         readablePrefix(R) == R;
}

Range readableHull(Range R) {
  auto IsReadable = [](Address A) { return isReadable({A, A + 1}); };
  if (R.empty() || (IsReadable(R.Begin) && IsReadable(R.End - 1)))
    return R;
  RangeSet Readable = readMemoryMap().Readable;
  return Readable.empty() ? R : (Readable & R).hull();
}

bool isMapped(Range R) {
  Address Begin = alignDown(R.Begin, pageSize());
  return !syscall(SYS_msync, Begin, R.End - Begin, long(MS_ASYNC));
}

bool readCarefully(void *To, Range From) {
  for (Address At = From.Begin; At < From.End;) {
    char *Out = static_cast<char *>(To) + (At - From.Begin);
    iovec Rest{pointerTo(At), std::min(From.End - At, GiB)};
    uint64_t Read = readSelf(Out, Rest.iov_len, &Rest, 1);
    if (!Read) {
      if (errno != EFAULT)
        return false;
      Read = std::min(pageSize() - At % pageSize(), From.End - At);
      std::memset(Out, 0, Read);
    }
    At += Read;
  }
  return true;
}

void readUnchecked(void *To, Range From) {
  // Volatile, or the compiler would make it a call of memcpy.
  auto Copy = [&](auto Unit) __attribute__((no_sanitize("address", "thread"))) {
    for (Address A = From.Begin; A < From.End; A += sizeof Unit) {
      Unit = *reinterpret_cast<const volatile decltype(Unit) *>(pointerTo(A));
      __builtin_memcpy(static_cast<char *>(To) + (A - From.Begin), &Unit,
                       sizeof Unit);
    }
  };
  Address Both = From.Begin | From.End;
  Both % 8 == 0   ? Copy(uint64_t())
  : Both % 4 == 0 ? Copy(uint32_t())
                  : Copy(char());
}

bool isSanitized() {
  static const bool Found = dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path");
  return Found;
}

/// The file that defines what is at \p Symbol.
static std::string_view homeOf(const void *Symbol) {
  Dl_info Info;
  return dladdr(Symbol, &Info) && Info.dli_fname ? Info.dli_fname : "";
}

static bool endsInMallocsFree(const void *Deallocator) {
  const void *Free = dlsym(RTLD_DEFAULT, "free");
  if (homeOf(Free) != homeOf(dlsym(RTLD_DEFAULT, "malloc_usable_size")))
    return false;
  if (Deallocator == Free)
    return true;
  // The library's other forms of operator delete call these two, which the
  // program may have replaced.
  for (const void *Form :
       {Deallocator, static_cast<const void *>(dlsym(RTLD_DEFAULT, "_ZdlPv")),
        static_cast<const void *>(dlsym(RTLD_DEFAULT, "_ZdaPv"))}) {
    std::string_view Home = homeOf(Form);
    if (Home.find("/libstdc++.so") == std::string_view::npos &&
        Home.find("/libc++") == std::string_view::npos)
      return false;
  }
  return true;
}

std::optional<uint64_t> heapBlockSize(void *Block, const void *Deallocator) {
  struct Verdict {
    const void *Deallocator;
    bool Known;
  };
  static thread_local std::array<Verdict, 4> Recent;
  auto *Found = std::find_if(Recent.begin(), Recent.end(), [&](Verdict V) {
    return V.Deallocator == Deallocator;
  });
  if (Found == Recent.end()) {
    std::rotate(Recent.begin(), Recent.end() - 1, Recent.end());
    Found = Recent.begin();
    *Found = {Deallocator, endsInMallocsFree(Deallocator)};
  }
  if (!Found->Known)
    return std::nullopt;
  return malloc_usable_size(Block);
}

} // namespace offload::rt
