"""An expression towards an infinite or singular end, as exact leading terms and a bounded rest."""
