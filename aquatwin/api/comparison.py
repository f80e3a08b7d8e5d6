"""`compare`."""

from aquatwin.api.arguments import AnyPath, as_path, optional_path
from aquatwin.reporting.summary import Summary
from aquatwin.workflows.compare.job import compare_surveys
from aquatwin.workflows.result import Result


def compare(
    earlier: AnyPath, later: AnyPath, *, ignore_dates: bool = False, out: AnyPath | None = None
) -> Result[Summary]:
    """List the new, grown, unchanged and mended defects between two surveys' results folders."""
    surveys = as_path(earlier, "earlier"), as_path(later, "later")
    return compare_surveys(*surveys, optional_path(out, "out"), ignore_dates=ignore_dates)
