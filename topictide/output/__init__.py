"""What users take away: exports, figures, the report and the methods paragraph."""
