-- The Monte Carlo error of the distance between predictive laws, against its spread over seeds.
local check = require "check"

local x = { -2.1, -1.9, -1.2, -0.3, 0.4, 1.8, 2.2, 2.9 }
local groups = { 1, 2, 1, 2, 1, 1, 2, 2 }
local normal = mixture.normal { mean = 0, kappa = 0.2, shape = 2, scale = 1 }
local exact = mixture { prior = dp { alpha = 1 }, component = normal }
local SEEDS = 24

-- The distance to the truth is all error, so the two should have the same mean square.
local function check_error(truth, estimate, options)
  local actual, claimed = 0, 0
  for trial = 1, SEEDS do
    seed(trial)
    local found = distance.detail(truth, estimate(), options)
    check.equal(found.kind, "monte carlo")
    actual, claimed = actual + found.value ^ 2, claimed + found.error ^ 2
  end
  local ratio = math.sqrt(claimed / actual)
  assert(ratio > 0.7 and ratio < 2, "the error is " .. ratio .. " times the actual one")
end

check.test("the error of particles is their distance from the exact posterior", function()
  local model = mixture { prior = dp { alpha = 1 }, component = normal, particles = 64 }
  check_error(exact:update(x), function() return model:update(x) end)
end)

check.test("so is the error of one chain, or of several", function()
  for _, chains in ipairs { 1, 3 } do
    check_error(exact:update(x),
      function() return exact:mcmc(x, { iterations = 100, chains = chains }) end)
  end
end)

check.test("grouped data: the error is the distance from a far larger run", function()
  local function grouped(particles)
    local prior = hdp { alpha = 1, gamma = 2 }
    return mixture { prior = prior, component = normal, particles = particles }:update(groups, x)
  end
  seed(0)
  check_error(grouped(2048), function() return grouped(64) end, { at = { 2 } })
end)

check.test("exact posteriors have no Monte Carlo error", function()
  local found = distance.detail(exact:update(x), exact:update { 0, 1 })
  check.equal(found.kind, "exact")
  assert(found.error < 1e-6)
end)
