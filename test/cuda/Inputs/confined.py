"""Checks that offload-serve, with no options, listens on nothing but loopback.

This runs beside it, in a network namespace whose only other address is this test's own.
"""

import socket
import subprocess
import sys
from pathlib import Path

OWN_ADDRESS = "192.0.2.1"
LOOPBACK, LISTENING = "0100007F", "0A"

subprocess.run(["ip", "address", "add", f"{OWN_ADDRESS}/32", "dev", "lo"], check=True)
# A client makes sure that the server has done all of its start.
subprocess.run(sys.argv[1:], check=True)

rows = [
    row.split()
    for table in Path("/proc/net").glob("tcp*")
    for row in table.read_text().splitlines()[1:]
]
listeners = sorted(row[1] for row in rows if row[3] == LISTENING)
if listeners != [f"{LOOPBACK}:{port:04X}" for port in (11000, 11001)]:
    sys.exit(f"the listening sockets are {listeners}")
for port in (11000, 11001, 11002):
    with socket.socket() as probe:
        if probe.connect_ex((OWN_ADDRESS, port)) == 0:
            sys.exit(f"port {port} is open on {OWN_ADDRESS}")
