# The Kalman filter is one chain of small products: it needs them unrolled and fused.
# With the sanitizers' checks, unrolling would take minutes to compile.
gp_CFLAGS := $(if $(SANITIZE),,-O3) -ffp-contract=fast
