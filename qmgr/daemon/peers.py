"""Asks the kernel who is at the other end of a Unix socket."""

import grp
import os
import pwd
import socket
import struct
import sys
from functools import cache

if sys.platform == "darwin":
    _SOL_LOCAL, _LOCAL_PEERCRED, _LOCAL_PEERPID = 0, 1, 2
    _XUCRED = struct.Struct("IIh16I")

    def peer_of(connection: socket.socket) -> tuple[int, int]:
        """The peer's process id and user id."""
        credentials = connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERCRED, _XUCRED.size)
        return connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID), _XUCRED.unpack(credentials)[1]

else:
    _UCRED = struct.Struct("iII")

    def peer_of(connection: socket.socket) -> tuple[int, int]:
        """The peer's process id and user id."""
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _UCRED.size)
        pid, uid, _ = _UCRED.unpack(credentials)
        return pid, uid


@cache
def user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


def groups_of(uid: int) -> tuple[str, ...]:
    """Never empty: a user that the system does not know is in a group named by its number."""
    try:
        entry = pwd.getpwuid(uid)
    except KeyError:
        return (str(uid),)
    return tuple(map(_group_name, os.getgrouplist(entry.pw_name, entry.pw_gid)))


def _group_name(gid: int) -> str:
    try:
        return grp.getgrgid(gid).gr_name
    except KeyError:
        return str(gid)
