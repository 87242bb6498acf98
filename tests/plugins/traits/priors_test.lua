-- The priors that learn.
local check = require "check"
local support = require "plugins.traits.support"

local A = traits.allocation
local FEATURES = A({ { 1, 2, 4 }, { 1 }, { 2, 3 }, { 2, 3 } }, 4)
local COUNTS = A({ { 1 }, { 3, 4 }, { 3, 3 }, { 3, 3 }, { 1, 1, 4 } }, 4)

local function priors(mass)
  local rates = crm.gengamma { alpha = 1.5 * mass, sigma = 0.4, rate = 0.8 }
  return {
    traits.ibp { mass = mass, concentration = -0.2, sigma = 0.4 },
    traits.poisson { rates = rates, presence = true },
    traits.poisson { rates = rates },
    traits.negative_binomial { r = 0.7, mass = 2 * mass, concentration = 2 },
    traits.negative_binomial { r = 6, mass = mass / 4, concentration = 6 },
  }
end

check.test("values computed independently", function()
  local plain, stable = traits.ibp { mass = 2 },
    traits.ibp { mass = 3, concentration = 2, sigma = 0.4 }
  check.close(plain:update(FEATURES):log_evidence(), -10.9282394355, 1e-9)
  check.close(plain:expected_new(1000), 14.9709417211, 1e-9)
  check.close(stable:update(FEATURES):log_evidence(), -14.3189437316, 1e-9)
  check.close(stable:expected_new(1000), 176.516205077, 1e-9)
  local poisson = traits.poisson { rates = crm.gamma { alpha = 2, rate = 1.5 } }
  check.close(poisson:update(COUNTS):log_evidence(), -18.2597525295, 1e-9)
end)

check.test("the buffet's expected traits are the sum of its rates, at extremes too", function()
  for _, case in ipairs { { 1e-8, 0 }, { 1e10, 0.5 }, { -0.9989, 0.999 }, { 3, 1e-12 } } do
    local c, sigma, rate, sum = case[1], case[2], 1, 0
    for i = 0, 299 do sum, rate = sum + rate, rate * (c + sigma + i) / (c + 1 + i) end
    check.close(traits.ibp { mass = 1, concentration = c, sigma = sigma }:expected_new(300), sum,
      1e-12)
  end
end)

check.test("probabilities sum to 1", function()
  local features = support.allocations(support.possible_traits(2, 1), 2, 9)
  local counts = support.allocations(support.possible_traits(2, 5), 2, 2)
  for i, prior in ipairs(priors(0.3)) do
    local sum = 0
    for _, data in ipairs(i <= 2 and features or {}) do
      sum = sum + support.probability(prior, data)
    end
    if i <= 2 then check.within(sum, 1, 1e-7, tostring(prior)) end
  end
  for _, prior in ipairs {
    traits.poisson { rates = crm.gengamma { alpha = 0.2, sigma = 0.4, rate = 40 } },
    traits.negative_binomial { r = 0.7, mass = 0.03, concentration = 90 },
  } do
    local sum = 0
    for _, data in ipairs(counts) do sum = sum + support.probability(prior, data) end
    check.close(sum, prior:new_law(2):cdf(2), 1e-9, tostring(prior))
  end
end)

check.test("presences on a gamma CRM of many indices agree with direct integration", function()
  local n, rate = 4000, 1.5
  for _, holders in ipairs { 1, 35, 37, 1500, 3993, 4000 } do
    local trait, integral = array.fill(1, holders):cumsum(), 0
    local prior = traits.poisson { rates = crm.gamma { alpha = 1, rate = rate }, presence = true }
    local got = prior:update(A({ trait }, n)):log_evidence() + math.log(1 + n / rate)
    for t = -40, 4, 0.005 do
      local s = math.exp(t)
      local hit = s < 1e-5 and s * (1 - s / 2) or 1 - math.exp(-s)
      local log_density = holders * math.log(hit) - (n - holders + rate) * s
      integral = integral + 0.005 * math.exp(log_density - got)
    end
    check.close(integral, 1, 1e-8, "holders " .. holders)
  end
end)

check.test("batches, order and files change nothing", function()
  for _, prior in ipairs(priors(3)) do
    seed(3)
    local data = prior:sample(30)
    local whole, stream = prior:update(data), prior:prior()
    for _, index in ipairs(data) do stream:observe(index) end
    check.equal(stream, whole)
    local resumed = support.round_trip(prior:update(data:restrict(2))):update(data:slice(3))
    check.close(resumed:log_evidence(), whole:log_evidence(), 1e-13)
    check.close(prior:update(data:permute { 5, 3, 1, 2, 4 }):log_evidence(), whole:log_evidence(),
      1e-13)
    check.equal(support.round_trip(whole:predict()), whole:predict())
  end
end)

check.test("samplers follow the evidence", function()
  for _, prior in ipairs(priors(0.5)) do
    support.check_sampler(prior, 2, A { { 1, 2 }, { 2 } }, 8000)
  end
  seed(4)
  for _, prior in ipairs(priors(40)) do
    local mean = prior:expected_new(500)
    check.within(prior:sample(500).k, mean, 4 * math.sqrt(mean), tostring(prior))
  end
end)

check.test("predictions are ratios of evidences, and the means of draws", function()
  local seen = traits.from_labels { { "oak", "ash" }, { "oak" }, {} }
  for _, prior in ipairs(priors(1)) do
    local m = prior:update(seen)
    local next_index = m:predict()
    local nothing = math.exp(m:update(A({}, 1)):log_evidence() - m:log_evidence())
    local neither = (1 - next_index:chance "oak") * (1 - next_index:chance "ash")
    check.close(neither * next_index.new:pdf(0), nothing, 1e-9)
    check.equal(next_index:frame().trait[1], "oak")
  end
  seed(5)
  local m, sum = traits.ibp { mass = 1 }:update(seen), 0
  for _ = 1, 400 do sum = sum + m:draw():weights()[1] end
  check.within(sum / 400, m:predict():chance "oak", 0.04)
end)

check.test("fit finds the parameters of a large sample", function()
  seed(6)
  local buffet = traits.ibp { mass = 1 }:fit(traits.ibp { mass = 40, concentration = 3,
    sigma = 0.5 }:sample(1000))
  check.within(buffet.sigma, 0.5, 0.04)
  check.close(buffet.mass, 40, 0.2)
  local data = traits.poisson { rates = crm.gengamma { alpha = 40, sigma = 0.4,
    rate = 2 } }:sample(500)
  for _, presence in ipairs { false, true } do
    local start = traits.poisson { rates = crm.gengamma { alpha = 1, sigma = 0.1 },
      presence = presence }
    check.within(start:fit(data).rates.sigma, 0.4, 0.06)
  end
  local bursts = traits.negative_binomial { r = 0.5, mass = 20, concentration = 4 }:sample(500)
  check.close(traits.negative_binomial { r = 2, mass = 1 }:fit(bursts).r, 0.5, 0.2)
  check.contains(traits.negative_binomial { r = 1,
    mass = 1 }:fit(data:restrict(30):presence()).note, "boundary r")
  check.fails("a single index", buffet.fit, buffet:prior(), A { { 1 }, { 1 } })
  local pair = A { { 1, 2 }, { 1 }, { 2 } }
  check.fails("2 indices settle only 2", buffet.fit, buffet:prior(), pair)
  check.close(traits.ibp { mass = 1 }:fit(pair, { fixed = { "sigma" } }).mass, 2, 1e-5)
  check.fails("no trait occurs twice", buffet.fit, buffet:prior(), A { { 1 }, { 2 }, { 3 } })
  check.fails("no index holds a trait", buffet.fit, buffet:prior(), A({}, 3))
end)

check.test("distances and studies", function()
  local function gamma(alpha) return traits.poisson { rates = crm.gamma { alpha = alpha } } end
  check.close(distance(gamma(1), gamma(3)), 2, 1e-9)
  check.close(distance(gamma(1):update(COUNTS), gamma(3):update(COUNTS)),
    2 / 5 + 12 / 5 * (3 / 13 - 1 / 11), 1e-9) -- the masses' gap, and the bases'
  check.equal(distance.detail(gamma(1):update(COUNTS), gamma(3):update(COUNTS)).kind, "exact")
  local a, b = traits.ibp { mass = 1 }, traits.ibp { mass = 3 }
  check.equal(distance.detail(a:update(FEATURES), b:update(FEATURES)).kind, "upper bound")
  check.close(distance(a:update(FEATURES), b:update(FEATURES), { metric = "predictive" }), 2 / 5,
    1e-12)
  seed(7)
  check.within(merging(gamma(1), gamma(3), gamma(2):sample(1000),
    { order = "random", repeats = 2 }):rate(), -1, 0.02)
  check.equal(compare({ a = a:update(FEATURES), b = b:update(FEATURES:permute { 2, 1 }) }).model[1],
    "b")
  check.fails("cannot be ranked", compare, { a = a, b = gamma(1) }, FEATURES)
  check.fails("different data", compare,
    { a = a:update(FEATURES), b = b:update(COUNTS:presence()) })
end)

check.test("what cannot be learnt is refused, and nothing is lost", function()
  local m = traits.ibp { mass = 1 }:update(FEATURES)
  check.fails("data:presence()", m.observe, m, COUNTS)
  check.equal(m, traits.ibp { mass = 1 }:update(FEATURES))
  check.fails("above -sigma", traits.ibp, { mass = 1, concentration = 0 })
  check.fails("generalised gamma", traits.poisson, { rates = crm.beta { mass = 1 } })
  check.fails("this sample needs", m.sample, traits.ibp { mass = 1e12 }, 1e6)
end)

check.test("the curve so far is the mean over orders", function()
  local figure = traits.ibp { mass = 1 }:update(FEATURES):figure()
  check.close(figure[3].y[2], 2, 1e-12)
  check.close(figure[3].y[3], 1 + 1 / 2 + 2 * 5 / 6, 1e-12)
  check.equal(figure[2].y[1], 4)
end)
