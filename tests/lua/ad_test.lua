-- The "ad" distance between dp, py and ngg, which needs no plugin for CRMs.
local check = require "check"

local C = 0.56298726 -- of Proposition 14
local normal = law.normal(0, 1)
local points = tally({0, 1, 2, 4.5}, {4, 2, 1, 1})
local labels = tally.spectrum{[1] = 2, [2] = 1, [4] = 1}

local function between(a, b, data, options)
  return distance.detail(a:update(data), b:update(data), options)
end

check.test("reference values between priors", function()
  check.close(distance(dp{alpha = 1}, dp{alpha = 2}), 0.385870621926, 1e-8)
  check.close(distance(dp{alpha = 1}, dp{alpha = 100}), 1.75549633857, 1e-8)
  check.close(distance(dp{alpha = 1e6}, dp{alpha = 1e6 + 1}), 5.6298697842e-07, 1e-8)
  for _, case in ipairs{{0.01, 0.00802094268589}, {0.25, 0.224923529805}, {0.5, 0.520957366908},
    {0.75, 0.956550853697}} do
    check.close(distance(ngg{alpha = 3, sigma = case[1]}, dp{alpha = 3}), case[2], 1e-8)
  end
end)

check.test("reference values against a DP posterior", function()
  local half = ngg{alpha = 2, sigma = 0.5}
  local billion = tally.spectrum{[1] = 1, [999] = 1, [399999000] = 1, [600000000] = 1}
  local cases = { -- first prior, second prior, data, jumps, atoms
    {dp{alpha = 2, base = law.normal(1, 1)}, dp{alpha = 10, base = law.normal(2, 1.5)}, points,
      0.32824726, 0.39494634},
    {ngg{alpha = 2, sigma = 0.5, base = normal}, dp{alpha = 2, base = normal}, points,
      0.24850453, 0.19243942},
    {ngg{alpha = 2, sigma = 0.8, base = normal}, dp{alpha = 5, base = law.normal(1, 2)}, points,
      0.6253365, 0.46624702},
    {py{alpha = 2, sigma = 0.5, base = normal}, dp{alpha = 2, base = normal}, points,
      0.24408, 0.18415257},
    {half, dp{alpha = 2}, labels, 0.24850453, 0.2174523},
    {ngg{alpha = 2, sigma = 0.02}, dp{alpha = 2}, labels, 0.0043858198, 0.0075642074},
    {half, dp{alpha = 2}, tally.spectrum{[1] = 1}, 0.44107821, 0.16291116},
    {half, dp{alpha = 2}, tally.spectrum{[1] = 100000}, 0.26082956, 0.49997875},
    {ngg{alpha = 100, sigma = 0.25}, dp{alpha = 100}, billion, 1.9225143e-06, 2.4121815e-06},
    {py{alpha = 5, sigma = 0.7}, dp{alpha = 3},
      tally.spectrum{[1] = 30, [2] = 8, [5] = 1, [19] = 1}, 0.39337948, 0.39802849},
  }
  for i, case in ipairs(cases) do
    local got = between(case[1], case[2], case[3])
    check.close(got.jumps, case[4], 1e-6, "jumps " .. i)
    check.close(got.atoms, case[5], 1e-6, "atoms " .. i)
    check.equal(got.kind, "exact")
    assert(got.error <= 1.2e-6 * got.value)
  end
end)

-- The values for py are from a dense linear program at each quantile of the two masses.
check.test("two Cox posteriors", function()
  local function both(first, second)
    return py{alpha = first[1], sigma = first[2], base = first[3]},
      py{alpha = second[1], sigma = second[2], base = second[3]}
  end
  local function case(want, scale, a, b)
    local got = between(a, b, points, {scale = scale})
    check.close(got.value, want, 1e-3, ("%s, %s"):format(a, b))
    check.equal(got.kind, "upper bound")
  end
  case(0.70290422, 1, ngg{alpha = 2, sigma = 0.25}, ngg{alpha = 2, sigma = 0.75})
  case(0.074669481, 1, ngg{alpha = 2, sigma = 0.5}, py{alpha = 2, sigma = 0.5})
  case(1.6886333, 1, ngg{alpha = 2, sigma = 0.25, base = normal},
    ngg{alpha = 50, sigma = 0.75, base = normal})
  case(0.57052, 1, both({2, 0.6, normal}, {3, 0.5, law.normal(2, 2)}))
  case(0.193907, 10, both({2, 0.6, normal}, {3, 0.5, law.normal(2, 2)}))
  -- Here it pays to couple diffuse mass with atoms.
  case(1.831416, 20, both({0.1, 0.7, normal}, {3000, 0.9, normal}))
  case(1.822261, 50, both({0.1, 0.7}, {3000, 0.9}))
  case(1.919060, 6, both({0.1, 0.7}, {3000, 0.9}))
end)

check.test("two Cox posteriors tend to Proposition 17, and to 0", function()
  for _, base in ipairs{normal, false} do
    local function prior(sigma) return ngg{alpha = 2, sigma = sigma, base = base or nil} end
    check.close(between(prior(0.5), prior(1e-6), points).value,
      between(prior(0.5), prior(0), points).value, 2e-4)
    check.equal(between(prior(0.5), prior(0.5), points).value, 0)
    check.within(between(prior(0.5), prior(0.5 + 1e-7), points).value, 0, 1e-6)
  end
end)

check.test("metric axioms, and lower <= value", function()
  local function random_posterior(families, base)
    local family = families[math.random(#families)]
    local params = {alpha = 10 ^ (3 * math.random() - 1), base = base and base()}
    if family ~= dp then params.sigma = 0.95 * math.random() end
    local data = {}
    for i = 1, math.random(0, 12) do data[i] = math.random(5) / 2 end
    return family(params):update(data)
  end
  local function random_normal() return law.normal(math.random(), 0.5 + math.random()) end
  for run = 1, 80 do
    local base = run % 4 == 0 and random_normal or nil
    local a = random_posterior({dp, py, ngg}, base)
    local b, c = random_posterior({dp}, base), random_posterior({dp, py, ngg}, base)
    local ab, bc, ac = distance.detail(a, b), distance.detail(b, c), distance.detail(a, c)
    check.within(distance(c, a), ac.value, 2 * ac.error, "symmetry")
    check.equal(distance(a, a), 0)
    local slack = ab.error + bc.error + ac.error
    assert(ac.value <= ab.value + bc.value + slack and ab.value <= ac.value + bc.value + slack)
    for _, got in ipairs{ab, bc, ac} do
      assert(got.lower <= got.atoms + got.error and got.lower <= got.value and got.value > 0)
    end
  end
end)

check.test("between DP posteriors the atom term is BL between the predictive laws", function()
  local a = dp{alpha = 2, base = law.poisson(2)}:update{0, 0, 3}
  local b = dp{alpha = 7, base = law.mixture({normal, law.empirical{3}}, {1, 1})}:update{1.5, 3}
  local got = distance.detail(a, b, {scale = 2})
  check.close(got.atoms, distance(a:predict(), b:predict(), {scale = 2}), 1e-6)
  check.close(got.lower, got.atoms, 1e-6)
end)

check.test("Proposition 14", function()
  local wide, previous = law.normal(1, 2), math.huge
  for _, copies in ipairs{1, 3, 10, 1e3, 1e6, 1e11} do
    local data, n = tally({0, 1, 2.5}, {copies, copies, 2 * copies}), 4 * copies
    local got = between(dp{alpha = 2, base = normal}, dp{alpha = 9, base = wide}, data)
    local ratio = 7 / (2 + n)
    assert(got.jumps < previous and got.jumps <= C * ratio * (1 + 1e-7))
    assert(n > 1e4 or got.jumps <= C * math.log(1 + ratio))
    previous = got.jumps
    local to_data = 7 * n / ((2 + n) * (9 + n)) * distance(law.empirical{0, 1, 2.5, 2.5}, wide)
    assert(got.atoms <= 2 / (2 + n) * distance(normal, wide) + to_data)
    check.close(between(dp{alpha = 2, base = wide}, dp{alpha = 9, base = wide}, data).atoms,
      to_data, 1e-6)
  end
  check.close(previous, C * 7 / 4e11, 1e-6)
end)

-- The slope of log distance in log n, from 10^10 to 10^12, with n^growth singletons.
local function rate(a, b, growth)
  local function at(n)
    local k = math.ceil(n ^ growth)
    return between(a, b, tally.spectrum{[1] = k, [n - k] = 1}).value
  end
  return math.log(at(1e12) / at(1e10)) / math.log(100)
end

check.test("the rates of Theorems 15 and 19", function()
  check.within(rate(dp{alpha = 1}, dp{alpha = 30}, 0.5), -1, 1e-6)
  for _, sigma in ipairs{0.5, 0.75} do
    local a, b = ngg{alpha = 1, sigma = sigma}, dp{alpha = 1}
    check.within(rate(a, b, 0), -1 / (1 + sigma), 0.002)
    check.within(rate(a, b, 0.8), -0.2, 0.002)
  end
end)

check.test("the limit of Proposition 20", function()
  local truth, previous = law.normal(1, 2), 0
  local function after(n, sigma)
    return between(ngg{alpha = 1, sigma = sigma, base = normal}, dp{alpha = 1, base = normal},
      truth:quantile(array.linspace(0.5, n - 0.5, n) / n)).value
  end
  for _, sigma in ipairs{0.2, 0.5, 0.8} do
    local priors = distance(ngg{alpha = 1, sigma = sigma}, dp{alpha = 1})
    -- This combination removes the terms in n^(-1/2) and 1 / n.
    local limit = (8 * after(4000, sigma) - 6 * after(1000, sigma) + after(250, sigma)) / 3
    check.close(limit, sigma * (priors + distance(normal, truth)), 1e-3)
    assert(limit > previous)
    previous = limit
    local distinct = tally.spectrum{[1] = 1e12}
    check.close(between(ngg{alpha = 1, sigma = sigma}, dp{alpha = 1}, distinct).value,
      sigma * (priors + 1), 1e-5)
  end
end)

check.test("in the plane the atom term is an estimate, and says so", function()
  local thin = law.mvnormal({0, 0}, {{1, 0}, {0, 1e-12}})
  local data = tally({{0, 0}, {1, 0}, {2, 0}, {4.5, 0}}, {4, 2, 1, 1})
  local got = between(ngg{alpha = 2, sigma = 0.5, base = thin}, dp{alpha = 2, base = thin}, data)
  check.equal(got.kind, "monte carlo")
  check.within(got.value, 0.24850453 + 0.19243942, got.error)
end)

check.test("refusals name the cause", function()
  check.fails("on labels", distance, dp{alpha = 1}, dp{alpha = 1, base = normal})
  check.fails("dimensions", distance, dp{alpha = 1, base = normal},
    dp{alpha = 1, base = law.mvnormal({0, 0}, {{1, 0}, {0, 1}})})
  check.fails("no intensity of finite mean", distance, py{alpha = -0.2, sigma = 0.5}, dp{alpha = 1})
end)
