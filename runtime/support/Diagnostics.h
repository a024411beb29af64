//===- Diagnostics.h - Telling the user what went wrong -------------------===//
//
// Errors go to stderr, or to the program's handler, with their source position.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_DIAGNOSTICS_H
#define OFFLOAD_RUNTIME_SUPPORT_DIAGNOSTICS_H

#include "support/Error.h"

#include <cstdint>

namespace offload::rt {

/// A source position, copied: the library that named it may be unloaded.
struct Place {
  std::string File;
  uint64_t Line = 0;

  std::string text() const { return File + ":" + std::to_string(Line); }
};

/// The layout of offload_error. Including offload.h would define its stubs.
struct UserError {
  const char *File;
  int Line;
  int Code;
  const char *Message;
};
using ErrorHandler = void (*)(const UserError *, void *User);

void setErrorHandler(ErrorHandler Handler, void *User);

bool hasErrorHandler();

/// Goes to the program's handler, or else its first line to stderr.
/// \p Where may be null.
void diagnose(const Error &What, const Place *Where = nullptr);

/// Also ends the process, without running exit handlers on stale data.
[[noreturn]] void die(const Error &What, const Place *Where = nullptr);

/// Sets a function that die calls just before the process ends.
void setFatalHook(void (*Function)());

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_DIAGNOSTICS_H
