"""Publishing a release to the Hub."""

import re

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")  # owner/name
