//===- Devices.h - Finding and opening devices ----------------------------===//
//
// The registry of back ends, and the devices that they list. No driver is
// loaded until one of its devices is asked for.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_DEVICE_DEVICES_H
#define OFFLOAD_RUNTIME_DEVICE_DEVICES_H

#include "device/Device.h"
#include "support/Settings.h"

#include <functional>
#include <memory>

namespace offload::rt {

/// A device that a driver lists.
struct ListedDevice {
  DeviceInfo Info;
  std::string Unusable; ///< Why it cannot run kernels; empty if it can.
  std::function<Error(std::unique_ptr<Device> &)> Open;
};

struct Backend {
  const char *Name;
  /// Loads the driver. Device N has the name "Name:N".
  Error (*Discover)(std::vector<ListedDevice> &);
};

/// Comes before any other call here. Loads nothing.
void setBackends(std::vector<Backend> Drivers,
                 std::unique_ptr<Device> (*MakeHost)());

Device &hostDevice();

/// Without an index, the best one of that back end for this process's rank.
Error openDevice(const DeviceName &Name, Device *&Result);

/// Those in OFFLOAD_DEVICE that opened, and why the first that did not failed.
struct NamedDevices {
  std::vector<Device *> Opened;
  Error Failure;
};
const NamedDevices &namedDevices();

/// Opens what `auto` may choose from: this rank's GPU and every remote device.
std::vector<Device *> openAccelerators();

/// What a back end's driver lists, for offload-info.
Error listDevices(const std::string &Backend,
                  std::vector<ListedDevice> &Listed);

std::vector<Device *> openDevices();
bool isAnyDriverOpen();

/// At exit: frees what the pools hold, and waits for every queue.
void drainDevices();
/// From now on no driver is called; every device but the host fails so.
void closeDrivers(const Error &Why);
/// The same for the child of a fork, where any lock may be held for good.
void abandonDrivers();

/// Sets a function to run at exit before the exit handlers of every driver
/// that is loaded by then.
void setDriverExitHook(void (*Hook)());
/// Call after a driver may have registered more exit handlers.
void renewDriverExitHook();

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_DEVICE_DEVICES_H
