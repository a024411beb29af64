//===- LibraryCalls.cpp - Whether a library call runs the user's code -----===//

#include "memory/LibraryCalls.h"

#include "support/HostMemory.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <fstream>
#include <link.h>
#include <new>
#include <ostream>
#include <sstream>
#include <string_view>

#ifdef __GLIBCXX__
#include <ext/stdio_filebuf.h>
#include <ext/stdio_sync_filebuf.h>
#endif

namespace offload::rt {

static bool isSystemLibrary(std::string_view Path) {
  static constexpr std::string_view Prefixes[] = {
      "libc.so",      "libc-2.",       "libm.so",      "libm-2.",
      "libstdc++.so", "libc++.so",     "libc++abi.so", "libomp.so",
      "libgomp.so",   "linux-vdso.so", "libjemalloc",  "libtcmalloc",
      "libmimalloc",  "libimf.so",     "libalm.so",    "libamdlibm",
      "libopenlibm"};
  Path.remove_prefix(Path.rfind('/') + 1);
  return std::any_of(std::begin(Prefixes), std::end(Prefixes),
                     [&](std::string_view Prefix) {
                       return Path.substr(0, Prefix.size()) == Prefix;
                     });
}

const char *libraryOf(const void *Symbol) {
  Dl_info Info;
#ifdef __GLIBC__
  ElfW(Sym) *Entry = nullptr;
  if (!dladdr1(Symbol, &Info, reinterpret_cast<void **>(&Entry),
               RTLD_DL_SYMENT))
    return "";
  // A program that is not position-independent takes the address of a stub.
  if (Entry && Entry->st_shndx == SHN_UNDEF && Info.dli_sname)
    Symbol = dlsym(RTLD_NEXT, Info.dli_sname);
#endif
  return dladdr(Symbol, &Info) && Info.dli_fname ? Info.dli_fname : "";
}

bool isInSystemLibrary(const void *Symbol) {
  struct Verdict {
    const void *Symbol;
    bool IsSystem;
  };
  static thread_local std::array<Verdict, 61> Recent;
  Verdict &Known = Recent[addressOf(Symbol) % Recent.size()];
  if (Known.Symbol != Symbol)
    Known = {Symbol, isSystemLibrary(libraryOf(Symbol))};
  return Known.IsSystem;
}

bool isReplacedMath(const void *Function) {
  // In a static program, and behind a sanitizer's wrappers, libm's functions
  // are in the executable too.
  static const bool CanTell = !isSanitized() && dlsym(RTLD_DEFAULT, "malloc");
  return CanTell && !isInSystemLibrary(Function);
}

/// fopencookie and fmemopen give files without a descriptor, and setvbuf lends
/// a file one of the program's arrays.
static bool prepareFile([[maybe_unused]] Coherence &View,
                        [[maybe_unused]] std::FILE *File) {
#ifdef __GLIBC__
  if (!File || fileno(File) < 0)
    return false;
  View.acquire({addressOf(File->_IO_buf_base), addressOf(File->_IO_buf_end)},
               /*Write=*/true);
  return true;
#else
  return false;
#endif
}

/// The other forms of operator new call these, which may have been replaced.
static bool isHeapOfSystem() {
  static const bool IsSystem = [] {
    static constexpr const char *Names[] = {"malloc", "aligned_alloc", "_Znwm",
                                            "_ZnwmSt11align_val_t"};
    return std::all_of(std::begin(Names), std::end(Names),
                       [](const char *Name) {
                         return isInSystemLibrary(dlsym(RTLD_DEFAULT, Name));
                       });
  }();
  return IsSystem && !std::get_new_handler();
}

/// pubsetbuf lends a stream one of the program's arrays. A file's put area is
/// empty until its first output, so then nothing is known.
[[maybe_unused]] static bool preparePutArea(Coherence &View,
                                            std::streambuf &Buffer) {
  struct Exposed : std::streambuf {
    static Range putArea(std::streambuf &Of) {
      return {addressOf((Of.*&Exposed::pbase)()),
              addressOf((Of.*&Exposed::epptr)())};
    }
  };
  Range Area = Exposed::putArea(Buffer);
  // A file keeps one more character after it.
  View.acquire({Area.Begin, Area.End + 1}, /*Write=*/true);
  return !Area.empty();
}

static bool prepareStream([[maybe_unused]] Coherence &View,
                          [[maybe_unused]] std::ostream &Stream,
                          [[maybe_unused]] bool IsTied = false) {
#ifdef __GLIBCXX__
  // A locale without a name has facets of the user's. Output first flushes the
  // tied stream, as cerr does cout.
  if (Stream.getloc().name() == "*" ||
      (Stream.tie() && (IsTied || !prepareStream(View, *Stream.tie(), true))))
    return false;
  // A class of the user's may lack type information, so its table of virtual
  // functions is placed first.
  std::streambuf *Buffer = Stream.rdbuf();
  if (!Buffer || !isInSystemLibrary(*reinterpret_cast<void **>(Buffer)))
    return false;
  using Synchronized = __gnu_cxx::stdio_sync_filebuf<char>;
  if (typeid(*Buffer) == typeid(Synchronized))
    return prepareFile(View, static_cast<Synchronized *>(Buffer)->file());
  if (typeid(*Buffer) == typeid(__gnu_cxx::stdio_filebuf<char>))
    return true;
  if (typeid(*Buffer) == typeid(std::filebuf) ||
      typeid(*Buffer) == typeid(std::stringbuf))
    return preparePutArea(View, *Buffer) && isHeapOfSystem();
  return false;
#else
  return false;
#endif
}

bool prepareLibraryCall(Coherence &View, const void *Function, abi::Word Use,
                        void *Stream) {
  if (Function && !isInSystemLibrary(Function))
    return false;
  switch (Use) {
  case abi::UsesNothing:
    return true;
  case abi::UsesHeap:
    return isHeapOfSystem();
  case abi::UsesFile:
    return prepareFile(View,
                       Stream ? static_cast<std::FILE *>(Stream) : stdout);
  case abi::UsesGivenFile:
    return prepareFile(View, static_cast<std::FILE *>(Stream));
  case abi::UsesStream:
    return prepareStream(View, *static_cast<std::ostream *>(Stream));
  default:
    return false;
  }
}

bool mayThrowOnOutput(abi::Word Use, void *Stream) {
  return Use == abi::UsesStream &&
         static_cast<std::ostream *>(Stream)->exceptions();
}

} // namespace offload::rt
