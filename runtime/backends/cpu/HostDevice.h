//===- HostDevice.h - The cpu back end ------------------------------------===//
//
// Runs a unit's host functions on the thread pool. Its memory is the host's, so
// as a rule nothing is copied.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BACKENDS_CPU_HOSTDEVICE_H
#define OFFLOAD_RUNTIME_BACKENDS_CPU_HOSTDEVICE_H

#include "device/Device.h"

#include <memory>

namespace offload::rt {

/// Runs a unit's host entries on the thread pool. Commands are done when their
/// calls return, and its memory is the heap's.
class HostDevice : public Device {
public:
  using Device::Device;
  ~HostDevice() override { emptyPool(); }

  Error upload(Location To, const void *From, uint64_t Bytes) override;
  Error download(void *To, Location From, uint64_t Bytes) override;
  Error uploadPieces(Location To, uint64_t Bytes, PieceFunction Fill) override;
  Error downloadPieces(Location From, uint64_t Bytes,
                       PieceFunction Read) override;
  Error copy(Location To, Location From, uint64_t Bytes) override;
  Error fill(Location To, uint64_t Bytes, Word Pattern) override;
  Error builtin(Builtin Which, Function &Result) override;
  Error launch(const Function &Entry, const Grid &Shape,
               const Arguments &Values) override;
  Error finish() override { return {}; }

protected:
  Error allocateMemory(uint64_t Bytes, Word &Memory) override;
  void freeMemory(Word Memory) final;
  Error buildModule(std::string_view, void *&) override { return {}; }
  Error findFunction(void *, const char *, Function &) override { return {}; }
};

std::unique_ptr<Device> makeHostDevice();

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_BACKENDS_CPU_HOSTDEVICE_H
