"""The status line of long work. Each program lasts until the test has seen what it waits for."""

import fcntl
import os
import re
import signal
import struct
import termios

from terminal import Terminal
from workbench import BUILD, COMMAND, Case

STUCK = (BUILD / "cpu_driver/checkers/tests/observed", "stuck")
SUMMARY = "opencudart: no findings\r\n  No kernel ran.\r\n"
LEAVE_LAST_ROW = "\x1bD\x1b[A"
ERASE = "\x1b7\x1b[r\x1b[999H\x1b[2K\x1b8"


def status(text=r"[^\x1b]*", rows=24):
    """The other rows go on scrolling, and the cursor is put back."""
    return rf"\x1b7\x1b\[1;{rows - 1}r\x1b\[{rows}H\x1b\[0;2mopencudart \d+:\d\d  {text}\x1b\[K\x1b\[m\x1b8"


class StatusLine(Case):
    def shell(self, script, **environment):
        """In the script, $0 is the command."""
        return Terminal(self, "bash", "-c", script, COMMAND, **environment)

    def test_it_leaves_the_programs_output_alone_and_is_erased_before_the_summary(self):
        terminal = self.shell("""$0 check sh -c 'printf half; read _; echo a line; exit 3'""")
        terminal.expect(status("0 kernels checked"))
        terminal.type("\n")
        self.assertEqual(terminal.finish(), 3)
        others = re.sub(status(), "", terminal.output).replace(LEAVE_LAST_ROW, "", 1)
        self.assertEqual(others, f"half\r\na line\r\n{ERASE}{SUMMARY}")
        self.assertIn(ERASE + SUMMARY, terminal.output)

    def test_it_names_the_kernel_and_follows_the_window_until_ctrl_c(self):
        terminal = Terminal(self, COMMAND, "check", *STUCK)
        terminal.expect(status(r"checking kernel 1, block 1 of 1: spin\(int volatile\*\)"))
        fcntl.ioctl(terminal.descriptor, termios.TIOCSWINSZ, struct.pack("4H", 10, 34, 0, 0))
        terminal.expect(status("checking kernel ", rows=10))
        terminal.type("\x03")
        self.assertEqual(terminal.finish(), -signal.SIGINT)
        self.assertRegex(terminal.output, re.escape(ERASE) + r"[^\x1b]*ended by a signal[^\x1b]*$")

    def test_it_gives_way_to_the_shell_and_to_a_program_that_reads_keys(self):
        program = "sh -c 'read _; stty -icanon; read _'"
        terminal = self.shell(f"set -m; $0 check {program}; echo stopped; fg")
        terminal.expect(status())
        terminal.type("\x1a")
        terminal.expect(re.escape(ERASE) + r"[^\x1b]*stopped")
        terminal.expect(re.escape(LEAVE_LAST_ROW) + status())
        terminal.type("\n")
        terminal.expect(re.escape(ERASE))
        terminal.type("\n")
        self.assertEqual(terminal.finish(), 0)

    def test_two_commands_do_not_share_the_row(self):
        terminal = self.shell("$0 check sh -c 'read _ </dev/tty' & $0 check sh -c 'read _'; wait")
        terminal.expect(status() * 5)
        self.assertEqual(terminal.output.count(LEAVE_LAST_ROW), 1)
        terminal.type("\n\n")
        self.assertEqual(terminal.finish(), 0)

    def test_where_it_is_not_wanted_there_is_none(self):
        os.mkfifo(self.folder / "end")
        end = os.open(self.folder / "end", os.O_RDWR)
        check = "$0 check sh -c 'exec 3<end; echo started; cat <&3'"
        terminals = [
            self.shell(f"{check} 2>&1 | cat"),
            self.shell(f"{check} 2>errors; cat errors"),
            self.shell(check, TERM="dumb"),
            self.shell(check, CI="true"),
            self.shell(f"stty -icanon; {check}"),
            self.shell(f"set -m; {check} & set +m; wait 2>/dev/null"),
        ]
        for terminal in terminals:
            terminal.expect("started")
        # This one has started last, and draws twice, so the others have had their time.
        self.shell(check).expect(status() * 2)
        os.close(end)
        for terminal in terminals:
            self.assertEqual((terminal.finish(), terminal.output), (0, "started\r\n" + SUMMARY))
