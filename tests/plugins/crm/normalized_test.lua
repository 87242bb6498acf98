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
end)

-- A sum hides from polya that its partitions are of Gibbs type.
local function disguised(alpha, sigma)
  local half = crm.gengamma{alpha = alpha / 2, sigma = sigma}
  return (half + half):normalized()
end

check.test("the mean number of new values is exact, at any size", function()
  for _, seen in ipairs{tally{}, data, tally.counts{1e6, 50, 1}} do
    for _, case in ipairs{{2, 0, 1e12}, {1e-3, 0, 1e4}, {0.1, 0.9, 1500}} do
      local alpha, sigma, far = table.unpack(case)
      local ours = disguised(alpha, sigma):update(seen)
      local exact = (sigma == 0 and dp{alpha = alpha} or ngg{alpha = alpha, sigma = sigma})
        :update(seen)
      for _, more in ipairs{1, 3, 30, far} do
        check.close(ours:expected_new(more), exact:expected_new(more), 1e-9, tostring(exact))
        check.close(ours:discovery(more), exact:discovery(more), 1e-9, tostring(exact))
      end
    end
  end
  local clusters = 0
  for _, shape in ipairs(shapes) do
    clusters = clusters + #shape[1] * chance(beta:normalized(), shape)
  end
  check.close(beta:normalized():expected_new(4), clusters, 1e-9)
  check.equal(beta:normalized():expected_new_error(4), 0)
end)

check.test("the evidence holds with many different counts", function()
  local seen = tally.counts(array.linspace(1, 2000, 2000))
  local ours, exact = disguised(2, 0.5):update(seen), ngg{alpha = 2, sigma = 0.5}:update(seen)
  check.close(ours:log_evidence(), exact:log_evidence(), 1e-12)
  check.close(ours:discovery(), exact:discovery(), 1e-7)
end)

check.test("the simulated law of new values follows the exact one", function()
  for _, seen in ipairs{tally{}, data, tally.spectrum{[1] = 300, [2] = 120, [9] = 3}} do
    local ours = disguised(2, 0.5):update(seen):new_law(60)
    local exact = ngg{alpha = 2, sigma = 0.5}:update(seen):new_law(60)
    check.equal(ours.method, "simulated")
    for count = 0, 60 do check.within(ours:cdf(count), exact:cdf(count), 0.03) end
  end
  local long = beta:normalized():update(data)
  local counts = long:new_law(1e5)
  check.within(counts:mean(), long:expected_new(1e5), 4 * counts:sd() / 63)
  check.fails("up to 100000 new clusters", long.new_law, long, 1e15)
end)

check.test("a few draws from among many values follow the predictive law", function()
  local seen = tally.spectrum{[1] = 60, [40] = 1}
  for _, mu in ipairs{beta, crm.inverse_gaussian{alpha = 20}} do
    local model, runs, new, common = mu:normalized():update(seen), 1500, 0, 0
    for _ = 1, runs do
      local label = model:sample(1)[1]
      new, common = new + (label > 61 and 1 or 0), common + (label == 61 and 1 or 0)
    end
    check.within(new / runs, model:discovery(), 0.05)
    check.within(common / runs, model:predict():pdf(61), 0.05)
  end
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
