# The Kalman filter is one chain of small products: it needs them unrolled and fused.
gp_CFLAGS := -O3 -ffp-contract=fast
