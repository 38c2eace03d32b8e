"""Keeps a process, and all that it starts, off the network, with a seccomp filter.

It guards against accidents, and is no prison: files and Unix sockets stay open to it. It runs in
the user's interpreter, so it imports nothing of Sixway's.
"""

import os
import sys

# The kernel's number for the architecture, and that of its call `socket`.
_MACHINES = {"x86_64": (0xC000003E, 41), "aarch64": (0xC00000B7, 198)}
_IO_URING_SETUP, _FIRST_X32_CALL = 425, 0x40000000
_AF_UNIX, _AF_NETLINK, _ENOSYS, _ENETUNREACH = 1, 16, 38, 101
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000
_SET_NO_NEW_PRIVS, _SET_SECCOMP, _FILTER = 38, 22, 2


def can_be_enforced() -> bool:
    """Say whether this system can keep a process off the network."""
    return sys.platform == "linux" and os.uname().machine in _MACHINES and sys.maxsize > 2**32


def enforce() -> bool:
    """Keep this process off the network from now on, and say whether that worked."""
    if not can_be_enforced():
        return False
    try:
        import ctypes
        import struct
    except ImportError:
        return False
    architecture, socket = _MACHINES[os.uname().machine]
    # Each has an operation, how many to skip if it holds and if it does not, and a value.
    steps = [
        (_LOAD, 0, 0, 4),
        (_IF_EQUAL, 0, 9, architecture),
        (_LOAD, 0, 0, 0),
        (_IF_AT_LEAST, 7, 0, _FIRST_X32_CALL),
        (_IF_EQUAL, 6, 0, _IO_URING_SETUP),  # It can make sockets too.
        (_IF_EQUAL, 0, 4, socket),
        (_LOAD, 0, 0, 16),
        (_IF_EQUAL, 2, 0, _AF_UNIX),
        (_IF_EQUAL, 1, 0, _AF_NETLINK),
        (_RETURN, 0, 0, _FAIL | _ENETUNREACH),
        (_RETURN, 0, 0, _ALLOW),
        (_RETURN, 0, 0, _FAIL | _ENOSYS),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = ctypes.create_string_buffer(struct.pack("HP", len(steps), ctypes.addressof(code)))
    prctl = ctypes.CDLL(None).prctl
    prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
    if prctl(_SET_NO_NEW_PRIVS, 1, 0, 0, 0):
        return False
    return not prctl(_SET_SECCOMP, _FILTER, ctypes.addressof(program), 0, 0)
