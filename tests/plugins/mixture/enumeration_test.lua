-- Each engine, prior and component, against the list of all partitions.
local check = require "check"
local brute = require "plugins.mixture.brute"

local function but_last(list)
  return { table.unpack(list, 1, #list - 1) }
end

-- The last of the rows is held out, to test the predictive law. `case.x` makes it supervised.
local function hold(case)
  local log_prior = brute.prior_of(case.prior, case.grouped and case.x)
  local truth = brute.posterior(log_prior, case.marginal, but_last(case.rows or case.y))
  local extended = brute.posterior(log_prior, case.marginal, case.rows or case.y)
  local data = case.x and { but_last(case.x), but_last(case.y) } or { but_last(case.y) }
  local function agrees(fit, tolerance, engine)
    local law, point = fit:predict(case.x and case.x[#case.x]), case.point or case.y[#case.y]
    local log_pdf = type(point) == "table" and law:log_pdf({ point })[1] or law:log_pdf(point)
    check.close(fit:cluster_law():mean(), truth.clusters, tolerance, engine .. ": clusters")
    check.within(fit:coclustering():get(1, 2), truth.together, tolerance, engine .. ": pair")
    check.within(log_pdf, extended.log_evidence - truth.log_evidence, 2 * tolerance,
      engine .. ": next")
  end
  seed(1)
  local model = mixture { prior = case.prior, component = case.component }
  if not case.inexact then
    local exact = model:update(table.unpack(data))
    check.within(exact:log_evidence(), truth.log_evidence, 1e-8)
    check.equal(exact:evidence_error(), 0)
    agrees(exact, 1e-8, "exact")
  end
  local particles = mixture { prior = case.prior, component = case.component, particles = 8000 }
    :update(table.unpack(data))
  check.within(particles:log_evidence(), truth.log_evidence, case.inexact and 0.06 or 0.025)
  agrees(particles, 0.025, "particles")
  table.insert(data, { iterations = 6000, chains = 2, keep = 3000 })
  agrees(model:mcmc(table.unpack(data)), 0.025, "chains")
end

local y = { -1.5, -0.4, 2.2, 1, -1.7, 0.5 }
local normal = mixture.normal { mean = 0.3, kappa = 0.2, shape = 2.5, scale = 0.7 }
local marginal = brute.normal(0.3, 0.2, 2.5, 0.7)
local not_gibbs =
  (crm.gamma { alpha = 1, rate = 3 } + crm.gengamma { alpha = 0.4, sigma = 0.6, rate = 0.1 })
  :normalized()

for _, prior in ipairs {
  dp { alpha = 0.7 }, py { alpha = -0.2, sigma = 0.6 }, ngg { alpha = 0.5, sigma = 0.5 }, not_gibbs,
} do
  check.test("normal clusters under " .. prior.family, function()
    hold { prior = prior, component = normal, marginal = marginal, y = y }
  end)
end

check.test("normal clusters in groups", function()
  hold { prior = hdp { alpha = 0.8, gamma = 1.5 }, component = normal, marginal = marginal, y = y,
    x = { "a", "b", "a", "b", "b", "a" }, grouped = true, inexact = true }
end)

check.test("normal clusters in three dimensions", function()
  local mean, scale = { 0.5, 0, -1 }, { { 2, 0.5, 0.2 }, { 0.5, 1, -0.3 }, { 0.2, -0.3, 3 } }
  hold { prior = py { alpha = 1, sigma = 0.3 }, marginal = brute.mvnormal(mean, 0.3, 4.5, scale),
    component = mixture.mvnormal { mean = mean, kappa = 0.3, df = 4.5, scale = scale },
    y = { { 0, 1, 2 }, { 0.5, 0.2, 1 }, { -2, 1, 0 }, { 3, -1, -1 }, { 2, -1, 0 }, { 1, 0, 0 } } }
end)

check.test("regressions", function()
  local x, rows = { 0, 1, 2, 3, -1, 1.5 }, {}
  for i = 1, #x do rows[i] = { 1, x[i], y[i] } end
  hold { prior = dp { alpha = 1 }, marginal = brute.regression({ 0.2, -0.5 }, { 0.3, 2 }, 2, 0.5),
    component = mixture.regression { mean = { 0.2, -0.5 }, kappa = { 0.3, 2 }, scale = 0.5 },
    x = x, y = y, rows = rows }
end)

check.test("counts", function()
  hold { prior = dp { alpha = 1 }, component = mixture.poisson { shape = 1.5, rate = 0.2 },
    marginal = brute.poisson(1.5, 0.2), y = { 1, 4, 0, 15, 21, 13 } }
end)

check.test("latent classes", function()
  hold { prior = dp { alpha = 1 }, marginal = brute.categorical({ 2, 3 }, 0.4),
    component = mixture.categorical { categories = { 2, 3 }, concentration = 0.4 },
    y = { { 1, 1 }, { 1, 2 }, { 2, 3 }, { 2, 3 }, { 1, 1 }, { 2, 2 } } }
end)

local location, width = law.normal(0, 2), law.gamma(4, 4)
local laplace = mixture.laplace { location = location, scale = width }
local laplace_marginal = brute.on_grid(location, width, function(x, centre, scale)
  return (-(centre - x):abs() / scale):exp() / (2 * scale)
end)

check.test("Laplace clusters", function()
  hold { prior = ngg { alpha = 1, sigma = 0.3 }, component = laplace, marginal = laplace_marginal,
    y = y, inexact = true }
end)

check.test("Laplace clusters in groups, and a group not seen yet", function()
  hold { prior = hdp { alpha = 2, gamma = 1 }, component = laplace, marginal = laplace_marginal,
    y = y,
    x = { 1, 2, 1, 1, 2, 3 }, grouped = true, inexact = true }
end)

check.test("censored Weibull clusters", function()
  local shapes, scales = law.gamma(6, 3), law.lognormal(0.5, 0.8)
  hold { prior = dp { alpha = 1 }, component = mixture.weibull { shape = shapes, scale = scales },
    marginal = brute.on_grid(shapes, scales, function(row, shape, scale)
      local hazard = (row[1] / scale) ^ shape
      return (shape * hazard / row[1]) ^ row[2] * (-hazard):exp()
    end),
    y = { { 0.4, 1 }, { 1, 0 }, { 3, 1 }, { 4, 0 }, { 0.6, 1 }, { 2, 1 } }, point = 2,
      inexact = true }
end)

check.test("hyperpriors", function()
  local alphas, sigmas, size = law.gamma(2, 1), law.beta(2, 3), 12
  local data, total, alpha, sigma = { -3, -1.5, 0, 1.5, 3, 3.1 }, 0, 0, 0
  local sharp = mixture.normal { mean = 0, kappa = 0.01, shape = 5, scale = 0.2 }
  for i = 1, 4 * size do
    for j = 1, size do
      local prior = py { alpha = alphas:quantile((i - 0.5) / 4 / size),
        sigma = sigmas:quantile((j - 0.5) / size) }
      local weight =
        math.exp(mixture { prior = prior, component = sharp }:update(data):log_evidence())
      total, alpha, sigma = total + weight, alpha + weight * prior.alpha,
        sigma + weight * prior.sigma
    end
  end
  seed(1)
  local traces = mixture { prior = py { alpha = alphas, sigma = sigmas }, component = sharp }
    :mcmc(data, { iterations = 8000, chains = 2 }):traces()
  check.close(traces.alpha:mean(), alpha / total, 0.03)
  check.close(traces.sigma:mean(), sigma / total, 0.03)
end)

local function cross_sum(a, b, f)
  local cells, sum = {}, 0
  for i = 1, #a do cells[a[i] * 100 + b[i]] = (cells[a[i] * 100 + b[i]] or 0) + 1 end
  for _, count in pairs(cells) do sum = sum + f(count) end
  return sum
end

check.test("the point partition has the least expected loss of all", function()
  local prior, data = dp { alpha = 1.5 }, { -1.5, -1.1, 2.2, 0.9, 3 }
  local truth = brute.posterior(brute.prior_of(prior), marginal, data)
  local posterior = mixture { prior = prior, component = normal }:update(data)
  for loss, f in pairs { vi = function(c) return c * math.log(c) end,
    binder = function(c) return c * c end } do
    local function risk(labels)
      local sum = cross_sum(labels, labels, f)
      for _, each in ipairs(truth.partitions) do
        sum = sum - 2 * each.weight * cross_sum(labels, each, f)
      end
      return sum
    end
    local least = math.huge
    for _, each in ipairs(truth.partitions) do least = math.min(least, risk(each)) end
    check.within(risk(posterior:partition { loss = loss }), least, 1e-9, loss)
  end
end)

check.test("LPML is the sum of leave-one-out predictive densities", function()
  for prior, tolerance in pairs { [dp { alpha = 1 }] = 1e-9,
    [ngg { alpha = 1, sigma = 0.5 }] = 0.05 } do
    seed(1)
    local model = mixture { prior = prior, component = normal }
    local posterior, sum = model:update(y), 0
    for i = 1, #y do
      local others = { table.unpack(y) }
      local held_out = table.remove(others, i)
      local ordinate = model:update(others):predict():log_pdf(held_out)
      check.within(posterior:log_cpo()[i], ordinate, tolerance)
      sum = sum + ordinate
    end
    check.within(posterior:lpml(), sum, 2 * tolerance)
  end
end)

check.test("reference values", function()
  local data = { -1.55, 1.0, 2.23, -1.7, 2.38, 2.41, 0.43, -2.41, -1.84 }
  local component = mixture.normal { mean = 0, kappa = 0.2, shape = 2, scale = 1 }
  for _, case in ipairs {
    { dp { alpha = 1 }, -19.698858, 0.13426292, 3.3472357 },
    { py { alpha = 1, sigma = 0.4 }, -19.509749, 0.15244356, 4.9654972 },
    { ngg { alpha = 1, sigma = 0.5 }, -19.447664, 0.1590685, 5.5337079 },
  } do
    seed(1)
    local model = mixture { prior = case[1], component = component }
    local posterior = model:update(data)
    check.within(posterior:log_evidence(), case[2], 1e-6)
    check.close(posterior:predict():pdf(0.5), case[3], 1e-6)
    check.close(posterior:cluster_law():mean(), case[4], 1e-6)
    check.close(model:mcmc(data):clusters():mean(), case[4], 0.02)
  end
end)
