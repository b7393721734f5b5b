"""The report of an evaluation: one HTML page, CSV files, and what is needed to repeat the run."""

from lookalike.datasets.evaluation.report.files import make_report_folder, write_report
from lookalike.datasets.evaluation.report.record import TABLE_1_WEIGHTS, Run

__all__ = ["TABLE_1_WEIGHTS", "Run", "make_report_folder", "write_report"]
