"""Agreement, figures, reports and gesture sets."""
