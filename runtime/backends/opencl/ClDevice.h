//===- ClDevice.h - The OpenCL back end -----------------------------------===//
//
// A Device on an OpenCL driver that accepts SPIR-V.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BACKENDS_OPENCL_CLDEVICE_H
#define OFFLOAD_RUNTIME_BACKENDS_OPENCL_CLDEVICE_H

#include "backends/opencl/Driver.h"
#include "device/Device.h"

#include <memory>

namespace offload::rt::cl {

class ClDevice final : public Device {
public:
  static Error open(const Driver &Cl, Handle Platform, Handle Id,
                    const DeviceInfo &Info, std::unique_ptr<ClDevice> &Result);

  Error upload(Location To, const void *From, uint64_t Bytes) override;
  Error download(void *To, Location From, uint64_t Bytes) override;
  Error copy(Location To, Location From, uint64_t Bytes) override;
  Error fill(Location To, uint64_t Bytes, Word Pattern) override;
  Error builtin(Builtin Which, Function &Result) override;
  Error launch(const Function &Entry, const Grid &Shape,
               const Arguments &Values) override;
  Error submit() override;
  Error finish() override;

  Error allocateMemory(uint64_t Bytes, Word &Memory) override;
  void freeMemory(Word Memory) override;
  Error buildModule(std::string_view Spirv, void *&Module) override;
  Error findFunction(void *Module, const char *Name, Function &Result) override;

  /// \name Copies that overlap each other
  /// The host's memory is in use until await has been called with \p Done.
  /// @{
  Error startUpload(Location To, const void *From, uint64_t Bytes,
                    Handle &Done);
  Error startDownload(void *To, Location From, uint64_t Bytes, Handle &Done);
  Error await(Handle Done);
  /// @}

  /// A call that reaches a server, and that a running kernel does not hold up.
  Error ping();
  /// False once a server has closed its connection.
  bool isAvailable() const { return Cl.ask<Uint>(Id, DeviceAvailable); }

private:
  ClDevice(const Driver &Cl, Handle Id, const DeviceInfo &Info)
      : Device(Info), Cl(Cl), Id(Id) {}

  Error waited(const char *Call, Int Code);
  Error queued(const char *Call, Int Code);
  Error fillWords(Location To, uint64_t Bytes, Word Pattern);
  Error buildCached(std::string_view Source, bool IsSpirv, Handle &Module);
  Error build(Handle Module);
  void keepBinary(Handle Module, uint64_t Key);

  const Driver &Cl;
  Handle Id, Context = nullptr, Queue = nullptr;
  decltype(Driver::CreateProgramWithIL) CreateFromSpirv = nullptr;
  const char *Options = "";

  /// Setting a kernel's arguments is the one call that is not thread-safe.
  std::mutex LaunchMutex;
  std::atomic<unsigned> Outstanding = 0;

  std::once_flag BuiltinsOnce;
  Error BuiltinsStatus;
  std::array<Function, 2> Builtins;
  std::mutex FillMutex;
  Function Fill;
};

} // namespace offload::rt::cl

#endif // OFFLOAD_RUNTIME_BACKENDS_OPENCL_CLDEVICE_H
