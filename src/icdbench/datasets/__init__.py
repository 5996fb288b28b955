"""From files to a cohort: layouts, readers and filters."""
