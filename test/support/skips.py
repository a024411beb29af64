"""A lit format in which a test that had to leave out a part counts as skipped."""

import re

import lit.formats
import lit.Test


class ShTestWithSkips(lit.formats.ShTest):
    def execute(self, test, lit_config):
        result = super().execute(test, lit_config)
        reasons = re.findall(r"^(?:# \| )?SKIPPED: (.*)", result.output, re.MULTILINE)
        if reasons and result.code is lit.Test.PASS:
            lit_config.note(f"{test.getFullName()} skipped {reasons[0]}")
            result.code = lit.Test.UNSUPPORTED
        return result
