"""What a problem is made of, as plain data shared by the compiler, the trainer and run folders."""

from pdec.layout.records import (
    Field,
    Form,
    Integral,
    Layout,
    Need,
    Observations,
    Probe,
    Report,
    Term,
    Unknown,
)

__all__ = [
    "Field",
    "Form",
    "Integral",
    "Layout",
    "Need",
    "Observations",
    "Probe",
    "Report",
    "Term",
    "Unknown",
]
