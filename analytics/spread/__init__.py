"""Epidemics in series of counts. Time is measured in steps of the series, and NaN is a missing count."""
