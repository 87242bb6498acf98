local check = require "check"
local core = require "polya.core"

local small = tally.spectrum{2, 1, [4] = 1}

check.test("published values, from GibbsTypePriors.jl and BNPdensity", function()
  check.close(ngg{alpha = 0.96, sigma = 0.8}:new_law(500):pdf(10), 8.984618037609138e-11, 1e-8)
  check.close(py{alpha = 1.2, sigma = 0.8}:new_law(500):pdf(10), 2.562372640654159e-5, 1e-8)
  check.close(dp{alpha = 1.2}:new_law(500):pdf(10), 0.09844487393917364, 1e-8)
  check.close(py{alpha = 0, sigma = 0.8}:expected_new(100), 42.7094763347, 1e-9)
  check.close(dp{alpha = 1}:expected_new(100), 5.187378, 1e-6)
end)

check.test("values from high-precision quadrature", function()
  check.close(dp{alpha = 2}:expected_new(100), 8.39455701548, 1e-8)
  check.close(py{alpha = 2, sigma = 0.5}:expected_new(100), 26.3523034853, 1e-8)
  check.close(ngg{alpha = 2, sigma = 0.5}:expected_new(100), 26.9991129325, 1e-8)
  local model = ngg{alpha = 2, sigma = 0.5}:update(small)
  check.close(model:expected_new(20), 6.44055704809, 1e-7)
  check.close(model:new_law(20):cdf(4), 0.22135354896, 1e-7)
  check.close(model:discovery(20), 0.251972079155, 1e-7)
  check.close(ngg.calibrate{clusters = 10, n = 100, sigma = 0.25}.alpha, 0.96243898, 1e-6)
end)

check.test("closed forms agree with the derived forecasts, exact and approximate", function()
  local sizes = {0, 1, 2, 50, 3000, 1e5, 1e12}
  for _, model in ipairs {
    dp{alpha = 1e-8}, dp{alpha = 1e8}, py{alpha = -0.4, sigma = 0.5},
    py{alpha = 5, sigma = 0.999}:update(small), py{alpha = 5, sigma = 1e-9}:update(small),
    py{alpha = 5, sigma = 0.3}:update(tally.spectrum{1e6, [1e6] = 1e6}),
  } do
    local laws = core.forecast(model, sizes)
    for i, more in ipairs(sizes) do
      local name, exact = ("%s, %g more"):format(model, more), more <= 2e4
      check.equal(laws[i].method, exact and "exact" or "approximate")
      check.close(laws.numbers:get(i, 1), model:expected_new(more), exact and 1e-11 or 1e-6, name)
      check.close(laws.numbers:get(i, 2), model:discovery(more), exact and 1e-11 or 1e-6, name)
      check.close(laws[i]:mean(), model:expected_new(more), exact and 1e-11 or 1e-4, name)
    end
  end
end)

check.test("the approximate law continues the exact one", function()
  for _, model in ipairs {
    dp{alpha = 0.5}, ngg{alpha = 0.1, sigma = 0.2}, ngg{alpha = 30, sigma = 0.8}:update(small),
  } do
    local laws = core.forecast(model, {20000, 20001})
    check.close(laws.numbers:get(2, 1), laws.numbers:get(1, 1) + laws.numbers:get(1, 2), 1e-5)
    for _, p in ipairs { 0.01, 0.3, 0.5, 0.9, 0.99 } do
      local x = laws[1]:quantile(p)
      check.within(laws[2]:cdf(x), laws[1]:cdf(x), 1e-3, tostring(model))
    end
  end
end)

check.test("a long forecast has the spread of the limit law", function()
  -- K / sqrt(n) tends to sqrt(2) |Z| for a standard normal Z (Pitman, 2006, section 3.3).
  local clusters, normal = py{alpha = 0, sigma = 0.5}:new_law(1e12), law.normal(0, 1)
  for _, p in ipairs { 0.025, 0.5, 0.975 } do
    check.within(2 * normal:cdf(clusters:quantile(p) / math.sqrt(2e12)) - 1, p, 1e-3)
  end
end)

check.test("the exact urn of ngg reaches the exact law of new values", function()
  local model, draws = ngg{alpha = 3, sigma = 0.6}:update(small), 3000
  local exact, counts = model:new_law(300), {}
  for i = 1, draws do counts[i] = math.max(model.k, model:sample(300):max()) - model.k end
  check.within(array(counts):mean(), exact:mean(), 4 * exact:sd() / math.sqrt(draws))
  check.close(array(counts):sd(), exact:sd(), 0.06)
end)

check.test("calibrate", function()
  check.close(dp.calibrate{clusters = 30, n = 1e9}:expected_new(1e9), 30, 1e-10)
  local negative = py.calibrate{clusters = 5, n = 100, sigma = 0.5}
  check.close(negative:expected_new(100), 5, 1e-10)
  check.equal(negative.alpha < 0, true)
  check.equal(dp.calibrate{clusters = 3, n = 9, base = law.normal(0, 1)}.base, law.normal(0, 1))
  check.fails("at least 11.2697", ngg.calibrate, {clusters = 5, n = 100, sigma = 0.5})
  check.fails("below n", dp.calibrate, {clusters = 100, n = 100})
end)

check.test("accumulation curves", function()
  local model = ngg{alpha = 2, sigma = 0.5}:update(small)
  local curve = model:accumulation(200, {level = 0.8})
  check.equal(curve.n[1], 8)
  check.equal(curve.high[1], 4)
  for _, i in ipairs { 2, 20, #curve } do
    local more = curve.n[i] - 8
    check.close(curve.k[i], 4 + model:expected_new(more), 1e-10)
    check.close(curve.discovery[i], model:discovery(more), 1e-10)
    check.equal(curve.low[i], 4 + model:new_law(more):quantile(0.1))
  end
  check.contains(dp{alpha = 1}:accumulation{10, 1e6},
    "From n = 1000000 on, the figures are approximate")
  check.fails("ascending", model.accumulation, model, {5, 3})
  check.fails("level is 2", model.accumulation, model, 10, {level = 2})
  check.fails("more is -1", model.accumulation, model, -1)
end)

check.test("the curve so far is the mean over subsets", function()
  local seen = dp{alpha = 1}:update{1, 1, 1, 2}:accumulation():info().seen
  check.equal(#seen.n, 4)
  for size, distinct in ipairs { 1, 1.5, 1.75, 2 } do check.close(seen.k[size], distinct, 1e-13) end
end)

check.test("under a base with atoms, new means not seen before", function()
  local base = law.mixture({law.empirical{0, 1}, law.uniform(2, 4)}, {0.5, 0.5})
  local model, missed, diffuse = dp{alpha = 4, base = base}:update{1, 3, 1}, 1, 0
  for n = 3, 32 do
    missed, diffuse = missed * (1 - 1 / (4 + n)), diffuse + 2 / (4 + n)
  end
  check.close(model:expected_new(30), 1 - missed + diffuse, 1e-12)
  check.close(model:discovery(30), (missed + 2) / 37, 1e-12)
  local counts = model:new_law(30)
  check.equal(counts.method, "simulated")
  check.within(counts:mean(), model:expected_new(30), 4 * counts:sd() / 63)
  check.equal(model:expected_new_error(30), 0)
  local coin = dp{alpha = 4, base = law.empirical{0, 1}}:update{1}
  check.within(coin:new_law(2):pdf(0), 3 / 5 * 4 / 6, 0.03)
  check.equal(coin:new_law(50):cdf(1), 1)
  check.contains(model:accumulation(30), "the band is simulated")
end)

check.test("forecasts survive the ends of alpha's range", function()
  for _, family in ipairs { py, ngg } do
    check.close(family{alpha = 1e308, sigma = 0.9}:new_law(1e6):mean(), 1e6, 1e-9)
  end
  check.close(ngg{alpha = 1e-100, sigma = 0.5}:update(small):expected_new(1e6),
    py{alpha = 0, sigma = 0.5}:update(small):expected_new(1e6), 1e-6)
end)
