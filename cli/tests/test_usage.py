"""The manual page and shell completion, against what --help lists."""

import re

from terminal import Terminal
from workbench import BUILD, COMMAND, Case, execute, opencudart

PAGE = BUILD / "share/man/man1/opencudart.1"


def subcommands():
    return re.findall(r"(?m)^  (\S+)", opencudart("--help").stdout.partition("Subcommands:")[2])


def flags_of(*subcommand):
    return re.findall(r"(?m)^  (?:-\w,)?(--[\w-]+)", opencudart(*subcommand, "--help").stdout)


class ManualPage(Case):
    def test_it_has_no_warnings(self):
        self.check(execute("mandoc", "-Tlint", "-Wwarning", PAGE), "")

    def test_it_has_an_entry_for_every_subcommand_and_flag(self):
        text = re.sub(".\b", "", execute("mandoc", "-Tascii", PAGE).stdout)
        self.assertIn("check", subcommands())
        self.assertIn("--sarif", flags_of("check"))
        for subcommand in subcommands():
            self.assertRegex(text, rf"\n   {subcommand}\n")
            for flag in flags_of(subcommand) + flags_of():
                self.assertRegex(text, rf"\n {{7}}(-\w, )?{flag}[ \[\n]")
        self.assertRegex(
            " ".join(text.split()),
            r"--devices N [^(]* from 0 to 64\. It sets OPENCUDART_CPU_DEVICES\. \(run, check, doctor\)",
        )
        self.assertNotIn("manual-page", text)


class Scripts(Case):
    def test_the_command_prints_those_that_are_installed(self):
        for shell, file in (
            ("bash", "bash-completion/completions/opencudart"),
            ("/bin/zsh", "zsh/site-functions/_opencudart"),
            (" Fish", "fish/vendor_completions.d/opencudart.fish"),
        ):
            self.check(opencudart("completion", shell), (BUILD / "share" / file).read_text())

    def test_another_shell_is_refused(self):
        self.check_refused(opencudart("completion", "csh"), "expected bash, zsh or fish")
        self.check_refused(opencudart("completion"), "SHELL")


class PlainBash(Case):
    """Keys are typed into an interactive bash, which has not loaded the package bash-completion."""

    start = "source <(opencudart completion bash)"

    def setUp(self):
        super().setUp()
        (self.folder / "results").mkdir()
        (self.folder / "report of mine.txt").touch()
        self.script("results/my-program", "")
        path = f"{COMMAND.parent}:{self.folder}/results:/usr/bin:/bin"
        settings = {
            "PATH": path,
            "HOME": self.folder,
            "XDG_DATA_DIRS": BUILD / "share",
            "INPUTRC": "/dev/null",
        }
        self.bash = Terminal(self, "bash", "--norc", "--noprofile", **settings)
        show_line = r"""bind -x '"\C-t": printf "<<%s>>\n" "$READLINE_LINE"; READLINE_LINE='"""
        self.bash.type(f"{self.start}; {show_line}; echo re''ady\n")
        self.bash.expect("ready")

    def after(self, keys):
        self.bash.type(f"opencudart {keys}\x14")
        return self.bash.expect("<<opencudart (.*)>>")[1]

    def check_tab(self, *cases):
        """In each case, what Tab adds is in braces."""
        for case in cases:
            self.assertEqual(self.after(re.sub("{.*}", "\t", case)), re.sub("[{}]", "", case))

    def candidates(self, line):
        return self.after(f"{line}\x1b*").split()[line.count(" ") :]

    def test_every_subcommand_and_flag_is_offered_and_no_other(self):
        self.assertCountEqual(self.candidates(""), subcommands())
        self.assertCountEqual(self.candidates("-"), flags_of())
        for subcommand in subcommands():
            self.assertCountEqual(self.candidates(f"{subcommand} -"), flags_of(subcommand))

    def test_values(self):
        self.assertCountEqual(self.candidates("run --cpu-engine "), ["auto", "interpreter", "compiler"])
        self.assertCountEqual(self.candidates("flags --cuda "), ["12", "13"])
        self.check_tab(
            "completion z{sh }",
            "run --cpu-engine=in{terpreter }",
            "doctor --cpu --cpu-capability 7.5{ }",
            "check --kinds race,unin{itialised }",
            "check --kinds='race,!ov{errun' }",
            "run --devices re{}",
            "run --no-such-flag=re{}",
            "no-such-subcommand re{}",
        )

    def test_files_and_folders(self):
        self.check_tab(
            r"run --report rep{ort\ of\ mine.txt }",
            r"run --trace=rep{ort\ of\ mine.txt }",
            r"add-release 12.5.82 rep{ort\ of\ mine.txt }",
            "add-release rep{}",
            "add-release --into re{sults/}",
            "doctor results/my{-program }",
            "doctor a.out my-pro{gram }",
        )

    def test_the_program_and_its_files(self):
        self.check_tab(
            "run my-pro{gram }",
            "run --trace my-pro{gram }",
            "check --seed 3 -- ./results/my{-program }",
            "run --memory-limit 2 GiB --lea{ks}",
            "run --fail cudaMalloc:3 --devices=2 my-pro{gram }",
            r"run my-program rep{ort\ of\ mine.txt }",
            "run my-program --expl{}",
            "run -- --expl{}",
        )

    def test_only_what_is_before_the_cursor_counts(self):
        back = "\x02" * len(" -- app")
        self.assertEqual(self.after(f"run --expl -- app{back}\t"), "run --explain -- app")


class BashCompletion(PlainBash):
    """With the package, which finds the script in the prefix."""

    start = "source /usr/share/bash-completion/bash_completion; complete -W --programs-own my-program"

    def test_the_programs_own_completion_takes_over(self):
        self.check_tab(
            "run my-program --p{rograms-own }",
            "check --fail cudaMalloc:3 --kinds=race -- my-program first --p{rograms-own }",
        )

    def test_the_program_and_its_files(self):
        self.check_tab("run --cpu my-pro{gram }", r"run -- cat rep{ort\ of\ mine.txt }")
