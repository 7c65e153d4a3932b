# `all` is laid over the defaults, and a benchmark's entry over that.
all:
  variants: [baseline, full]
  seeds: [0]
