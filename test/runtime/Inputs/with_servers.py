"""Runs a command with OFFLOAD_REMOTE naming fresh pocld servers on loopback.

pocld opens a port on every interface, so start this under `unshare -rn`.
"""

import argparse
import fcntl
import os
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
PATIENCE_S = 100


def raise_loopback():
    if [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))]:
        sys.exit("this needs a network namespace of its own")
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def wait_until(holds, what):
    deadline = time.monotonic() + PATIENCE_S
    while not holds():
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting for {what}")
        time.sleep(0.01)


def start_server(port):
    server = subprocess.Popen(
        ["pocld", "-a", "127.0.0.1", "-p", str(port)],
        env={**os.environ, "POCL_CPU_MAX_CU_COUNT": "1"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    # Connecting to find out would look like a client.
    listening = f"0100007F:{port + 1:04X} 00000000:0000 0A"
    wait_until(lambda: listening in Path("/proc/net/tcp").read_text(), "pocld")
    return server


def run(args, servers, trace):
    ports = [11000 + 10 * index for index in range(args.servers)]
    if not args.absent:
        servers.extend(map(start_server, ports))
    env = {**os.environ, "OFFLOAD_REMOTE": ",".join(f"127.0.0.1:{port}" for port in ports)}
    if args.signal and args.after:
        env["OFFLOAD_TRACE"] = str(trace)
    elif args.signal:
        servers[-1].send_signal(signal.Signals[args.signal])
    with subprocess.Popen(args.command, env=env) as client:
        try:
            if args.after:
                wait_until(
                    lambda: trace.exists() and trace.read_text().count('"kernel"') >= args.after,
                    "kernels to run",
                )
                servers[-1].send_signal(signal.Signals[args.signal])
            return client.wait(PATIENCE_S)
        finally:
            client.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--servers", type=int, default=1)
    parser.add_argument("--absent", action="store_true", help="name servers, but start none")
    parser.add_argument("--signal", help="send this to the last server, such as SIGKILL")
    parser.add_argument("--after", type=int, default=0, help="once this many kernels have run")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    raise_loopback()
    servers = []
    try:
        with tempfile.TemporaryDirectory() as scratch:
            return run(args, servers, Path(scratch, "trace.json"))
    finally:
        for server in servers:
            server.kill()


if __name__ == "__main__":
    sys.exit(main())
