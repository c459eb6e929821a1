"""Times a filter behind a socket, sending and receiving at once over one connection.

Usage: socket_client.py HOST PORT BYTES INPUT OUTPUT

It sends INPUT in messages of BYTES, each once the last has come back, and writes the replies to
OUTPUT. It prints the median seconds of all but the first, which is the warm-up.
"""

import socket
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def receive(connection: socket.socket, reply: memoryview) -> None:
    if connection.recv_into(reply, flags=socket.MSG_WAITALL) != len(reply):
        sys.exit("error: the server closed the connection")


def main() -> None:
    host = sys.argv[1]
    port, size = map(int, sys.argv[2:4])
    messages = memoryview(Path(sys.argv[4]).read_bytes())
    # A copy, so that no page is first touched while the clock runs.
    replies = memoryview(bytearray(messages))
    seconds = []
    with ThreadPoolExecutor(1) as sender, socket.create_connection((host, port)) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for offset in range(0, len(messages), size):
            start = time.perf_counter()
            sent = sender.submit(connection.sendall, messages[offset : offset + size])
            receive(connection, replies[offset : offset + size])
            seconds.append(time.perf_counter() - start)
            sent.result()
    Path(sys.argv[5]).write_bytes(replies)
    print(f"{statistics.median(seconds[1:]):.6f}")


if __name__ == "__main__":
    main()
