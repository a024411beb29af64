//===- Trace.cpp - The timeline of OFFLOAD_TRACE --------------------------===//
//
// The array form of the Trace Event format. Each event is one write, so memory
// does not grow, and viewers accept the file even if the process was killed
// before the closing bracket.
//
//===----------------------------------------------------------------------===//

#include "support/Trace.h"

#include "support/Clock.h"
#include "support/Diagnostics.h"
#include "support/Text.h"
#include "support/Timeline.h"

#include <atomic>
#include <cerrno>
#include <cinttypes>
#include <cstring>
#include <fcntl.h>
#include <unistd.h>

namespace offload::rt {

static std::atomic<int> File = -1;
static double Epoch;

static void append(int To, std::string_view Text) {
  if (write(To, Text.data(), Text.size()) < 0 && File.exchange(-1) >= 0)
    diagnose({Reason::FileError,
              format("cannot write the trace: %s", std::strerror(errno))});
}

void openTrace(std::string_view Path) {
  std::string Name(Path);
  Epoch = now();
  File = open(Name.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC,
              0666);
  if (File < 0)
    return diagnose({Reason::FileError,
                     "cannot write " + Name + ": " + std::strerror(errno)});
  append(File,
         format(R"([{"ph":"M","name":"process_name","pid":%d,)"
                R"("args":{"name":%s}})",
                getpid(), quoteJson(program_invocation_short_name).c_str()));
}

bool isTracing() { return File.load(std::memory_order_relaxed) >= 0; }

void trace(std::string_view Category, std::string_view Name,
           std::string_view Device, double Start, uint64_t Amount) {
  if (Category == "copy")
    addToTimeline(Name, Device, Start, Amount);
  else if (Category != "region" && Category != "kernel")
    addToTimeline(Category, Name, Start, 0);
  int To = File;
  if (To < 0)
    return;
  std::string Details;
  if (!Device.empty())
    Details = R"("device":)" + quoteJson(Device);
  if (Amount)
    Details += format(R"(,"%s":%)" PRIu64,
                      Category == "kernel" ? "items" : "bytes", Amount);
  append(To,
         format(",\n"
                R"({"ph":"X","cat":%s,"name":%s,"pid":%d,"tid":%d,)"
                R"("ts":%s,"dur":%s,"args":{%s}})",
                quoteJson(Category).c_str(), quoteJson(Name).c_str(), getpid(),
                gettid(), formatNumber((Start - Epoch) * 1e6).c_str(),
                formatNumber((now() - Start) * 1e6).c_str(), Details.c_str()));
}

// The descriptor stays open, since another thread may be about to write.
void closeTrace() {
  if (int To = File.exchange(-1); To >= 0)
    append(To, "\n]\n");
}

void abandonTrace() { File = -1; }

} // namespace offload::rt
