//===- RemoteDevice.cpp - A device on a pocld server ----------------------===//

#include "backends/opencl/RemoteDevice.h"

#include "backends/opencl/DriverThread.h"
#include "support/Clock.h"
#include "support/Settings.h"
#include "support/Text.h"

#include <cmath>
#include <cstring>
#include <set>

namespace offload::rt::cl {

static Error silence(const std::string &Server, double Seconds) {
  return {Reason::DeviceError,
          format("%s gave no answer for %g s", Server.c_str(), Seconds)};
}

static Error noThread() {
  return {Reason::NoDevice, "cannot start a thread to talk to the server"};
}

Error withDeadline(const std::string &Servers, std::function<Error()> Call) {
  static DriverThread *Runner = DriverThread::create();
  if (!Runner)
    return noThread();
  auto Outcome = std::make_shared<Error>();
  uint64_t Ticket = Runner->post([=] { *Outcome = Call(); });
  double Limit = settings().RemoteTimeout;
  return Runner->await(Ticket, Limit) ? *Outcome : silence(Servers, Limit);
}

namespace {

/// Each piece that arrives is a sign of life, so even a slow link shows some.
/// Many are under way at once, so that the link never waits for an answer.
constexpr uint64_t PieceBytes = MiB, PiecesInFlight = 16;
constexpr uint64_t MostQueuedBytes = 32 * MiB;
/// A server answers nothing else while it compiles.
constexpr double BuildPatience = 6;

/// Part of a copy, in memory that outlives a caller who has given up.
struct Piece {
  explicit Piece(uint64_t Bytes) : Bytes(Bytes), Data(new char[Bytes]) {}

  uint64_t Bytes;
  std::unique_ptr<char[]> Data; // NOLINT(*-avoid-c-arrays)
  Handle Done = nullptr;
};

class RemoteDevice final : public Device {
public:
  RemoteDevice(const DeviceInfo &Info, std::unique_ptr<ClDevice> Inner,
               DriverThread &Commands, DriverThread &Pings)
      : Device(Info), Inner(std::move(Inner)), Commands(Commands),
        Pings(Pings) {}

  Error upload(Location To, const void *From, uint64_t Bytes) override;
  Error download(void *To, Location From, uint64_t Bytes) override;
  Error copy(Location To, Location From, uint64_t Bytes) override {
    return send([=] { return Inner->copy(To, From, Bytes); });
  }
  Error fill(Location To, uint64_t Bytes, Word Pattern) override {
    return send([=] { return Inner->fill(To, Bytes, Pattern); });
  }
  Error builtin(Builtin Which, Function &Result) override {
    return ask(Result, BuildPatience,
               [=](Function &Out) { return Inner->builtin(Which, Out); });
  }
  Error launch(const Function &Entry, const Grid &Shape,
               const Arguments &Values) override {
    return send([=] { return Inner->launch(Entry, Shape, Values); });
  }
  Error submit() override {
    return send([=] { return Inner->submit(); });
  }
  Error finish() override {
    bool Nothing;
    return ask(Nothing, 1, [=](bool &) { return Inner->finish(); });
  }

protected:
  Error allocateMemory(uint64_t Bytes, Word &Memory) override {
    return ask(Memory, 1,
               [=](Word &Out) { return Inner->allocateMemory(Bytes, Out); });
  }
  void freeMemory(Word Memory) override {
    Commands.post([=] { Inner->freeMemory(Memory); });
  }
  Error buildModule(std::string_view Image, void *&Module) override {
    std::string Spirv(Image);
    return ask(Module, BuildPatience,
               [=](Handle &Out) { return Inner->buildModule(Spirv, Out); });
  }
  Error findFunction(void *Module, const char *Name,
                     Function &Result) override {
    return ask(Result, 1, [=, Copy = std::string(Name)](Function &Out) {
      return Inner->findFunction(Module, Copy.c_str(), Out);
    });
  }

private:
  /// Queues a command. Its failure shows later, as the loss of the device.
  template <typename Command> Error send(Command Run, uint64_t Bytes = KiB) {
    if (isLost())
      return whyLost();
    uint64_t Ticket = Commands.post([=] {
      if (Error Failed = isLost() ? Error() : withRetry(*Inner, Run))
        (void)lose(Failed);
    });
    if ((Queued += Bytes) < MostQueuedBytes)
      return {};
    return await(Ticket, 1);
  }

  template <typename Value, typename Query>
  Error ask(Value &Result, double Patience, Query Run) {
    if (isLost())
      return whyLost();
    auto Reply = std::make_shared<std::pair<Value, Error>>();
    uint64_t Ticket = Commands.post([=] {
      if (!isLost())
        Reply->second = Run(Reply->first);
    });
    OFFLOAD_TRY(await(Ticket, Patience));
    if (Inner->isLost())
      return lose(Inner->whyLost());
    Result = std::move(Reply->first);
    return Reply->second;
  }

  Error await(uint64_t Ticket, double Patience);
  Error retire(const std::shared_ptr<Piece> &Sent);
  Error lose(const Error &Why) {
    return markLost(
        {Reason::DeviceError, info().Server + ": " + Why.message()});
  }

  std::unique_ptr<ClDevice> Inner;
  DriverThread &Commands, &Pings;
  std::set<std::shared_ptr<Piece>> InFlight; ///< For the driver thread only.
  std::atomic<uint64_t> Queued = 0, Pinged = 0, Answered = 0;
};

} // namespace

/// A kernel may run for hours, so only silence counts: no command finishes,
/// and no ping comes back.
Error RemoteDevice::await(uint64_t Ticket, double Patience) {
  double Limit = settings().RemoteTimeout, LastSign = now();
  uint64_t Signs = Commands.done() + Answered;
  while (!Commands.await(Ticket, Limit / 8) && !isLost()) {
    if (!Inner->isAvailable())
      return lose(
          {Reason::DeviceError, "the server has closed the connection"});
    if (uint64_t Now = Commands.done() + Answered;
        std::exchange(Signs, Now) != Now)
      LastSign = now();
    else if (now() - LastSign > Limit * Patience)
      return markLost(silence(info().Server, Limit * Patience));
    if (Pings.done() >= Pinged)
      Pinged = Pings.post([this] { Answered += !Inner->ping(); });
  }
  Queued = 0;
  return isLost() ? whyLost() : Error();
}

Error RemoteDevice::retire(const std::shared_ptr<Piece> &Sent) {
  OFFLOAD_TRY(Inner->await(Sent->Done));
  InFlight.erase(Sent);
  return {};
}

Error RemoteDevice::upload(Location To, const void *From, uint64_t Bytes) {
  std::deque<std::shared_ptr<Piece>> Window;
  for (uint64_t At = 0; At < Bytes || !Window.empty();) {
    if (At == Bytes || Window.size() == PiecesInFlight) {
      OFFLOAD_TRY(
          send([this, Oldest = Window.front()] { return retire(Oldest); }));
      Window.pop_front();
      continue;
    }
    auto Next =
        Window.emplace_back(new Piece(std::min(PieceBytes, Bytes - At)));
    std::memcpy(Next->Data.get(), static_cast<const char *>(From) + At,
                Next->Bytes);
    auto Start = [=] {
      InFlight.insert(Next);
      return Inner->startUpload(To + At, Next->Data.get(), Next->Bytes,
                                Next->Done);
    };
    OFFLOAD_TRY(send(Start, Next->Bytes));
    At += Next->Bytes;
  }
  return {};
}

Error RemoteDevice::download(void *To, Location From, uint64_t Bytes) {
  std::deque<std::shared_ptr<Piece>> Window;
  for (uint64_t Asked = 0, At = 0; At < Bytes; Window.pop_front()) {
    for (; Asked < Bytes && Window.size() < PiecesInFlight;
         Asked += Window.back()->Bytes) {
      auto Next =
          Window.emplace_back(new Piece(std::min(PieceBytes, Bytes - Asked)));
      OFFLOAD_TRY(send([=] {
        InFlight.insert(Next);
        return Inner->startDownload(Next->Data.get(), From + Asked, Next->Bytes,
                                    Next->Done);
      }));
    }
    bool Nothing;
    std::shared_ptr<Piece> Oldest = Window.front();
    OFFLOAD_TRY(ask(Nothing, 1, [=](bool &) { return retire(Oldest); }));
    std::memcpy(static_cast<char *>(To) + At, Oldest->Data.get(),
                Oldest->Bytes);
    At += Oldest->Bytes;
  }
  return {};
}

static Error measureLink(ClDevice &Remote, DeviceInfo &Info) {
  std::vector<char> Sample(MiB);
  Word Memory;
  OFFLOAD_TRY(Remote.allocateMemory(Sample.size(), Memory));
  Error Failed = Remote.fill({Memory, 0}, Sample.size(), 0);
  auto Fastest = [&](uint64_t Bytes) {
    double Best = HUGE_VAL;
    for (int Round = 0; Round < 2 && !Failed; ++Round) {
      double Start = now();
      Failed = Remote.download(Sample.data(), {Memory, 0}, Bytes);
      Best = std::min(Best, now() - Start);
    }
    return Best;
  };
  Info.LinkSeconds = Fastest(sizeof(Word));
  Info.LinkBytesPerSecond = double(Sample.size()) / Fastest(Sample.size());
  Remote.freeMemory(Memory);
  return Failed;
}

Error openRemote(const Driver &Cl, Handle Platform, Handle Id,
                 const DeviceInfo &Info, std::unique_ptr<Device> &Result) {
  struct Opened {
    DeviceInfo Info;
    std::unique_ptr<ClDevice> Inner;
  };
  auto State = std::make_shared<Opened>(Opened{Info, nullptr});
  OFFLOAD_TRY(withDeadline(Info.Server, [=, &Cl] {
    OFFLOAD_TRY(ClDevice::open(Cl, Platform, Id, Info, State->Inner));
    return measureLink(*State->Inner, State->Info);
  }));
  DriverThread *Commands = DriverThread::create(),
               *Pings = DriverThread::create();
  if (!Commands || !Pings)
    return noThread();
  Result = std::make_unique<RemoteDevice>(State->Info, std::move(State->Inner),
                                          *Commands, *Pings);
  return {};
}

} // namespace offload::rt::cl
