"""Run the validation studies, and write their tables into docs/validation.md."""

import threadpoolctl
from studies import validate_real, validate_series, validate_slides
from studies.pages import measure

if __name__ == "__main__":
    threadpoolctl.threadpool_limits(1)
    measure("validation.md", validate_series.STUDIES + validate_slides.STUDIES + validate_real.STUDIES)
