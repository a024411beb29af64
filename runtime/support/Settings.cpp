//===- Settings.cpp - The OFFLOAD_* environment variables -----------------===//

#include "support/Settings.h"

#include "support/Arithmetic.h"
#include "support/Text.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <strings.h>

namespace offload::rt {

static std::string_view trim(std::string_view Text) {
  constexpr std::string_view Space = " \t\r\n";
  Text.remove_prefix(std::min(Text.find_first_not_of(Space), Text.size()));
  return Text.substr(0, Text.find_last_not_of(Space) + 1);
}

static bool parseDevices(std::string_view Text, Settings &S) {
  if (Text == "auto")
    return true;
  if (Text == "off") {
    S.Choice = Settings::Policy::Off;
    return true;
  }
  std::vector<DeviceName> Names;
  for (std::string_view Item : split(Text, ',')) {
    std::vector<std::string_view> Fields = split(trim(Item), ':');
    DeviceName Name{std::string(Fields[0]), std::nullopt};
    if (Text != "cpu" && Name.Backend != "cuda" && Name.Backend != "opencl")
      return false;
    if (Fields.size() > 1) {
      uint64_t Index;
      if (Fields.size() > 2 || !parse(Fields[1], Index) || Index > INT32_MAX)
        return false;
      Name.Index = Index;
    }
    Names.push_back(Name);
  }
  S.Choice = Settings::Policy::Named;
  S.Devices = Names;
  return true;
}

static bool parseSwitch(std::string_view Text, bool &On) {
  On = Text == "1";
  return On || Text == "0";
}

static bool isOneOf(std::string_view Text,
                    std::initializer_list<const char *> Words) {
  std::string Word(trim(Text));
  return std::any_of(Words.begin(), Words.end(), [&](const char *Each) {
    return !strcasecmp(Word.c_str(), Each);
  });
}

/// Where a variable takes a path, nobody means these as one.
static bool meansYes(std::string_view Text) {
  return isOneOf(Text, {"1", "true", "yes", "on"});
}
static bool meansNo(std::string_view Text) {
  return isOneOf(Text, {"", "0", "false", "no", "off"});
}

static bool parseSize(std::string_view Text, uint64_t &Bytes) {
  size_t Unit = std::string_view("KMGT").find(char(std::toupper(Text.back())));
  uint64_t Scale = 1, Count;
  if (Unit != std::string_view::npos) {
    Scale = KiB << 10 * Unit;
    Text.remove_suffix(1);
  }
  if (!parse(Text, Count) || !Count)
    return false;
  Bytes = saturatingMultiply(Count, Scale);
  return true;
}

static bool parseServers(std::string_view Text, Settings &S) {
  std::vector<std::string> Servers;
  for (std::string_view Item : split(Text, ',')) {
    std::vector<std::string_view> Fields = split(trim(Item), '/');
    size_t Colon = Fields[0].rfind(':');
    uint64_t Port, Index = 0;
    if (Colon == 0 || Colon == std::string_view::npos || Fields.size() > 2 ||
        !parse(Fields[0].substr(Colon + 1), Port) || !Port || Port > 65533 ||
        (Fields.size() == 2 && !parse(Fields[1], Index)))
      return false;
    Servers.push_back(std::string(Fields[0]) + "/" + std::to_string(Index));
  }
  S.Servers = Servers;
  return true;
}

/// The program may change its working folder before it exits.
static std::string absolutePath(std::string_view Path) {
  std::error_code Code;
  std::string Absolute = std::filesystem::absolute(Path, Code);
  return Code ? std::string(Path) : Absolute;
}

Settings Settings::read(FunctionRef<const char *(const char *)> Lookup) {
  Settings S;
  auto Get = [&](const char *Name) {
    const char *Value = Lookup(Name);
    return std::string_view(Value ? Value : "");
  };
  auto Read = [&](const char *Name, const char *Wanted, auto Parse) {
    if (std::string_view Text = trim(Get(Name)); !Text.empty() && !Parse(Text))
      S.Complaints.push_back(format("%s=%s is ignored: it must be %s", Name,
                                    std::string(Text).c_str(), Wanted));
  };

  Read("OFFLOAD_DEVICE",
       "auto, cuda[:N], opencl[:N], cpu, off, or a comma list of cuda and "
       "opencl devices",
       [&](auto Text) { return parseDevices(Text, S); });
  Read("OFFLOAD_REQUIRE", "0, 1 or 2", [&](auto Text) {
    S.RequireLaunches = Text == "2";
    return parseSwitch(S.RequireLaunches ? "1" : Text, S.Require);
  });
  Read("OFFLOAD_VERIFY", "0 or 1",
       [&](auto Text) { return parseSwitch(Text, S.Verify); });
  Read("OFFLOAD_VERIFY_TOLERANCE", "a relative error such as 1e-6, or 0",
       [&](auto Text) {
         if (double Value; parse(Text, Value) && Value >= 0)
           S.Tolerance = Value;
         return S.Tolerance.has_value();
       });
  Read("OFFLOAD_MEMORY_LIMIT",
       "a positive number of bytes, with K, M, G or T if you like, such as 64M",
       [&](auto Text) { return parseSize(Text, S.MemoryLimit); });
  Read("OFFLOAD_GROUP_SIZE", "a power of two from 1 to 1024", [&](auto Text) {
    if (uint64_t N; parse(Text, N) && N <= 1024 && !(N & (N - 1)))
      S.GroupSize = N;
    return S.GroupSize != 0;
  });
  for (auto [Name, Switch] : {std::pair("OFFLOAD_TUNE", &S.Tune),
                              std::pair("OFFLOAD_TILES", &S.Tiles)})
    Read(Name, "0 or 1", [Switch = Switch](auto Text) {
      if (bool On; parseSwitch(Text, On))
        *Switch = On;
      return Switch->has_value();
    });
  S.Variants = trim(Get("OFFLOAD_VARIANT"));
  Read("OFFLOAD_REMOTE", "a comma list of HOST:PORT or HOST:PORT/DEVICE",
       [&](auto Text) { return parseServers(Text, S); });
  Read("OFFLOAD_REMOTE_TIMEOUT", "a number of seconds, above 0 and up to 86400",
       [&](auto Text) {
         double Value;
         if (!parse(Text, Value) || Value <= 0 || Value > 86400)
           return false;
         S.RemoteTimeout = Value;
         return true;
       });

  Read("OFFLOAD_WATCHDOG", "a number of seconds, or 0", [&](auto Text) {
    if (double Value; parse(Text, Value) && Value >= 0)
      S.Watchdog = Value;
    return S.Watchdog.has_value();
  });

  S.CudaLibrary = Get("OFFLOAD_CUDA_LIBRARY");
  S.OpenClLibrary = Get("OFFLOAD_OPENCL_LIBRARY");
  if (std::string_view Path = Get("OFFLOAD_REPORT"); meansYes(Path))
    S.Report = "1";
  else if (!meansNo(Path))
    S.Report = absolutePath(Path);
  Read("OFFLOAD_TRACE", "the path of a file to write, such as trace.json",
       [&](auto Text) {
         if (!meansYes(Text) && !meansNo(Text))
           S.Trace = absolutePath(Get("OFFLOAD_TRACE"));
         return !meansYes(Text);
       });

  if (std::string_view Path = Get("OFFLOAD_CACHE_DIR"); !Path.empty())
    S.CacheDir = absolutePath(Path);
  else if (Path = Get("XDG_CACHE_HOME"); Path.substr(0, 1) == "/")
    S.CacheDir = std::string(Path) + "/offload";
  else if (Path = Get("HOME"); !Path.empty())
    S.CacheDir = std::string(Path) + "/.cache/offload";

  // The launcher's own variable comes first: under Slurm, mpirun's ranks all
  // inherit the SLURM_LOCALID of its daemon.
  auto ReadFirst = [&](unsigned &Into,
                       std::initializer_list<const char *> Names) {
    for (const char *Name : Names) {
      // Slurm writes "4(x2)" for two nodes with four tasks each.
      std::string_view Text = Get(Name);
      if (uint64_t Number;
          parse(Text.substr(0, Text.find_first_of("(,")), Number)) {
        Into = Number;
        return;
      }
    }
  };
  ReadFirst(S.LocalRank,
            {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
             "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"});
  ReadFirst(S.LocalRanks, {"OMPI_COMM_WORLD_LOCAL_SIZE",
                           "MV2_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                           "PALS_LOCAL_SIZE", "SLURM_STEP_TASKS_PER_NODE"});
  ReadFirst(S.Rank, {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"});
  ReadFirst(S.Ranks,
            {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
  for (std::string *Path : {&S.Report, &S.Trace})
    if (S.Ranks > 1 && !Path->empty() && *Path != "1" &&
        Path->rfind("/dev/", 0) != 0)
      *Path += ".rank" + std::to_string(S.Rank);
  return S;
}

// The variables name libraries to load and files to write, so a set-user-ID
// program must not see them.
Settings Settings::fromEnvironment() {
  return read([](const char *Name) { return secure_getenv(Name); });
}

const Settings &settings() {
  static const Settings &Instance = *new Settings(Settings::fromEnvironment());
  return Instance;
}

} // namespace offload::rt
