-- Effective samples of the number of clusters, from one chain of a DP(1) normal mixture. The peer
-- is the best of BNPmix's samplers where that is installed, and otherwise bayesm.
local function three_normals(n)
  local values, standard = {}, law.normal(0, 1)
  for i = 1, n do
    local k = i % 3
    values[i] = 3 * (k - 1) + (k == 1 and 0.5 or 1) * standard:quantile((i - 0.5) / n)
  end
  return array(values)
end

-- A Kronecker sequence, so that the peer can make the same points.
local function three_clouds(n)
  local rows, steps = {}, { 2, 3, 5, 7 }
  for i = 1, n do
    rows[i] = {}
    for j, step in ipairs(steps) do
      rows[i][j] = 3 * (i % 3 - 1) + law.normal(0, 1):quantile(i * math.sqrt(step) % 1)
    end
  end
  return matrix(rows)
end

local function on_line(mean, kappa)
  return mixture.normal { mean = mean, kappa = kappa, shape = 2, scale = 1 }
end

local function effective_samples(name, iterations, make)
  return {
    name = name, peer = "BNPmix/bayesm", per_second = true, ratio = 5,
    setup = function()
      local component, data = make()
      local model = mixture { prior = dp { alpha = 1 }, component = component }
      return function()
        return model:mcmc(data, { iterations = iterations, chains = 1 }):diagnostics().ess[1]
      end
    end,
  }
end

return {
  effective_samples("mixture_galaxies", 30000, function()
    return on_line(20, 0.01), csv.read(polya.data("galaxies.csv")).velocity / 1000
  end),
  effective_samples("mixture_1000", 5000, function() return on_line(0, 0.1),
    three_normals(1000) end),
  effective_samples("mixture_10000", 1500, function() return on_line(0, 0.1),
    three_normals(10000) end),
  effective_samples("mixture_4d_1000", 5000, function()
    return mixture.mvnormal { mean = { 0, 0, 0, 0 }, kappa = 0.1, df = 6, scale = 1 },
      three_clouds(1000)
  end),
  {
    name = "mixture_100_sweeps_1e6", seconds = 15,
    setup = function()
      local model, data =
        mixture { prior = dp { alpha = 1 }, component = on_line(0, 0.1) }, three_normals(1e6)
      return function()
        return model:mcmc(data, { iterations = 100, burn = 0, chains = 1 }):clusters():mean()
      end
    end,
  },
}
