-- Trait models, in memberships a second. The large ones have 10^6 indices and about 10^5 traits.
local N = 1000000

local PRIORS = {
  ibp = traits.ibp { mass = 10, concentration = 10, sigma = 0.56 },
  poisson = traits.poisson { rates = crm.gengamma { alpha = 27, sigma = 0.56, rate = 10 } },
  presence = traits.poisson { rates = crm.gengamma { alpha = 27, sigma = 0.56, rate = 10 },
    presence = true },
  negative_binomial = traits.negative_binomial { r = 1, mass = 10, concentration = 2000 },
}

local STARTS = {
  ibp = traits.ibp { mass = 1 },
  poisson = traits.poisson { rates = crm.gengamma { alpha = 1, sigma = 0.2 } },
  presence = traits.poisson { rates = crm.gengamma { alpha = 1, sigma = 0.2 }, presence = true },
  negative_binomial = traits.negative_binomial { r = 2, mass = 1 },
}

local function sampling(prior, n)
  return function() return function() return prior:sample(n).memberships end end
end

local function updating(prior, n)
  return function()
    local data = prior:sample(n)
    return function() return prior:update(data):log_evidence() and data.memberships end
  end
end

local SMALL = traits.ibp { mass = 10, concentration = 1, sigma = 0.5 }
local jobs = {
  { name = "ibp_sample_5000", setup = sampling(SMALL, 5000), per_second = true, peer = "NumPy",
    ratio = 2 },
  { name = "ibp_update_5000", setup = updating(SMALL, 5000), per_second = true, peer = "NumPy",
    ratio = 2 },
}

for _, name in ipairs { "ibp", "poisson", "presence", "negative_binomial" } do
  local prior = PRIORS[name]
  table.insert(jobs, { name = name .. "_sample", setup = sampling(prior, N), per_second = true,
    rate = 1e7 })
  table.insert(jobs, { name = name .. "_update", setup = updating(prior, N), per_second = true,
    rate = 1e7 })
  table.insert(jobs, { name = name .. "_fit", seconds = 1, setup = function()
    local data = prior:sample(N)
    return function() return STARTS[name]:fit(data):log_evidence() end
  end })
end

table.insert(jobs, { name = "graph_sample", per_second = true, rate = 1e7,
  setup = sampling(traits.graph { weights = 1 / array.linspace(1, 1e5, 1e5) }, N) })
table.insert(jobs, { name = "graph_sample_crm", per_second = true, rate = 1e7,
  setup = sampling(traits.graph { weights = crm.gengamma { alpha = 10, sigma = 0.5 } }, N) })
table.insert(jobs, { name = "graph_fit", seconds = 1, setup = function()
  local data = traits.graph { weights = py { alpha = 10, sigma = 0.6 }, loops = true }:sample(N)
  local start = traits.graph { weights = py { alpha = 1, sigma = 0.2 }, loops = true }
  return function() return start:fit(data):log_evidence() end
end })
table.insert(jobs, { name = "allocation_hamming", seconds = 1, setup = function()
  local prior = traits.ibp { mass = 5, sigma = 0.7 }
  local a, b = prior:sample(N // 10), prior:sample(N // 10)
  return function() return distance(a, b) end
end })

return jobs
