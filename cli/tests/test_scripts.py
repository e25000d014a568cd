"""Programs that the command does not see, because a script starts them."""

import unittest

from workbench import HERE, MAJORS, Case, asker, make, opencudart, stand_in


class Scripts(Case):
    def test_a_program_may_be_built_with_address_sanitizer(self):
        for setting in ("", "ASAN_OPTIONS=detect_leaks=0"):
            line = f"{setting} {asker(13, '-fsanitize=address')}; exit $?"
            self.check(opencudart("run", "--cpu", "sh", "-c", line), "13\n")

    @unittest.skipIf(len(MAJORS) < 2, "the build has one major version")
    def test_each_program_has_only_its_own_major_version(self):
        for major in MAJORS:
            program = make(f"list{major}", "cc", HERE / "list_runtimes.c", stand_in(major), "-ldl")
            result = opencudart("run", "--cpu", "sh", "-c", f"{program} 'one word' ''; exit $?")
            self.check(result, f"mapped: {major}\nopens: {major}\narguments: [one word] []\n")

    def test_a_misspelt_setting_is_pointed_out_once(self):
        result = opencudart("run", "--cpu", "sh", "-c", f"{asker(13)}; {asker(13)}", OPENCUDART_STAT="1")
        message = "opencudart: there is no setting OPENCUDART_STAT (did you mean OPENCUDART_STATS?)\n"
        self.assertEqual((result.stdout, result.stderr), ("13\n13\n", message))
