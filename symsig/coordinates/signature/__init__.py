"""The signature at one Gaussian: each coordinate enclosed, and exact where a closed form is confirmed."""
