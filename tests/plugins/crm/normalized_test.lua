local check = require "check"

local data = tally.spectrum{[1] = 2, [2] = 1, [4] = 1}
local custom = crm.custom{density = function(s)
  return 2 / math.sqrt(math.pi) * s ^ -1.5 * math.exp(-s)
end}
local beta = crm.beta{mass = 3, concentration = 2, sigma = 0.3}

-- The partitions of 4: block sizes, and how many have them.
local shapes = {{{4}, 1}, {{3, 1}, 4}, {{2, 2}, 3}, {{2, 1, 1}, 6}, {{1, 1, 1, 1}, 1}}

local function chance(prior, shape)
  return shape[2] * math.exp(prior:update(tally.counts(shape[1])):log_evidence())
end

check.test("agrees with dp, py and ngg where it should", function()
  local pairs_of_priors = {
    {crm.gamma{alpha = 2, rate = 7}, dp{alpha = 2}},
    {crm.gamma{alpha = 0.5} + crm.gamma{alpha = 1.5}, dp{alpha = 2}},
    {crm.gengamma{alpha = 1, sigma = 0.5, rate = 4}, ngg{alpha = 2, sigma = 0.5}},
    {crm.stable{sigma = 0.3}, py{alpha = 0, sigma = 0.3}},
    {custom, ngg{alpha = 2, sigma = 0.5}},
  }
  for _, pair in ipairs(pairs_of_priors) do
    local ours, theirs = pair[1]:normalized():update(data), pair[2]:update(data)
    check.close(ours:log_evidence(), theirs:log_evidence(), 1e-9, tostring(ours))
    check.close(ours:discovery(), theirs:discovery(), 1e-8, tostring(ours))
    check.within(distance(ours, theirs), 0, 1e-7, tostring(ours))
  end
  check.close(custom:normalized():update(data):log_evidence(), -8.9474296, 1e-6)
  check.close(crm.inverse_gaussian{alpha = 2}:normalized():update(data):expected_new(20),
    6.44055704809, 1e-7)
end)

check.test("holds for tiny alpha and for huge n", function()
  local huge = tally.spectrum{[1] = 1000, [5e11] = 2}
  local ours = crm.gengamma{alpha = 5, sigma = 0.5}:normalized():update(huge)
  local other = dp{alpha = 5}:update(huge)
  check.close(distance(ours, other),
    distance(ngg{alpha = 5, sigma = 0.5}:update(huge), other), 1e-6)
  check.close(crm.gamma{alpha = 1e-8}:normalized():update(data):log_evidence(),
    dp{alpha = 1e-8}:update(data):log_evidence(), 1e-8)
end)

check.test("partition probabilities sum to 1, also where U has two modes", function()
  local two_modes = crm.gamma{alpha = 30} + 1e7 * crm.poisson{alpha = 0.3}
  for _, mu in ipairs{beta, crm.beta{mass = 0.2, concentration = 0.1}, two_modes} do
    local total = 0
    for _, shape in ipairs(shapes) do total = total + chance(mu:normalized(), shape) end
    check.close(total, 1, 1e-8, tostring(mu))
  end
end)

check.test("samples follow the partition probabilities", function()
  local prior, runs, seen = beta:normalized(), 3000, {0, 0, 0, 0}
  for _ = 1, runs do
    local k = tally(prior:sample(4)).k
    seen[k] = seen[k] + 1
  end
  local want, chi_square = {0, 0, 0, 0}, 0
  for _, shape in ipairs(shapes) do
    want[#shape[1]] = want[#shape[1]] + runs * chance(prior, shape)
  end
  for k = 1, 4 do chi_square = chi_square + (seen[k] - want[k]) ^ 2 / want[k] end
  check.within(chi_square, 0, 21.1) -- the 99.99% point
  local half = crm.gengamma{alpha = 1, sigma = 0.5}
  local forecast = (half + half):normalized():update(data):expected_new(20)
  check.within(forecast, 6.44055704809, 0.17) -- four standard errors of the simulation
end)

check.test("fit chooses the CRM's parameters", function()
  local counts = tally.spectrum{[1] = 30, [2] = 8, [5] = 1, [19] = 1}
  local ours = crm.gengamma{alpha = 1, sigma = 0.3}:normalized():fit(counts)
  local theirs = ngg{alpha = 1, sigma = 0.3}:fit(counts)
  check.close(ours:log_evidence(), theirs:log_evidence(), 1e-8)
  check.close(ours.crm.sigma, theirs.sigma, 1e-3)
end)

check.test("serves as a mixture's prior", function()
  local component = mixture.normal{mean = 0, kappa = 0.1, shape = 2, scale = 1}
  local function evidence(prior)
    return mixture{prior = prior, component = component}:update{-3, -2.5, 0, 2.8, 3}:log_evidence()
  end
  check.within(evidence(custom:normalized()), evidence(ngg{alpha = 2, sigma = 0.5}), 0.1)
end)
