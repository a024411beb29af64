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
#include <linux/futex.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include <utility>

namespace offload::rt {

static uint64_t pageSize() { return getpagesize(); }

/// Returns how many bytes came before an unreadable one, or nothing if the
/// system forbids the call, as older container profiles do. It is made raw,
/// because sanitizers intercept the libc wrapper.
static std::optional<uint64_t> readSelf(void *To, uint64_t Size,
                                        const iovec *From, size_t Count) {
  iovec Local{To, Size};
  long Read = syscall(SYS_process_vm_readv, long(gettid()), &Local, 1UL, From,
                      Count, 0UL);
  if (Read < 0 && errno != EFAULT)
    return std::nullopt;
  return std::max(Read, 0L);
}

namespace {

/// What stays mapped for the life of the process.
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

bool isLongLived(Range R) {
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

namespace {
struct MemoryMap {
  RangeSet Readable;
  /// The readable mappings of files. Past a file's end, reading faults.
  std::vector<Range> Files;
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
    if (Fields[4] != "0")
      Map.Files.push_back(Mapping);
  }
  return Map;
}

/// Has the kernel compare a word of the page with zero, as if it were a futex,
/// and wake nobody. No system can forbid that without breaking threads.
static bool isPageReadable(Address A) {
  uint32_t Other = 0;
  if (syscall(SYS_futex, alignDown(A, sizeof Other),
              long(FUTEX_CMP_REQUEUE_PRIVATE), 0L, 0L, &Other, 0L) >= 0 ||
      errno == EAGAIN)
    return true;
  return errno != EFAULT && readMemoryMap().Readable.overlaps(Range{A, A + 1});
}

/// The first address of \p Set that is not readable, if there is one.
static std::optional<Address> findUnreadable(const RangeSet &Set) {
  constexpr size_t Batch = 256;
  std::array<iovec, Batch> Pages;
  std::array<char, Batch> Sink;
  size_t Count = 0;
  auto Probe = [&]() -> std::optional<Address> {
    std::optional<uint64_t> Read;
    if (Count > 2)
      Read = readSelf(Sink.data(), Count, Pages.data(), Count);
    size_t Good = Read.value_or(0);
    while (!Read && Good < Count &&
           isPageReadable(addressOf(Pages[Good].iov_base)))
      ++Good;
    if (Good < std::exchange(Count, 0))
      return addressOf(Pages[Good].iov_base);
    return std::nullopt;
  };
  for (Range R : Set)
    for (Address At = R.Begin; At < R.End; At = alignUp(At + 1, pageSize())) {
      if (At >= AddressLimit)
        return Probe().value_or(At);
      Pages[Count++] = {pointerTo(At), 1};
      if (Count == Batch)
        if (std::optional<Address> Found = Probe())
          return Found;
    }
  return Probe();
}

Range readablePrefix(Range R) {
  return {R.Begin, findUnreadable(R).value_or(R.End)};
}

bool isReadable(const RangeSet &Set) {
  // Reading the list of mappings costs about as much as probing this many.
  constexpr uint64_t ManyPages = 256;
  if (Set.bytes() / pageSize() + Set.count() > ManyPages)
    if (MemoryMap Map = readMemoryMap(); Map.Readable.contains(Set))
      return std::all_of(Map.Files.begin(), Map.Files.end(), [&](Range File) {
        Range Used = (Set & File).hull();
        return Used.empty() || isPageReadable(Used.End - 1);
      });
  return !findUnreadable(Set);
}

bool isReadable(Range R) { return isReadable(RangeSet(R)); }

bool PageProber::isReadable(Address A) {
  constexpr unsigned ManyProbes = 32;
  Range Page = Range::sized(alignDown(A, pageSize()), pageSize());
  if (Known.overlaps(Page))
    return true;
  if (++Probes == ManyProbes) {
    MemoryMap Map = readMemoryMap();
    Known.add(Map.Readable - RangeSet(std::move(Map.Files)));
  }
  if (!isPageReadable(A))
    return false;
  Known.add(Page);
  return true;
}

Range readableHull(Range R) {
  if (R.empty() || (isPageReadable(R.Begin) && isPageReadable(R.End - 1)))
    return R;
  RangeSet Readable = readMemoryMap().Readable;
  return Readable.empty() ? R : (Readable & R).hull();
}

void readCarefully(void *To, Range From) {
  for (Address At = From.Begin; At < From.End;) {
    char *Out = static_cast<char *>(To) + (At - From.Begin);
    Range Page = Range::sized(At, pageSize() - At % pageSize()) & From;
    iovec Rest{pointerTo(At), std::min(From.End - At, GiB)};
    std::optional<uint64_t> Read = readSelf(Out, Rest.iov_len, &Rest, 1);
    if (!Read && isPageReadable(At))
      readUnchecked(Out, Page);
    else if (!Read || !*Read)
      std::memset(Out, 0, Page.size());
    At += std::max(Read.value_or(0), Page.size());
  }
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
