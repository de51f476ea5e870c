"""The confidence of a record that a reader confirmed and a judge passed."""

from baligh.resources import settings

_AUDITS = settings("audit")["books"].values()
JUDGED = round(sum(audit["right"] for audit in _AUDITS) / sum(audit["judged"] for audit in _AUDITS), 2)
