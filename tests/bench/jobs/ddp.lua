-- The single-weights dependent Dirichlet process on the motorcycle data, which are sorted.

local function evidence()
  local data = csv.read(polya.data("mcycle.csv"))
  local prior = ddp {
    alpha = 0.5, base = law.normal(data.accel:mean(), data.accel:sd()),
    atoms = kernel.rbf { lengthscale = 4 }, noise_sd = 13.5, -- about what `fit` chooses
  }
  return function() return prior:update(data.times, data.accel):log_evidence() end
end

return { { name = "ddp_mcycle", setup = evidence, seconds = 2 } }
