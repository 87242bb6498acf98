# The sampler spends its time in short triangular solves, which need unrolling and fusing.
ddp_CFLAGS := -O3 -ffp-contract=fast
