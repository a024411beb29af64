//===- Error.cpp - Why something could not be done ------------------------===//

#include "support/Error.h"

namespace offload::rt {

const char *tagOf(Reason Why) {
  switch (Why) {
  case Reason::None:
    break;
  case Reason::NoDevice:
    return "no-device";
  case Reason::NoImage:
    return "no-kernel-image";
  case Reason::UnsupportedDevice:
    return "unsupported-device";
  case Reason::BuildFailed:
    return "build-failed";
  case Reason::OutOfMemory:
    return "out-of-memory";
  case Reason::DeviceError:
    return "device-error";
  case Reason::AfterFork:
    return "after-fork";
  case Reason::ProcessExiting:
    return "process-exiting";
  case Reason::NewerCompiler:
    return "newer-compiler";
  case Reason::OverlappingArrays:
    return "overlapping-arrays";
  case Reason::ScatteredRows:
    return "scattered-rows";
  case Reason::UnreadableMemory:
    return "unreadable-memory";
  case Reason::UnboundedIndex:
    return "unbounded-index";
  case Reason::RarePath:
    return "rare-path";
  case Reason::ConflictingIterations:
    return "conflicting-iterations";
  case Reason::OrderSensitiveValue:
    return "order-sensitive-value";
  case Reason::FasterSerial:
    return "faster-serial";
  case Reason::SwitchedOff:
    return "switched-off";
  case Reason::GuardFailed:
    return "guard-failed";
  case Reason::BadSetting:
    return "bad-setting";
  case Reason::BadMapping:
    return "bad-mapping";
  case Reason::Mismatch:
    return "mismatch";
  case Reason::FileError:
    return "file-error";
  case Reason::MisalignedData:
    return "misaligned-data";
  case Reason::FloatingPointMode:
    return "floating-point-mode";
  case Reason::NothingOffloaded:
    return "nothing-offloaded";
  }
  return "";
}

} // namespace offload::rt
