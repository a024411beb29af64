//===- EarlyStart.h - Starting the GPU's driver with the program ----------===//
//
// CUDA takes some 200 ms to start. If this executable used a GPU when it last
// ran, that happens on another thread while the program reads its input.
//
// It is not done for a program that changed its environment, which the driver
// reads, or that forked before it used the GPU, which a started driver forbids.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_API_EARLYSTART_H
#define OFFLOAD_RUNTIME_API_EARLYSTART_H

namespace offload::rt {

/// When the runtime is loaded. It fixes no setting, since the program may yet
/// change its environment.
void startDriverEarly();

/// At exit, before the history is saved, if any region has run.
void rememberDriverUse();

/// At exit, if none has.
void forgetDriverUse();

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_API_EARLYSTART_H
