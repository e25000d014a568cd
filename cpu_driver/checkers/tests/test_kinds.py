"""Each mistake is found and told well, and its correction is left in peace."""

from scenes import CLEAN, OTHER_KINDS, RACES, RACES_DEBUG, kinds_in, lines_like, marked, scenes_of
from workbench import BUILD, Case, opencudart


class Scenes(Case):
    def check_scene(self, program, scene, kind, *flags):
        with self.subTest(program=program.name, scene=scene, flags=flags):
            right = opencudart("check", *flags, program, scene)
            self.assertEqual((CLEAN in right.stderr, right.returncode), (True, 0), right.stderr)
            wrong = opencudart("check", *flags, program, scene, "wrong")
            self.assertEqual((kinds_in(wrong), wrong.returncode), ({kind}, 1), wrong.stderr)

    def test_races_whatever_the_schedule_and_the_build(self):
        scenes = scenes_of(RACES)
        self.assertGreaterEqual(len(scenes), 20)
        for scene in scenes:
            for flags in ([], ["--seed=1"], ["--seed=2"], ["--cpu-threads=5"]):
                self.check_scene(RACES, scene, "race", *flags)
            # With -G a lock is not recognised, so its other orders are not thought through.
            if "holder" not in scene:
                self.check_scene(RACES_DEBUG, scene, "race")

    def test_every_other_kind(self):
        kinds = set()
        for scene in scenes_of(OTHER_KINDS):
            kind = scene.partition(":")[0]
            kinds.add(kind)
            flags = [f"--kinds=default,{kind}"] if kind in ("nan", "leak") else []
            self.check_scene(OTHER_KINDS, scene, kind, *flags)
            self.check_scene(OTHER_KINDS, scene, kind, *flags, "--seed=3")
        self.assertEqual(len(kinds), 10)

    def test_writes_of_one_value_are_a_class_of_their_own(self):
        self.assertEqual(kinds_in(opencudart("check", "--kinds=same-value", RACES, "flag")), {"same-value"})
        self.assertEqual(opencudart("check", "--kinds=same-value", RACES, "bytes").stderr, CLEAN)

    def test_groups_barriers_and_pipelines_get_no_report(self):
        for flags in ([], ["--seed=1"], ["--seed=2"]):
            result = opencudart("check", *flags, RACES.with_name("correct"))
            self.assertEqual((result.stderr, result.stdout), (CLEAN, "384\n" * 7))

    def test_libraries_and_the_whole_language_get_no_report(self):
        languages = ("language", "language_debug", "language_separate")
        for program in ("thrust", *languages, "clusters", "tensors", "children", "newer_target"):
            with self.subTest(program):
                result = opencudart("check", BUILD / "cpu_driver/tests" / program)
                self.assertEqual((result.stderr, result.returncode), (CLEAN, 0))


class Reports(Case):
    def check_report(self, program, scene, *lines):
        self.assertRegex(opencudart("check", program, scene, "wrong").stderr, lines_like(*lines))

    def test_a_race_has_both_accesses_the_cure_and_a_count(self):
        writes, reads = marked("reverse writes"), marked("reverse reads")
        self.check_report(
            RACES,
            "missing barrier",
            "opencudart: race in shared memory in kernel reverse(int*, bool)",
            "  the memory is 128 bytes inside the 256-byte shared variable tile",
            f"  block (0,0,0), thread (32,0,0) writes it at *{writes} (st.shared.u32, PTX line *)",
            f"  block (0,0,0), thread (31,0,0) reads it at *{reads} (ld.shared.u32, PTX line *)",
            "  a __syncthreads() between the two would order them, or make both atomic",
            "opencudart: 1 finding",
            f"  race * 64 times  {writes} and {reads}",
        )

    def test_a_race_in_a_cluster_has_its_own_cure(self):
        self.check_report(RACES, "cluster barrier", "  a cluster.sync() between the two would order them, *")

    def test_a_race_between_streams_names_the_launch(self):
        self.check_report(
            OTHER_KINDS,
            "stream-race: kernels",
            f"  the memory is 0 bytes inside a 4096-byte device allocation at *{marked('allocation')}",
            f"  block (0,0,0), thread (0,0,0) reads it at *{marked('add_one')} *",
            f"    in kernel add_one(*), from a <<<>>> launch at *{marked('second launch')}",
        )

    def test_a_race_with_the_host_has_both_lines(self):
        places = f"{marked('host reads')} and {marked('tally')}"
        self.check_report(OTHER_KINDS, "host-race: managed", f"  host-race * once  {places}")

    def test_freed_memory_has_its_history(self):
        self.check_report(
            OTHER_KINDS,
            "use-after-free: kernel",
            f"  it was allocated by cudaMalloc at *{marked('allocation')}",
            f"  it was freed by cudaFree at *{marked('free')}",
        )

    def test_an_overrun_names_the_variable_that_was_meant(self):
        line = "  a 4-byte write is 0 bytes past the end of the 128-byte shared variable first"
        self.check_report(OTHER_KINDS, "overrun: shared", line)

    def test_an_uninitialised_value_has_its_origin(self):
        line = (
            "  that memory is 200 bytes inside the 256-byte shared variable tile, and nothing has written it"
        )
        self.check_report(OTHER_KINDS, "uninitialised: shared", line)

    def test_mistakes_of_the_host_have_its_line(self):
        self.check_report(OTHER_KINDS, "api: pointer", f"  the host reads it at *{marked('dereference')}")
        self.check_report(OTHER_KINDS, "api: launch", f"* at {marked('too many threads')} was never read *")
