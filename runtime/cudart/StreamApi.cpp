//===- StreamApi.cpp - CUDA's functions for streams and events ------------===//

#include "cudart/Context.h"

using namespace offload::rt;
using namespace offload::rt::cudart;

template <typename Handle>
static Status publish(Handle **Result, const Handle &Made,
                      std::set<Handle *> &Live) {
  std::scoped_lock Lock(Resources::get().Mutex);
  Live.insert(*Result = new Handle(Made));
  return cudaSuccess;
}

template <typename Handle>
static Status retire(Handle *Old, std::set<Handle *> &Live) {
  if (std::scoped_lock Lock(Resources::get().Mutex); !Live.erase(Old))
    return cudaErrorInvalidResourceHandle;
  std::unique_ptr<Handle> Owned(Old);
  Status Outcome = Old->Owner->destroy(*Old);
  // A destructor may come after the driver has gone.
  return Outcome == cudaErrorCudartUnloading ? cudaSuccess : Outcome;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *Result, unsigned Flags,
                                         int Priority) {
  return withGpu([&](Gpu &On) {
    if (!Result || Flags > cudaStreamNonBlocking)
      return cudaErrorInvalidValue;
    Stream Made = {&On, nullptr};
    OFFLOAD_CUDA_TRY(On.create(Made, Flags, Priority));
    return publish(Result, Made, Resources::get().Streams);
  });
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *Result, unsigned Flags) {
  return cudaStreamCreateWithPriority(Result, Flags, 0);
}
cudaError_t cudaStreamCreate(cudaStream_t *Result) {
  return cudaStreamCreateWithFlags(Result, cudaStreamDefault);
}

// Every GPU with priorities has these two, and any device accepts them.
cudaError_t cudaDeviceGetStreamPriorityRange(int *Least, int *Greatest) {
  return withGpu([&](Gpu &Of) {
    int HasPriorities = 0;
    OFFLOAD_CUDA_TRY(
        Of.attribute(cudaDevAttrStreamPrioritiesSupported, HasPriorities));
    if (Least)
      *Least = 0;
    if (Greatest)
      *Greatest = -HasPriorities;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t Handle) {
  return withStream(Handle, [&](Gpu &, const Stream &) {
    return retire(Handle, Resources::get().Streams);
  });
}
cudaError_t cudaStreamSynchronize(cudaStream_t Handle) {
  return withStream(Handle,
                    [](Gpu &Of, const Stream &On) { return Of.wait(&On); });
}
cudaError_t cudaStreamQuery(cudaStream_t Handle) {
  return withStream(Handle, [](Gpu &Of, const Stream &On) {
    return Of.wait(&On, /*Polls=*/true);
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t Handle, cudaHostFn_t Function,
                               void *Data) {
  return withStream(Handle, [&](Gpu &Of, const Stream &On) {
    return Function ? Of.callHost(On, Function, Data) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t Handle,
                                  cudaStreamCallback_t Callback, void *Data,
                                  unsigned Flags) {
  if (!Callback || Flags)
    return lastError() = cudaErrorInvalidValue;
  using Task = std::function<void()>;
  auto *Later = new Task([=] { Callback(Handle, cudaSuccess, Data); });
  Status Outcome = cudaLaunchHostFunc(
      Handle,
      [](void *Owned) {
        (*std::unique_ptr<Task>(static_cast<Task *>(Owned)))();
      },
      Later);
  if (Outcome)
    delete Later;
  return Outcome;
}

static Status checkEvent(cudaEvent_t Event) {
  Resources &All = Resources::get();
  std::scoped_lock Lock(All.Mutex);
  return All.Events.count(Event) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

/// apiCall, with the event's device active.
static Status withEvent(cudaEvent_t Event, FunctionRef<Status(Gpu &)> Body) {
  return withGpu([&](Gpu &) {
    OFFLOAD_CUDA_TRY(checkEvent(Event));
    OFFLOAD_CUDA_TRY(Event->Owner->activate());
    return Body(*Event->Owner);
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *Result, unsigned Flags) {
  return withGpu([&](Gpu &On) {
    if (!Result || Flags > (cudaEventBlockingSync | cudaEventDisableTiming))
      return cudaErrorInvalidValue;
    Marker Made = {&On, !(Flags & cudaEventDisableTiming)};
    OFFLOAD_CUDA_TRY(On.create(Made));
    return publish(Result, Made, Resources::get().Events);
  });
}
cudaError_t cudaEventCreate(cudaEvent_t *Result) {
  return cudaEventCreateWithFlags(Result, cudaEventDefault);
}
cudaError_t cudaEventDestroy(cudaEvent_t Event) {
  return withEvent(
      Event, [&](Gpu &) { return retire(Event, Resources::get().Events); });
}

cudaError_t cudaEventRecord(cudaEvent_t Event, cudaStream_t Handle) {
  return withStream(Handle, [&](Gpu &Of, const Stream &On) {
    if (checkEvent(Event) || Event->Owner != &Of)
      return cudaErrorInvalidResourceHandle;
    OFFLOAD_CUDA_TRY(Of.record(*Event, On));
    Event->IsRecorded = true;
    return cudaSuccess;
  });
}
cudaError_t cudaEventSynchronize(cudaEvent_t Event) {
  return withEvent(Event, [&](Gpu &Of) { return Of.wait(*Event); });
}
cudaError_t cudaEventQuery(cudaEvent_t Event) {
  return withEvent(Event,
                   [&](Gpu &Of) { return Of.wait(*Event, /*Polls=*/true); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t Handle, cudaEvent_t Event,
                                unsigned) {
  return withStream(Handle, [&](Gpu &Of, const Stream &On) {
    OFFLOAD_CUDA_TRY(checkEvent(Event));
    if (Event->Owner == &Of)
      return Of.holdBack(On, *Event);
    OFFLOAD_CUDA_TRY(Event->Owner->activate());
    return Event->Owner->wait(*Event);
  });
}

cudaError_t cudaEventElapsedTime(float *Result, cudaEvent_t From,
                                 cudaEvent_t To) {
  return withEvent(From, [&](Gpu &Of) {
    if (!Result)
      return cudaErrorInvalidValue;
    if (checkEvent(To) || To->Owner != &Of || !From->IsRecorded ||
        !To->IsRecorded || !From->IsTimed || !To->IsTimed)
      return cudaErrorInvalidResourceHandle;
    return Of.elapsed(*From, *To, *Result);
  });
}
