//===- Error.h - Why something could not be done --------------------------===//
//
// The runtime throws nothing. A failure is a reason, which reports and handlers
// show, and a message.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_ERROR_H
#define OFFLOAD_RUNTIME_SUPPORT_ERROR_H

#include <string>
#include <utility>

namespace offload::rt {

/// The values are the codes that an error handler sees, so they never change.
enum class Reason : int {
  None = 0,
  NoDevice = 1,
  NoImage = 2,
  UnsupportedDevice = 3,
  BuildFailed = 4,
  OutOfMemory = 5,
  DeviceError = 6,
  AfterFork = 7,
  ProcessExiting = 8,
  NewerCompiler = 9,
  OverlappingArrays = 10,
  ScatteredRows = 11,
  UnreadableMemory = 12,
  UnboundedIndex = 13,
  RarePath = 14,
  ConflictingIterations = 15,
  OrderSensitiveValue = 16,
  FasterSerial = 17,
  SwitchedOff = 18,
  GuardFailed = 19,
  BadSetting = 20,
  BadMapping = 21,
  Mismatch = 22,
  FileError = 23,
  MisalignedData = 24,
  FloatingPointMode = 25,
  NothingOffloaded = 26,
};

/// The stable name of a reason, as in the report.
const char *tagOf(Reason Why);

/// True if it is a failure.
class [[nodiscard]] Error {
public:
  Error() = default;
  Error(Reason Why, std::string Message)
      : Why(Why), Message(std::move(Message)) {}

  explicit operator bool() const { return Why != Reason::None; }
  Reason reason() const { return Why; }
  const std::string &message() const { return Message; }

private:
  Reason Why = Reason::None;
  std::string Message;
};

/// Returns from the calling function if \p Expression fails.
#define OFFLOAD_TRY(Expression)                                                \
  do {                                                                         \
    if (::offload::rt::Error TriedAndFailed = (Expression))                    \
      return TriedAndFailed;                                                   \
  } while (false)

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_ERROR_H
