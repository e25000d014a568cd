"""A command on a pseudo-terminal of its own, as its user would see it."""

import contextlib
import fcntl
import os
import pty
import re
import select
import signal
import struct
import termios
import time


class Terminal:
    """Its waits have a limit only so that a failing test ends."""

    def __init__(self, case, *command, cwd=None, **environment):
        environment = {"PATH": os.environ["PATH"], "TERM": "xterm", **environment}
        self.output = ""
        self.read_to = 0
        self.status = None
        self.pid, self.descriptor = pty.fork()
        if self.pid == 0:
            try:
                for key in (signal.SIGINT, signal.SIGTSTP):  # A job in the background may ignore them.
                    signal.signal(key, signal.SIG_DFL)
                fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 24, 200, 0, 0))
                os.chdir(cwd or case.folder)
                words = [str(word) for word in command]
                os.execvpe(words[0], words, {name: str(value) for name, value in environment.items()})
            finally:
                os._exit(127)
        case.addCleanup(self.close)

    def type(self, text):
        os.write(self.descriptor, text.encode())

    def read(self, deadline):
        """Says whether the terminal is still open."""
        is_ready = select.select([self.descriptor], [], [], max(0, deadline - time.monotonic()))[0]
        assert is_ready and time.monotonic() < deadline, f"still waiting, after {self.output!r}"
        with contextlib.suppress(OSError):
            text = os.read(self.descriptor, 65536).decode(errors="replace")
            self.output += text
            return bool(text)
        return False

    def expect(self, pattern):
        """The first match after the last one."""
        deadline = time.monotonic() + 60
        while not (match := re.compile(pattern).search(self.output, self.read_to)):
            assert self.read(deadline), f"no {pattern!r} in {self.output!r}"
        self.read_to = match.end()
        return match

    def finish(self):
        """Reads the rest, and gives the exit status, or the negative of a signal."""
        deadline = time.monotonic() + 60
        while self.read(deadline):
            pass
        self.status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self.status

    def close(self):
        if self.status is None:
            os.kill(self.pid, signal.SIGKILL)
            os.waitpid(self.pid, 0)
        os.close(self.descriptor)
