"""Runs a PySpark driver or worker with its own files staged, and its other writes, subprocesses and connections refused.

The agent starts it through sparklift_start.py.
Python 3.7 has no audit hooks, so the functions are wrapped; later versions get a hook as well,
which also sees what C code opens through Python.
"""

import _posixsubprocess
import functools
import importlib.machinery
import io
import logging
import os
import re
import runpy
import shutil
import socket
import subprocess
import sys
import sysconfig
import types
from typing import Any, Callable, Dict, Iterator, List, NoReturn, Optional, Set, Tuple

import sparklift_arrow
import sparklift_boto
import sparklift_commands
import sparklift_sites
from sparklift_http import IS_WORKER, Requests
from sparklift_overlay import WRITE_FLAGS, Overlay, real_files
from sparklift_sqlite import Databases, split_uri

JOURNAL = os.open(os.environ["SPARKLIFT_JOURNAL"], os.O_WRONLY | os.O_APPEND)
WRITABLE = os.environ["SPARKLIFT_WRITABLE"].split("\n")
TRUST = "trust:"
# Each entry by the name that it allows. A trusted one comes first.
ENTRIES = sorted(filter(None, os.environ["SPARKLIFT_ALLOWED"].split("\n")), key=lambda entry: not entry.startswith(TRUST))
ALLOWED = [(re.sub("^" + TRUST, "", entry), entry) for entry in ENTRIES]
STANDARD_LIBRARY = os.path.realpath(os.path.dirname(os.__file__))
STANDARD_EXTENSIONS = [os.path.join(STANDARD_LIBRARY, "lib-dynload"), sysconfig.get_config_var("DESTSHARED") or ""]
DEVICES = ("/dev/null", "/dev/stdout", "/dev/stderr")

# Native code that only computes, that writes through Python's own files, or whose ways out are guarded below.
COMPUTING = """numpy pandas scipy sklearn numexpr bottleneck pyarrow.lib pyarrow._compute pyarrow._fs pyarrow._hdfsio
    yaml _yaml markupsafe simplejson ujson regex zstandard psutil google._upb google.protobuf charset_normalizer _brotli
    orjson rapidjson msgpack fastavro fastparquet cramjam lz4 snappy xxhash mmh3 pydantic pydantic_core rpds wrapt greenlet
    sqlalchemy pendulum ciso8601 rapidfuzz statsmodels multidict yarl frozenlist propcache psycopg2._psycopg
    aiohttp google_crc32c cryptography _cffi_backend grpc._cython.cygrpc""".split()
# Native code within those that opens files by itself.
OPENING_FILES = ("scipy.io._fast_matrix_market",)
# They load libraries through ctypes only to compute, or to count and limit threads.
COMPUTING_THROUGH_CTYPES = ("numpy", "scipy", "sklearn", "pandas", "numexpr", "threadpoolctl", "joblib", "mkl")
# The parts of the standard library that open files in C.
STANDARD_DATABASES = ("_dbm", "_gdbm")
# They start uname or ldconfig to learn about the machine.
PROBING = ("platform", "uuid", "ctypes.util", "numpy.testing")
# They start an interpreter that only removes multiprocessing's semaphores.
TRACKING = ("multiprocessing.resource_tracker", "multiprocessing.semaphore_tracker")
# They ask for the job's own credentials and region.
CREDENTIAL_SOURCES = ("botocore.credentials", "botocore.tokens", "botocore.configprovider")
# The head of a request that reads, or that opens a proxy's tunnel, with no body. It may come in pieces.
HTTP_READ = re.compile(rb"(?:(GET|HEAD|CONNECT) \S+ HTTP/1\.[01]\r\n(?:[^\r\n]+\r\n)*)?(?:\r\n)?")
# What makes a shell's command line more than one program with its arguments.
SHELL_SYNTAX = re.compile(r"[;&|<>`\n]|\$\(")
HTTP_REQUEST = re.compile(rb"([A-Z]+) \S+ HTTP/")

Check = Callable[..., None]
# The guarded form of each function, by the real one's id.
GUARDED: Dict[int, Any] = {}
# The entry and the address of the connections that may only read, by their port or their socket's file.
WATCHED: Dict[Any, Tuple[str, str]] = {}
JOURNALED: Set[Tuple[str, str]] = set()


def journal(*fields: str) -> None:
    escaped = [field.replace("%", "%25").replace("\t", "%09").replace("\n", "%0A") for field in fields]
    os.write(JOURNAL, ("\t".join(escaped) + "\n").encode("utf-8", "surrogateescape"))


def refuse(action: str) -> NoReturn:
    """Journals the refusal first, since the job may catch the error. It proposes no entry, since each could let a write through."""
    journal("refused", action)
    raise PermissionError("sparklift refused this in an isolated run: " + action)


def admit(matches: Callable[[str], bool], action: str) -> str:
    """Returns the entry whose name matches, or refuses the action."""
    for name, entry in ALLOWED:
        if matches(name):
            return entry
    refuse(action)


def journal_use(effect: str, entry: str, action: str, *details: str) -> None:
    if (effect, action) not in JOURNALED:
        JOURNALED.add((effect, action))
        journal("allowed", effect, entry, action, *details)


def is_inside(name: str, parents: Any, separator: str) -> bool:
    return any(name == parent or name.startswith(parent + separator) for parent in parents if parent)


def callers() -> Iterator[Dict[str, Any]]:
    """Yields the globals of each frame outside this file, innermost first."""
    frame: Any = sys._getframe()
    while frame is not None:
        if frame.f_globals is not globals():
            yield frame.f_globals
        frame = frame.f_back


def called_through(modules: Any) -> bool:
    return any(is_inside(str(caller.get("__name__")), modules, ".") for caller in callers())


@real_files()
def resolve(path: Any, dir_fd: Optional[int], follow: bool) -> str:
    name = os.fsdecode(path)
    if dir_fd is not None and not os.path.isabs(name):
        name = os.path.join(os.path.realpath("/dev/fd/{}".format(dir_fd)), name)
    folder, last = os.path.split(name)
    if follow or last in ("", ".", ".."):
        return str(os.path.realpath(name))
    return str(os.path.join(os.path.realpath(folder), last))


@real_files()
def check_write(path: Any, dir_fd: Optional[int] = None, follow: bool = True) -> None:
    if isinstance(path, int):
        path = "/dev/fd/{}".format(path)
    elif os.fsdecode(path) in DEVICES:
        return
    real = resolve(path, dir_fd, follow)
    if not is_inside(real, WRITABLE, "/"):
        entry = admit(lambda name: is_in_folder(real, name), "a write to {} from Python".format(real))
        journal_use("write", entry, real, str(os.path.lexists(real)).lower())


def is_in_folder(path: str, name: str) -> bool:
    return os.path.isabs(name) and is_inside(path, [os.path.realpath(name)], "/")


def check_open(file: Any, mode: str = "r", *_: Any, **__: Any) -> None:
    if not isinstance(file, int) and set(mode) & set("wax+"):
        check_write(file)


def check_os_open(path: Any, flags: int, *_: Any, dir_fd: Optional[int] = None, **__: Any) -> None:
    if flags & WRITE_FLAGS:
        check_write(path, dir_fd)


def check_change(path: Any, *_: Any, dir_fd: Optional[int] = None, **__: Any) -> None:
    check_write(path, dir_fd)


def check_entry(path: Any, *_: Any, dir_fd: Optional[int] = None, **__: Any) -> None:
    check_write(path, dir_fd, follow=False)


@real_files()
def check_mkdir(path: Any, *_: Any, dir_fd: Optional[int] = None, **__: Any) -> None:
    if not os.path.exists(resolve(path, dir_fd, follow=False)):
        check_entry(path, dir_fd=dir_fd)


def check_both(src: Any, dst: Any, *, src_dir_fd: Optional[int] = None, dst_dir_fd: Optional[int] = None, **_: Any) -> None:
    check_entry(src, dir_fd=src_dir_fd)
    check_entry(dst, dir_fd=dst_dir_fd)


def check_symlink(src: Any, dst: Any, *_: Any, dir_fd: Optional[int] = None, **__: Any) -> None:
    check_entry(dst, dir_fd=dir_fd)


def check_program(args: Any, *_: Any, **options: Any) -> None:
    is_line = isinstance(args, (str, bytes, os.PathLike))
    words = os.fsdecode(args).split() if is_line else list(args)
    name = os.path.basename(os.fsdecode(words[0])) if words else ""
    line = args if is_line else words[0] if words and options.get("shell") else ""
    if SHELL_SYNTAX.search(os.fsdecode(line)):
        name = "sh"
    if not called_through(PROBING) and not sparklift_commands.is_starting():
        entry = admit(lambda allowed: allowed == "program:" + name, "a subprocess, " + name)
        journal_use("unseen", entry, "the program " + name)


def check_fork_exec(args: Any, *_: Any) -> None:
    """multiprocessing and joblib start their interpreters past Popen."""
    if next(callers()).get("__name__") != "subprocess" and not called_through(TRACKING):
        check_program(args)


def check_library(path: Any, *_: Any) -> None:
    """ctypes loads native code past the importer. No name stands for the interpreter itself, which ctypes opens as it loads."""
    outside = (str(caller.get("__name__")) for caller in callers())
    loader = next((module for module in outside if not is_inside(module, ["ctypes"], ".")), "")
    if path is None or is_inside(loader, [*COMPUTING_THROUGH_CTYPES, *PROBING], "."):
        return
    action = "the native library {} of {}".format(os.path.basename(os.fsdecode(path)), loader)
    journal_use("unseen", admit(lambda name: called_through([name]), action), action)


def check_database(name: str) -> None:
    if name.startswith("file:"):
        name, _ = split_uri(name)
    if name not in ("", ":memory:"):
        check_write(name)


def addresses_of(entry: str) -> List[str]:
    """Spells an entry of the form host:port with each address of the host."""
    host, _, port = entry.rpartition(":")
    try:
        return ["{}:{}".format(*found[4]) for found in socket.getaddrinfo(host, int(port))]
    except (OSError, ValueError):
        return []


def is_sparks_connection() -> bool:
    for caller in callers():
        module = str(caller.get("__name__"))
        if is_inside(module, ("py4j", "pyspark"), "."):
            return True
        if module not in ("socket", "ssl"):  # a task's function may be urlopen itself
            break
    return False


def port_of(address: Any) -> Any:
    return address[1] if isinstance(address, tuple) else address


def check_connection(_: socket.socket, address: Any) -> None:
    if address == sparklift_commands.GATEWAY or is_sparks_connection() or called_through(CREDENTIAL_SOURCES):
        return
    target = "{}:{}".format(*address) if isinstance(address, tuple) else str(address)
    action = "a connection to {} from Python".format(target)
    entry = admit(lambda name: name == target or called_through([name]) or target in addresses_of(name), action)
    if entry.startswith(TRUST):
        journal_use("unseen", entry, action)
    WATCHED[port_of(address)] = (entry, target)


def check_sent(connection: socket.socket, data: Any, *_: Any, **__: Any) -> None:
    try:
        peer = connection.getpeername()
    except OSError:
        return  # the send fails as well
    check_message(peer, data)


def check_datagram(connection: socket.socket, data: Any, *rest: Any) -> None:
    check_connection(connection, rest[-1])
    check_message(rest[-1], data)


def check_pieces(connection: socket.socket, pieces: Any, ancillary: Any = (), flags: int = 0, address: Any = None) -> None:
    data = b"".join(pieces) if isinstance(pieces, (list, tuple)) else None  # an iterator can be read only once
    if address is None:
        check_sent(connection, data)
    else:
        check_datagram(connection, data, address)


def check_message(peer: Any, data: Any) -> None:
    """Keeps an allowed connection to HTTP requests that read. Only a trusted one may speak another protocol."""
    if port_of(peer) not in WATCHED or called_through(CREDENTIAL_SOURCES):
        return
    entry, target = WATCHED[port_of(peer)]
    message = bytes(data) if isinstance(data, (bytes, bytearray, memoryview)) else b"?"
    read, request = HTTP_READ.fullmatch(message), HTTP_REQUEST.match(message)
    action = "an HTTP {} to {}".format(request.group(1).decode(), target) if request else "what Python sends to " + target
    if read and request:
        journal_use("read", entry, action)
    elif request or not (read or entry.startswith(TRUST)):
        refuse(action + ", since an allowed connection may only read")


class Checked:
    """A function with a check before it. Like a built-in, and unlike a closure, it does not bind as a method."""

    def __init__(self, function: Any, check: Check, module: str) -> None:
        self.function, self.check = function, check
        self.__name__, self.__module__ = function.__name__, module

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.check(*args, **kwargs)
        return self.function(*args, **kwargs)

    def __reduce__(self) -> str:
        """A closure that names the function gets the worker's own guarded one."""
        return str(self.__name__)


def guard(owner: Any, names: str, check: Check) -> None:
    for name in names.split():
        if hasattr(owner, name):
            function = getattr(owner, name)
            GUARDED[id(function)] = Checked(function, check, owner.__name__)


def replace_functions(replacements: Dict[int, Any], spared: Tuple[str, ...] = ()) -> None:
    """Also reaches the modules that took a function before this one ran, as pathlib does when a .pth file imports it."""
    modules = [module for module in sys.modules.values() if isinstance(module, types.ModuleType) and module.__name__ not in spared]
    classes = [value for module in modules for value in vars(module).values() if isinstance(value, type)]
    for holder in (*modules, *classes):
        for name, value in list(vars(holder).items()):
            if id(value) in replacements:
                setattr(holder, name, replacements[id(value)])


def guard_method(owner: Any, name: str, check: Check) -> None:
    method = getattr(owner, name)

    def checked(self: Any, *args: Any, **kwargs: Any) -> Any:
        check(self, *args, **kwargs)
        return method(self, *args, **kwargs)

    setattr(owner, name, checked)


class GuardedFileIO(io.FileIO):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        check_open(*args, **kwargs)
        super().__init__(*args, **kwargs)


def guard_native_class(module: Any, name: str, checks: Dict[str, Check]) -> None:
    """A native class cannot be changed, so a subclass takes its name."""
    guarded = type(name, (getattr(module, name),), {"__module__": module.__name__})
    for method, check in checks.items():
        if hasattr(guarded, method):
            guard_method(guarded, method, check)
    setattr(module, name, guarded)


def needing_entry(native_module: str, action: str) -> Check:
    """Returns the check of a call that goes on in native code, where no guard sees it."""

    def check(*_: Any, **__: Any) -> None:
        journal_use("unseen", admit(lambda name: is_inside(native_module, [name], "."), action), action)

    return check


def guard_ways_out(module: Any) -> None:
    """These modules connect or load libraries from C, so the calls that would are checked."""
    name = module.__name__
    if name == "psycopg2._psycopg":
        check = needing_entry(name, "a connection of psycopg2")
        module._connect = Checked(module._connect, check, name)
        for connection in ("connection", "ReplicationConnection"):
            guard_native_class(module, connection, {"__init__": check})
    elif name == "grpc._cython.cygrpc":
        for end in {"Channel", "AioChannel", "Server", "AioServer"} & vars(module).keys():
            guard_native_class(module, end, {"__new__": needing_entry(name, "a connection of gRPC")})
    elif name == "_cffi_backend":
        check = needing_entry(name, "a native library through _cffi_backend")
        module.load_library = Checked(module.load_library, check, name)
        guard_native_class(module, "FFI", {"dlopen": check})


def guard_pyopenssl(module: Any) -> None:
    """It sends from C, past the check that keeps an allowed connection to reading."""
    guard_method(module.Connection, "__init__", needing_entry("cryptography.hazmat.bindings._rust", "a connection of pyOpenSSL"))


def guard_aiohttp(module: Any) -> None:
    """asyncio sends what it has already encrypted, so the method is checked here."""

    def check(_: Any, method: str, *__: Any, **___: Any) -> None:
        if method.upper() not in ("GET", "HEAD"):
            refuse("an HTTP {} through aiohttp".format(method.upper()))

    guard_method(module.ClientSession, "_request", check)


def guard_native_modules(overlay: Overlay) -> None:
    def turn(path: str, flags: int) -> str:
        with real_files():
            turned = str(overlay.path_to_open(path, flags))
        check_os_open(turned, flags)
        return turned

    arrow = sparklift_arrow.Arrow(turn, refuse)
    create = importlib.machinery.ExtensionFileLoader.create_module
    execute = importlib.machinery.ExtensionFileLoader.exec_module

    def checked(loader: Any, spec: Any) -> Any:
        is_standard = is_inside(os.path.realpath(spec.origin), STANDARD_EXTENSIONS, "/") and spec.name not in STANDARD_DATABASES
        only_computes = is_inside(spec.name, COMPUTING, ".") and not is_inside(spec.name, OPENING_FILES, ".")
        if not is_standard and not only_computes and not sparklift_arrow.is_staged(spec.name):
            action = "the native library " + spec.name
            journal_use("unseen", admit(lambda name: is_inside(spec.name, [name], "."), action), action)
        return create(loader, spec)

    def executed(loader: Any, module: Any) -> None:
        execute(loader, module)
        arrow.enter(module)
        guard_ways_out(module)

    setattr(importlib.machinery.ExtensionFileLoader, "create_module", checked)  # noqa: B010
    setattr(importlib.machinery.ExtensionFileLoader, "exec_module", executed)  # noqa: B010


def guard_allowed_connections() -> None:
    for name in ("send", "sendall", "sendfile"):
        guard_method(socket.socket, name, check_sent)
    # Native code is out of sight, but PostgreSQL's reads this.
    os.environ["PGOPTIONS"] = os.environ.get("PGOPTIONS", "") + " -c default_transaction_read_only=on"
    try:
        import ssl
    except ImportError:
        return
    for name in ("send", "write"):
        guard_method(ssl.SSLSocket, name, check_sent)


def guard_ctypes() -> None:
    try:
        import _ctypes
    except ImportError:
        return
    guard(_ctypes, "dlopen", check_library)


def guard_sqlite(overlay: Overlay) -> None:
    try:
        import _sqlite3
    except ImportError:
        return

    def authorize(action: int, database: Optional[str], *_: Any) -> int:
        if action == _sqlite3.SQLITE_ATTACH:  # an error here denies it
            check_database("/a computed name" if database is None else database)
        return _sqlite3.SQLITE_OK

    databases = Databases(overlay, _sqlite3.Connection)

    class Connection(_sqlite3.Connection):
        def __init__(self, database: Any, *args: Any, **kwargs: Any) -> None:
            name = os.fsdecode(database)
            if not IS_WORKER and (kwargs.get("uri") or not name.startswith("file:")):
                name = databases.turn(name)
            check_database(name)
            super().__init__(name, *args, **kwargs)
            self.set_authorizer(authorize)

    GUARDED[id(_sqlite3.Connection)] = Connection
    GUARDED[id(_sqlite3.connect)] = functools.partial(_sqlite3.connect, factory=Connection)


def stage_clients() -> None:
    """Enters each client as the job imports it."""
    # botocore reads each answer, so its requests to other services go on to the guard.
    entries = Requests(journal, refuse, lambda: called_through(["botocore"])).entries()
    entries["botocore.client"] = lambda module: sparklift_boto.stage_calls(module, refuse)
    entries["OpenSSL.SSL"] = guard_pyopenssl
    entries["aiohttp.client"] = guard_aiohttp
    entries["botocore.endpoint"] = sparklift_boto.stage_requests
    # Every import passes here, also one from a zip of --py-files, whose loader has no exec_module before Python 3.10.
    importer: Any = sys.modules["importlib._bootstrap"]
    load = importer._load_unlocked

    def loaded(spec: Any) -> Any:
        module = load(spec)
        if spec.name in entries:
            entries[spec.name](module)
        return module

    importer._load_unlocked = loaded
    for name in entries.keys() & sys.modules.keys():
        entries[name](sys.modules[name])
    sparklift_commands.stage_popen()
    GUARDED[id(os.system)] = Checked(sparklift_commands.stage_script(GUARDED[id(os.system)]), lambda *_: None, "os")


def audit(event: str, args: Any) -> None:
    if event == "open" and not isinstance(args[0], int) and args[2] & WRITE_FLAGS and args[1] is not None:
        check_write(args[0])


def install() -> None:
    guard(io, "open", check_open)
    guard(os, "open", check_os_open)
    guard(os, "chmod chown truncate utime setxattr removexattr fchmod fchown", check_change)
    guard(os, "remove unlink rmdir mkfifo mknod lchown", check_entry)
    guard(os, "mkdir", check_mkdir)
    guard(os, "rename replace link", check_both)
    guard(os, "symlink", check_symlink)
    guard(os, "system execv execve posix_spawn posix_spawnp", check_program)
    guard(_posixsubprocess, "fork_exec", check_fork_exec)
    guard_method(subprocess.Popen, "__init__", lambda _, *args, **kwargs: check_program(*args, **kwargs))
    guard_method(socket.socket, "connect", check_connection)
    guard_method(socket.socket, "connect_ex", check_connection)
    guard_method(socket.socket, "sendto", check_datagram)
    guard_method(socket.socket, "sendmsg", check_pieces)
    if ALLOWED:
        guard_allowed_connections()
    stage_clients()
    overlay = make_overlay()
    guard_sqlite(overlay)
    guard_ctypes()
    if sys.version_info >= (3, 8):
        sys.addaudithook(audit)
    else:
        setattr(io, "FileIO", GuardedFileIO)  # noqa: B010
    replace_functions(GUARDED)
    install_overlay(overlay)


def make_overlay() -> Overlay:
    allowed_folders = [form(name) for name, _ in ALLOWED if os.path.isabs(name) for form in (os.path.abspath, os.path.realpath)]
    return Overlay(WRITABLE + allowed_folders, journal, lambda: called_through(["logging"]))


def install_overlay(overlay: Overlay) -> None:
    guard_native_modules(overlay)
    replace_functions(overlay.functions(), spared=("posix", "_io"))  # imports use these, and keep their speed
    # A folder's descriptor would show production's entries.
    setattr(shutil, "_use_fd_functions", False)  # noqa: B010
    if hasattr(shutil, "_rmtree_impl"):
        setattr(shutil, "_rmtree_impl", vars(shutil)["_rmtree_unsafe"])  # noqa: B010


def main(args: List[str]) -> None:
    install()
    if args[0] == "-m":
        sys.argv, sys.path[0] = args[1:], os.getcwd()
        runpy.run_module(args[1], run_name="__main__", alter_sys=True)
    else:
        sparklift_sites.install()
        journal("process", str(os.getpid()))
        logging.getLogger("py4j").setLevel(logging.WARNING)  # each version has its own chatter, which would pass for what the job prints
        sys.argv, sys.path[0] = args, os.path.dirname(os.path.realpath(args[0]))
        runpy.run_path(args[0], run_name="__main__")
