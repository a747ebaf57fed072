"""The signature in closed form, for every σ and every value of the parameters."""
