"""Rules of quadrature on a bounded interval, each with a bound on its error."""
