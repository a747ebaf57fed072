"""What a function does towards the end of an interval, as exact leading terms and a bounded rest."""
