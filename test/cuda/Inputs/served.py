"""Runs a command with OFFLOAD_REMOTE naming fresh instances of offload-serve.

Start this under `unshare -rn`, so that it has a network of its own.
"""

import argparse
import contextlib
import os
import queue
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import simulator

sys.path.insert(0, str(Path(__file__).parents[2] / "runtime/Inputs"))
from with_servers import PATIENCE_S, raise_loopback  # noqa: E402


def start_server(stack, options, env):
    server = subprocess.Popen(
        ["offload-serve", *options], env=env, stdout=subprocess.PIPE, text=True
    )
    stack.enter_context(server)
    stack.callback(server.terminate)
    for line in server.stdout:
        if "OFFLOAD_REMOTE=" in line:
            return line.split("=")[1].strip()
    sys.exit("offload-serve did not start")


class SlowLink:
    """Forwards two ports, as an SSH tunnel would, and delays the server's answers.

    A round trip is a request that follows an answer, so its count shows how often the client
    waited. The delay only has to be longer than the client takes to queue what it can.
    """

    def __init__(self, port, target, delay):
        self.delay, self.round_trips, self.answered = delay, 0, False
        for offset in (0, 1):
            listener = socket.create_server(("127.0.0.1", port + offset))
            self.spawn(self.accept, listener, target + offset)

    def spawn(self, function, *arguments):
        def run():
            with contextlib.suppress(OSError):
                function(*arguments)

        threading.Thread(target=run, daemon=True).start()

    def accept(self, listener, target):
        client, server = listener.accept()[0], socket.create_connection(("127.0.0.1", target))
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        answers = queue.Queue()
        self.spawn(self.ask, client, server)
        self.spawn(self.answer, answers, client)
        while data := server.recv(1 << 20):
            answers.put((time.monotonic() + self.delay, data))

    def ask(self, client, server):
        while data := client.recv(1 << 20):
            self.round_trips += self.answered
            self.answered = False
            server.sendall(data)

    def answer(self, answers, client):
        while True:
            due, data = answers.get()
            time.sleep(max(due - time.monotonic(), 0))
            self.answered = True
            client.sendall(data)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--simulator", type=Path, help="the servers' driver; default: the CPU")
    parser.add_argument("--servers", type=int, default=1)
    parser.add_argument("--most-round-trips", type=int, help="through a link with a delay")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    raise_loopback()
    env = os.environ | simulator.settings(args.simulator, args.log)
    env |= {"POCL_CPU_MAX_CU_COUNT": "1", "GPUSIM_PTXAS": "none"}
    with contextlib.ExitStack() as stack:
        options = [] if args.simulator else ["--cpu"]
        remote = ",".join(
            start_server(stack, [*options, f"--port={11000 + 10 * n}"] if n else options, env)
            for n in range(args.servers)
        )
        if args.most_round_trips:
            link, remote = SlowLink(12000, 11000, delay=0.02), "127.0.0.1:12000"
        client = os.environ | {"OFFLOAD_REMOTE": remote}
        status = subprocess.run(args.command, env=client, timeout=PATIENCE_S).returncode
    if complaints := simulator.complaints(args.log):
        sys.exit(f"the simulator complained:\n{complaints}")
    if args.most_round_trips and link.round_trips > args.most_round_trips:
        sys.exit(f"{link.round_trips} round trips, but at most {args.most_round_trips} wanted")
    return status


if __name__ == "__main__":
    sys.exit(main())
