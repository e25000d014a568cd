"""Diagnostics beside a program's own files, at its sudden exits, and over its graphs' memory."""

import json
import shlex

from mistakes import COMMAND, PROGRAMS, InAFolder, execute, headlines

PROGRAM = PROGRAMS / "surroundings"
FILES = "--trace=trace --report report --timeline timeline --leaks"
FAILS = "cudaErrorMemoryAllocation"


class Scenario(InAFolder):
    def shell(self, line, **variables):
        return execute(["sh", "-c", f"cd {shlex.quote(str(self.folder))} && {line}"], **variables)

    def play(self, flags, scenario, redirections=""):
        return self.shell(f"{COMMAND} run --cpu {flags} -- {PROGRAM} {scenario} {redirections}")

    def text(self, name):
        return (self.folder / name).read_text()


class Descriptors(Scenario):
    def test_outputs_outlive_the_closing_of_their_descriptors(self):
        self.assertEqual(self.play(FILES, "close_inherited").returncode, 0)
        self.assertEqual(self.text("data"), "results\n")
        self.assertIn("cudaMalloc(", self.text("trace"))
        self.assertIn("never released", self.text("report"))
        self.assertIn("cudaMalloc", [it["name"] for it in json.loads(self.text("timeline"))["traceEvents"]])

    def test_a_file_that_takes_the_place_of_a_standard_stream_gets_nothing(self):
        for flags in (FILES, "--trace --leaks --explain", "--trace=/dev/stdout --report stdout --stats"):
            for scenario, redirections in (
                ("close_standard_streams", ""),
                ("fill_descriptors", "<&- >&- 2>&-"),
            ):
                with self.subTest(flags=flags, scenario=scenario):
                    self.assertEqual(self.play(flags, scenario, redirections).returncode, 0)
                    self.assertEqual(self.text("data"), "results\n")

    def test_the_same_without_the_command(self):
        variables = {"OPENCUDART_DRIVER": "cpu", "OPENCUDART_TRACE": "stderr", "OPENCUDART_LEAKS": "1"}
        for scenario in ("close_standard_streams", "fill_descriptors >&- 2>&-"):
            self.assertEqual(self.shell(f"{PROGRAM} {scenario}", **variables).returncode, 0)
            self.assertEqual(self.text("data"), "results\n")

    def test_a_programs_own_redirection_is_followed(self):
        self.play("--leaks", "redirect_stderr")
        self.assertIn("never released", self.text("log"))
        (self.folder / "log").unlink()
        self.shell(f"{PROGRAM} redirect_stderr", OPENCUDART_DRIVER="cpu", OPENCUDART_LEAKS="1")
        self.assertIn("never released", self.text("log"))


class Variables(Scenario):
    def play_with(self, **variables):
        return self.shell(f"{PROGRAM} leak_pool", OPENCUDART_DRIVER="cpu", **variables)

    def test_no_output_touches_another_kind_of_file(self):
        (self.folder / "data").write_text("results\n")
        for name in ("TRACE", "REPORT", "TIMELINE"):
            result = self.play_with(OPENCUDART_LEAKS="1", **{f"OPENCUDART_{name}": "data"})
            self.assertIn(f"OPENCUDART_{name}: will not write data", result.stderr)
            self.assertEqual(self.text("data"), "results\n")

    def test_a_switchs_words_are_no_files_name(self):
        for word, traces in (("true", True), (" ON", True), ("1", True), ("False", False), ("0", False)):
            self.assertEqual(
                "cudaMemPoolCreate(" in self.play_with(OPENCUDART_TRACE=word).stderr, traces, word
            )
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_misspelt_name_is_pointed_out(self):
        self.assertIn("did you mean OPENCUDART_LEAKS?", self.play_with(OPENCUDART_LEAK="1").stderr)


class Leaks(Scenario):
    def test_a_pool_is_one(self):
        result = self.play("--leaks-exit-code 7", "leak_pool")
        self.assertEqual((result.returncode, headlines(result)), (7, ["never released: 1 memory pool"]))

    def test_they_are_found_however_the_program_exits(self):
        for scenario in ("_exit", "_Exit", "quick_exit", "exit_in_handler"):
            self.assertEqual(self.play("--leaks-exit-code 7", scenario).returncode, 7, scenario)

    def test_turning_them_off_turns_their_exit_code_off(self):
        result = self.play("--leaks-exit-code 7 --leaks=0", "leak_pool")
        self.assertEqual((result.returncode, result.stderr), (0, ""))


class GraphMemory(Scenario):
    def outcome(self, scenario):
        result = self.play("--memory-limit 4MiB --leaks", scenario)
        return result.stdout.split(), headlines(result)[-1]

    def test_it_does_not_exist_before_a_launch(self):
        self.assertEqual(self.outcome("graph_never_launched"), (["cudaSuccess"], "no leaks"))

    def test_it_is_gone_after_a_launch_that_frees_it(self):
        self.assertEqual(self.outcome("graph_that_frees"), (["cudaSuccess"] * 3, "no leaks"))

    def test_it_counts_from_its_launch_until_its_free(self):
        self.assertEqual(
            self.outcome("graphs_that_keep"),
            (
                ["cudaSuccess", FAILS, FAILS, "cudaSuccess"],
                "never released: 3 MiB in 1 stream-ordered allocation",
            ),
        )
