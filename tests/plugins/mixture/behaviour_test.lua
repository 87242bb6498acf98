-- Mixtures as users meet them: streams, awkward data, draws, saving and errors.
local check = require "check"

local galaxies = csv.read(polya.data("galaxies.csv")).velocity / 1000
local normal = mixture.normal { mean = 20, kappa = 0.01, shape = 2, scale = 1 }
local model = mixture { prior = dp { alpha = 1 }, component = normal, particles = 256 }
local SHORT = { iterations = 200, chains = 2 }

local function few(prior, component)
  return mixture { prior = prior, component = component, particles = 64 }
end

check.test("sorted data, in a batch or a stream, give the evidence within its error", function()
  seed(1)
  local precise =
    mixture { prior = dp { alpha = 1 }, component = normal, particles = 2048 }:update(galaxies)
  assert(precise:evidence_error() < 0.1)
  local stream = model:prior()
  for _, x in ipairs(galaxies) do stream:observe(x) end
  local halves = model:update(galaxies:slice(1, 50)):update(galaxies:slice(51, 82))
  for _, other in ipairs { model:update(galaxies), stream, halves } do
    assert(other:evidence_error() < 0.4)
    check.within(other:log_evidence(), precise:log_evidence(), 4 * other:evidence_error() + 0.1)
    check.equal(other:partition()[1], other:partition()[7])
    assert(other:coclustering():get(1, 82) < 0.01)
  end
end)

check.test("the standard error is the spread over seeds", function()
  local values, errors = {}, {}
  for i = 1, 30 do
    seed(i)
    local posterior = model:update(galaxies:slice(1, 25))
    values[i], errors[i] = posterior:log_evidence(), posterior:evidence_error()
  end
  check.close(array(errors):mean(), array(values):sd(), 0.4)
end)

check.test("a change of units changes only the Jacobian", function()
  local function evidence(x)
    seed(1)
    return few(dp { alpha = 1 }, mixture.normal { like = x }):update(x):log_evidence()
  end
  local x = galaxies:slice(1, 30)
  for _, unit in ipairs { 1e6, 1e-6 } do
    check.within(evidence(x * unit) + #x * math.log(unit), evidence(x), 1e-6)
  end
  check.within(evidence(x + 1e7), evidence(x), 1e-5)
end)

check.test("one point, constant data, a cluster for each point, and weights that underflow",
  function()
  seed(1)
  check.close(model:update(3):log_evidence(), law.student(4, 20, math.sqrt(50.5)):log_pdf(3), 1e-12)
  check.equal(model:mcmc(3, SHORT):clusters():max(), 1)
  local constant = array.fill(5, 40)
  local flat = few(dp { alpha = 1 }, mixture.normal { like = constant })
  check.equal(flat:update(constant):partition():max(), 1)
  check.equal(flat:mcmc(constant, SHORT):partition():max(), 1)
  local apart = array.linspace(1e3, 6e4, 60)
  local sharp =
    few(dp { alpha = 1 }, mixture.normal { mean = 0, kappa = 1e-12, shape = 1e4, scale = 1e4 })
  check.equal(sharp:mcmc(apart, SHORT):clusters():min(), 60)
  check.equal(sharp:update(apart):partition():max(), 60)
  local tight = mixture.normal { mean = 0, kappa = 1, shape = 1e4, scale = 1 }
  local far = { 50, -50, 60, -60, 0, 0.01 }
  local exact = mixture { prior = dp { alpha = 1 }, component = tight }:update(far):log_evidence()
  assert(exact < -1e4)
  check.within(few(dp { alpha = 1 }, tight):update(far):log_evidence(), exact, 0.5)
end)

check.test("two clusters of 25 are found in 20 dimensions", function()
  seed(1)
  local rows = {}
  for i = 1, 50 do rows[i] = (law.normal(i <= 25 and -3 or 3, 1):sample(20)):totable() end
  for _, component in ipairs {
    mixture.mvnormal { like = rows },
    mixture.mvnormal { mean = array.fill(0, 20), kappa = 0.1, df = 40, scale = 20 },
  } do
    local prior = few(dp { alpha = 1 }, component)
    for _, fit in ipairs { prior:update(rows), prior:mcmc(rows, { iterations = 50 }) } do
      local labels = fit:partition()
      for i = 1, 50 do check.equal(labels[i], i <= 25 and 1 or 2) end
    end
  end
end)

check.test("a seed fixes the chains, whatever the threads, and they differ from each other",
  function()
  local script = check.scratch("threads.lua", [[
    seed(3)
    local x = csv.read(polya.data("galaxies.csv")).velocity
    local m = mixture{prior = ngg{alpha = 1, sigma = 0.2}, component = mixture.normal{like = x},
      particles = 64}
    print(("%a %a"):format(m:update(x):log_evidence(),
      m:mcmc(x, {iterations = 50}):traces().log_likelihood:sum()))
  ]])
  local one = check.shell(check.program .. " --threads 1 " .. check.quote(script))
  check.contains(one, "0x1.")
  check.equal(check.shell(check.program .. " --threads 3 " .. check.quote(script)), one)
  local trace = model:mcmc(galaxies, SHORT):clusters()
  assert(trace:slice(1, 200) ~= trace:slice(201, 400))
end)

local twenty = galaxies:slice(1, 20)
local groups = array.fill(1, 20):cumsum() % 3

local function round_trip(value)
  local path = check.scratch("value.polya")
  save(value, path)
  return restore(path)
end

check.test("restored models and chains continue bit for bit", function()
  local laplace = mixture.laplace { like = twenty }
  for _, case in ipairs {
    { ngg { alpha = 1, sigma = 0.3 }, normal, twenty }, { dp { alpha = 1 }, laplace, twenty },
    { hdp { alpha = 1, gamma = 1 }, normal, groups, twenty },
    { dp { alpha = 1 }, mixture.regression { like = { x = groups, y = twenty } }, groups, twenty },
  } do
    seed(1)
    local prior, more = few(case[1], case[2]), case[4] and { 7, 20 } or { 20 }
    local posterior = prior:update(table.unpack(case, 3))
    local back = round_trip(posterior):observe(table.unpack(more))
    check.equal(back:log_evidence(), posterior:observe(table.unpack(more)):log_evidence())
    check.equal(back, posterior)
    table.insert(case, { iterations = 30, keep = 8 })
    local chain = prior:mcmc(table.unpack(case, 3))
    check.equal(round_trip(chain):continue(45), chain:continue(45))
    check.equal(chain:continue(45):clusters():slice(76, 105), chain:clusters():slice(31, 60))
    check.equal(round_trip(chain:predict(more[2] and 1)), chain:predict(more[2] and 1))
  end
  local hyper = few(py { alpha = law.gamma(2, 1), sigma = 0.2 }, normal):mcmc(twenty, SHORT)
  check.equal(round_trip(hyper):continue(10), hyper:continue(10))
  local exact = mixture { prior = dp { alpha = 1 }, component = normal }:update { 19, 25, 20 }
  check.equal(round_trip(exact):log_evidence(), exact:log_evidence())
end)

check.test("draws of the density, and samples, average to the predictive law", function()
  local rows = { { 0, 0 }, { 1, 1.2 }, { -1, -0.7 }, { 2, 2 } }
  for _, case in ipairs {
    { py { alpha = 1, sigma = 0.5 }, mixture.normal { like = { 1, 2, 6 } }, { { 1, 2, 6 } }, 2 },
    { dp { alpha = 1 }, mixture.normal { like = { 1, 2, 6 } }, { {} }, 2 },
    { dp { alpha = 1 }, mixture.poisson { rate = 0.3 }, { { 1, 2, 9 } }, 2 },
    { dp { alpha = 1 }, mixture.categorical { categories = 3 }, { { 1, 1, 3 } }, 2 },
    { dp { alpha = 0.3 }, mixture.mvnormal { like = rows }, { rows }, { { 1, 0.5 } } },
    { hdp { alpha = 1, gamma = 2 }, mixture.poisson { rate = 0.3 }, { { 1, 1, 2 }, { 1, 2, 9 } }, 2,
      2 },
    { dp { alpha = 0.3 }, mixture.regression { mean = { 0, 0 }, kappa = { { 1, 0.5 }, { 0.5, 1 } },
      scale = 1 },
      { { 1, 2, 3 }, { 1, 2, 2 } }, 3, 4 },
  } do
    seed(1)
    local posterior = mixture { prior = case[1], component = case[2] }:update(table.unpack(case[3]))
    local function at(law)
      return array(type(case[4]) == "table" and law:pdf(case[4]) or { law:pdf(case[4]) })[1]
    end
    local law, densities, firsts = posterior:predict(case[5]), {}, {}
    for i = 1, 1500 do
      local sampled = posterior:sample(case[5] and { case[5], case[5] } or 2)
      densities[i], firsts[i] = at(posterior:draw(case[5])),
        law.dimension > 1 and sampled:get(2, 1) or sampled[2]
    end
    densities, firsts = array(densities), array(firsts)
    local what = tostring(case[2])
    check.within(densities:mean(), at(law), 4 * densities:sd() / math.sqrt(1500), what)
    local mean, sd = law:mean(), law:sd()
    if law.dimension > 1 then mean, sd = mean[1], sd[1] end
    check.within(firsts:mean(), mean, 4 * sd / math.sqrt(1500), what)
    check.close(firsts:sd(), sd, 0.2, what)
  end
end)

check.test("a band has the quantiles of a known posterior", function()
  seed(1)
  local answers = { 1, 1, 1, 2, 1, 2, 1 }
  local band =
    mixture { prior = dp { alpha = 1e-8 }, component = mixture.categorical { categories = 2 } }
    :update(answers):density { at = 1, level = 0.8 }
  check.close(band.density[1], 6 / 9, 1e-6)
  check.within(band.lower[1], law.beta(6, 3):quantile(0.1), 0.02)
  check.within(band.upper[1], law.beta(6, 3):quantile(0.9), 0.02)
end)

check.test("the moves for large data agree with plain sweeps", function()
  -- With one member in each group the hierarchical DP is a DP, which it samples without births.
  local x, y = law.uniform(0, 1):sample(240), law.mixture({ law.normal(0, 1), law.normal(3, 1) },
    { 1, 1 }):sample(240)
  local rows, apart, options =
    matrix.from_columns { x, y }, array.linspace(1, 240, 240), { iterations = 1500, chains = 2 }
  for _, case in ipairs { { mixture.normal { like = y }, y },
    { mixture.mvnormal { like = rows }, rows } } do
    local quick = few(dp { alpha = 1 }, case[1]):mcmc(case[2], options):diagnostics()[1]
    local plain =
      few(hdp { alpha = 1, gamma = 1 }, case[1]):mcmc(apart, case[2], options):diagnostics()[1]
    check.within(quick.mean, plain.mean, 4 * plain.sd * math.sqrt(1 / quick.ess + 1 / plain.ess))
  end
end)

check.test("WAIC is near -2 LPML", function()
  seed(1)
  local x = law.mixture({ law.normal(0, 1), law.normal(5, 1) }, { 1, 1 }):sample(200)
  local chain = mixture { prior = dp { alpha = 1 }, component = mixture.normal { like = x } }
    :mcmc(x, { iterations = 500 })
  check.within(chain:waic(), -2 * chain:lpml(), 1)
end)

check.test("fit finds the maximum of the evidence", function()
  local data = { 9, 9.5, 20, 20.3, 21, 33, 26 }
  local function at(alpha) return mixture { prior = dp { alpha = alpha }, component = normal } end
  local fitted = at(0.1):fit(data)
  for _, factor in ipairs { 0.97, 1.03 } do
    local nearby = at(fitted:params().prior.alpha * factor):update(data)
    assert(nearby:log_evidence() < fitted:log_evidence())
  end
  local held = mixture { prior = py { alpha = 1, sigma = 0.3 }, component = normal }:fit(data,
    { fixed = "sigma" })
  check.equal(held:params().prior.sigma, 0.3)
end)

check.test("diagnostics say plainly whether the chains have mixed", function()
  seed(1)
  local brief = model:mcmc(galaxies, { iterations = 20 })
  check.contains(brief, "NOT MIXED")
  check.contains(brief:diagnostics(), "have NOT mixed")
  local longer = brief:continue(1000)
  check.equal(longer:diagnostics():info().mixed, true)
  check.equal(#longer:traces(), 4 * 1020)
  check.equal(longer:traces()[1021].chain, 2)
  assert(distance(longer, model:update(galaxies)) < 0.05)
  for _, what in ipairs { "density", "clusters", "partition", "coclustering", "traces" } do
    plot(brief:figure(what), check.scratch(what .. ".svg"))
    check.contains(check.read(check.scratch(what .. ".svg")), "<svg")
  end
end)

check.test("bad input is refused by name, and nothing is lost", function()
  local counts = few(dp { alpha = 1 }, mixture.poisson { rate = 1 }):update { 1, 2, 3 }
  local before = round_trip(counts)
  check.fails("data[2] must be a whole number", counts.observe, counts, { 4, 2.5 })
  check.equal(counts, before)
  check.fails("leave the base out", few, dp { alpha = 1, base = law.normal(0, 1) }, normal)
  check.fails("already seen data", few, dp { alpha = 1 }:update { 1 }, normal)
  check.fails("prior on partitions", few, normal, normal)
  check.fails("mean is missing", mixture.normal, {})
  check.fails("positive definite", mixture.mvnormal,
    { mean = { 0, 0 }, scale = { { 1, 2 }, { 2, 1 } } })
  check.fails("each point is a row", model.update, model, { { 1, 2 } })
  check.fails("has seen no data", model.partition, model)
  local hyper = few(dp { alpha = law.gamma(2, 1) }, normal)
  check.fails("only MCMC", hyper.update, hyper, { 1 })
end)

check.test("the default grid resolves the bulk of the data despite far outliers", function()
  seed(1)
  local x = { -1000, 1000 }
  for i = 1, 60 do x[i + 2] = 20 + law.normal(0, 1):quantile((i - 0.5) / 60) end
  local posterior = few(dp { alpha = 1 }, normal):update(x)
  check.close(posterior:density().density:max(), posterior:predict():pdf(20), 0.05)
end)

check.test("like scales to the bulk, so a Cauchy sample's peak is found", function()
  seed(1)
  local x = { 1e6 }
  for i = 1, 300 do x[i + 1] = math.tan(math.pi * ((i - 0.5) / 300 - 0.5)) end
  local posterior = few(dp { alpha = 1 }, mixture.normal { like = x }):update(x)
  check.close(posterior:predict():pdf(0), 1 / math.pi, 0.2)
end)
