//===- OffloadInfo.cpp - Shows devices and timing history -----------------===//

#include "api/Backends.h"
#include "device/BinaryCache.h"
#include "support/Diagnostics.h"
#include "support/Text.h"
#include "tuning/History.h"

#include <cinttypes>
#include <cstdio>

using namespace offload;
using namespace offload::rt;

constexpr const char *Usage =
    R"(usage: offload-info [--history | --clear | --help | --version]

Lists the devices that OFFLOAD_DEVICE can name, and why any is unusable.

  --history   show the timings and work-group sizes that programs have learned
  --clear     remove those, and the cached kernels
  --help      show this text
  --version   show the version

It reads the same OFFLOAD_* variables as a program does. With OFFLOAD_REMOTE it
lists the devices of those servers.
)";

static std::string summarise(const DeviceInfo &Info) {
  std::string Text = Info.Model + ", " + formatBytes(Info.Memory);
  Text += Info.IsGpu ? ", GPU" : "";
  if (Info.IsRemote)
    Text += format(", at %s (%.2f ms away, %s/s)", Info.Server.c_str(),
                   1e3 * Info.LinkSeconds,
                   formatBytes(uint64_t(Info.LinkBytesPerSecond)).c_str());
  Text += !Info.HasDoubles ? ", no doubles" : "";
  Text += !Info.HasAtomics64 ? ", no 64-bit atomics" : "";
  Text += !Info.HasIeeeFloats ? ", inexact floats" : "";
  return Text;
}

static void showDevices() {
  auto Row = [](const std::string &Name, const std::string &Text) {
    std::printf("%-9s %s\n", Name.c_str(), Text.c_str());
  };
  offerSetupDriver();
  installBackends();
  for (const Backend &Kind : driverBackends()) {
    std::vector<ListedDevice> Listed;
    if (Error Failed = listDevices(Kind.Name, Listed))
      Row(Kind.Name, "unusable: " + Failed.message());
    else if (Listed.empty())
      Row(Kind.Name, "unusable: the driver lists no device");
    for (unsigned I = 0; I < Listed.size(); ++I) {
      const DeviceInfo &Info = Listed[I].Info;
      if (Device *Opened; Error Failed = openDevice({Kind.Name, I}, Opened))
        Row(Info.Name, "unusable: " + Info.Model + ": " +
                           (Listed[I].Unusable.empty() ? Failed.message()
                                                       : Listed[I].Unusable));
      else
        Row(Info.Name, summarise(Opened->info()));
    }
  }
  Row("cpu", format("%" PRIu64 " host threads", hostDevice().info().Threads));
}

static void showHistory() {
  auto Entries = storedHistory();
  std::printf("%zu entries in %s\n", Entries.size(),
              settings().CacheDir.c_str());
  if (!Entries.empty())
    std::printf("%-16s %5s %-23s %9s %7s %5s %-7s %7s  %s\n", "kernel", "size",
                "subject", "value", "samples", "load", "power", "joules",
                "device");
  for (const auto &[Key, M] : Entries)
    std::printf(
        "%016" PRIx64 "  2^%-2u %-23s %9.4g %7" PRIu64 " %5.2f %-7s %7s  %s\n",
        Key.Hash, Key.SizeClass, Key.Subject.c_str(), M.Value, M.Samples,
        M.Under.Load, M.Under.OnBattery ? "battery" : "mains",
        M.Joules > 0 ? format("%.3g", M.Joules).c_str() : "-",
        Key.Device.c_str());
}

int main(int Count, char **Words) {
  std::string Option = Count == 2 ? Words[1] : "";
  if (Option == "--help" || Option == "-h")
    return std::fputs(Usage, stdout) < 0;
  if (Option == "--version")
    return std::puts("offload-info " OFFLOAD_VERSION) < 0;
  if (Count > 1 && Option != "--history" && Option != "--clear") {
    std::fprintf(stderr, "offload-info: unexpected argument '%s'\n\n%s",
                 Words[Count - 1], Usage);
    return 2;
  }
  for (const std::string &Complaint : settings().Complaints)
    diagnose({Reason::BadSetting, Complaint});
  if (Option == "--history")
    showHistory();
  else if (Option == "--clear")
    std::printf("removed %" PRIu64 " files from %s\n",
                clearHistory() + clearBinaries(), settings().CacheDir.c_str());
  else
    showDevices();
  return 0;
}
