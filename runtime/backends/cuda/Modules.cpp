//===- Modules.cpp - Loading PTX, and finding its kernels -----------------===//

#include "backends/cuda/Modules.h"

#include "backends/cuda/IndirectPtx.h"
#include "device/Meter.h"
#include "support/RangeSet.h"

namespace offload::rt::cu {

Error Modules::compile(const char *Ptx, Handle &Module) {
  std::string Log(16 * KiB, '\0');
  std::array<int, 2> Options = {JitErrorLog, JitErrorLogBytes};
  std::array<void *, 2> Values = {Log.data(), pointerTo(Log.size() - 1)};
  Error Failed = Cu.check("cuModuleLoadDataEx",
                          Cu.ModuleLoadDataEx(&Module, Ptx, Options.size(),
                                              Options.data(), Values.data()));
  if (!Failed)
    return {};
  return {Reason::BuildFailed,
          Failed.message() + (Log[0] ? "\n" : "") + Log.c_str()};
}

Error Modules::lookUp(Handle Module, const char *Name, Function &Result) {
  Handle Found;
  int MaxGroup;
  OFFLOAD_TRY(Cu.check("cuModuleGetFunction",
                       Cu.ModuleGetFunction(&Found, Module, Name)));
  OFFLOAD_TRY(
      Cu.check("cuFuncGetAttribute",
               Cu.FuncGetAttribute(&MaxGroup, FunctionMaxThreads, Found)));
  Result = {Found, nullptr, unsigned(MaxGroup)};
  return {};
}

Error Modules::load(const char *Ptx, Handle &Module) {
  OFFLOAD_TRY(compile(Ptx, Module));
  std::scoped_lock Lock(Mutex);
  // A copy, since the library that holds the text may be unloaded.
  Sources[Module].Ptx = Ptx;
  return {};
}

Error Modules::find(Handle Module, const char *Name, Function &Result) {
  OFFLOAD_TRY(lookUp(Module, Name, Result));
  std::scoped_lock Lock(Mutex);
  Homes[Result.Handle] = {Module, Name};
  return {};
}

std::optional<Function> Modules::indirectTwinOf(Handle Kernel) {
  std::scoped_lock Lock(Mutex);
  const auto &[Module, Name] = Homes.at(Kernel);
  Source &From = Sources.at(Module);
  if (!From.Twin) {
    StartupScope Starting("build", DeviceName);
    std::optional<std::string> Ptx = withIndirectArguments(From.Ptx);
    Handle Built;
    From.Twin = Ptx && !compile(Ptx->c_str(), Built) ? Built : nullptr;
  }
  if (Function Twin; *From.Twin && !lookUp(*From.Twin, Name.c_str(), Twin))
    return Twin;
  return std::nullopt;
}

} // namespace offload::rt::cu
