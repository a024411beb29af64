//===- Signals.cpp - Keeping the program's signal handlers ----------------===//

#include "support/Signals.h"

#include "support/RangeSet.h"

#include <link.h>

namespace offload::rt {

/// What was loaded before any driver. A handler in it is the program's, which
/// another thread may install at any moment.
static const RangeSet &programCode() {
  static const RangeSet &Code = *[] {
    auto *Found = new RangeSet;
    dl_iterate_phdr(
        [](dl_phdr_info *Object, size_t, void *Found) {
          for (int I = 0; I < Object->dlpi_phnum; ++I)
            if (const auto &Segment = Object->dlpi_phdr[I];
                Segment.p_flags & PF_X)
              static_cast<RangeSet *>(Found)->add(Range::sized(
                  Object->dlpi_addr + Segment.p_vaddr, Segment.p_memsz));
          return 0;
        },
        Found);
    return Found;
  }();
  return Code;
}

SignalKeeper::SignalKeeper() {
  programCode();
  for (int Signal = 1; Signal < Count; ++Signal)
    sigaction(Signal, nullptr, &Before[Signal]);
}

SignalKeeper::~SignalKeeper() {
  for (int Signal = 1; Signal < Count; ++Signal) {
    struct sigaction Now;
    // A CPU's driver needs SIGFPE, to survive a division in an idle share.
    if (Signal == SIGFPE || sigaction(Signal, nullptr, &Now) ||
        Now.sa_handler == Before[Signal].sa_handler ||
        Now.sa_handler == SIG_DFL || Now.sa_handler == SIG_IGN)
      continue;
    auto Handler = reinterpret_cast<Address>(Now.sa_handler);
    if (!programCode().overlaps(Range::sized(Handler, 1)))
      sigaction(Signal, &Before[Signal], nullptr);
  }
}

} // namespace offload::rt
