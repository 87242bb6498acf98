-- Fitting, the studies and the pictures.
local check = require "check"

local mcycle = csv.read(polya.data("mcycle.csv"))
local times, accel = mcycle.times, mcycle.accel

check.test("the fit on the motorcycle data is the one that scikit-learn finds", function()
  local m = gp { kernel = kernel.rbf {} }:fit(times, accel, { fixed = { "mean" } })
  check.within(m:log_evidence(), -621.13656, 1e-4)
  check.close(m.kernel.lengthscale, 5.2405, 1e-3)
  check.close(m.noise_sd ^ 2, 508.63, 1e-3)
  check.equal(m.mean, 0)
end)

check.test("a fit does not depend on the units", function()
  for _, k in ipairs { kernel.rbf {}, kernel.matern {} } do
    local want = gp { kernel = k }:fit(times, accel)
    for _, unit in ipairs { 1e-7, 1e6 } do
      local m = gp { kernel = k }:fit(times / unit + 1e3 / unit, (accel + 1e6) * unit)
      check.within(m:log_evidence() + #times * math.log(unit), want:log_evidence(), 1e-4)
      check.close(m.kernel.lengthscale * unit, want.kernel.lengthscale, 1e-2)
    end
  end
end)

check.test("a custom kernel fits as the built-in one does", function()
  local x, y = times:slice(30, 60), accel:slice(30, 60)
  local custom = kernel.custom {
    covariance = function(a, b) return math.exp(-math.abs(a - b)) end, lengthscale = 1,
  }
  check.within(gp { kernel = custom }:fit(x, y):log_evidence(),
    gp { kernel = kernel.matern { nu = 0.5 } }:fit(x, y):log_evidence(), 1e-4)
end)

check.test("a fit finds the input that does not matter", function()
  seed(1)
  local x = law.mvnormal({ 0, 0 }, { { 1e4, 0 }, { 0, 1e-4 } }):sample(120)
  local y = (x:column(1) / 50):map(math.sin) + law.normal(0, 0.1):sample(120)
  local m = gp { kernel = kernel.rbf { lengthscale = { 1, 1 } } }:fit(x, y)
  assert(m.kernel.lengthscale[1] / 100 < 2 and m.kernel.lengthscale[2] / 0.01 > 20)
  check.close(m.noise_sd, 0.1, 0.25)
end)

check.test("a long series gives back the parameters that it was drawn with", function()
  seed(1)
  local x = law.uniform(0, 1e4):sample(2e4)
  local truth = gp { kernel = kernel.matern { lengthscale = 7, variance = 9 }, noise_sd = 0.5 }
  local m = gp { kernel = kernel.matern {} }:fit(x, truth:sample(x))
  check.close(m.kernel.lengthscale, 7, 0.1)
  check.close(m.kernel.variance, 9, 0.15)
  check.close(m.noise_sd, 0.5, 0.03)
end)

check.test("constant data and one point fit on a boundary, and say so", function()
  for _, k in ipairs { kernel.rbf {}, kernel.matern {} } do
    for _, data in ipairs { { { 1, 2, 3, 4 }, { 7, 7, 7, 7 } }, { 1, 7 } } do
      local m = gp { kernel = k }:fit(data[1], data[2])
      check.contains(m, "boundary")
      check.close(m:predict(2.5):mean(), 7, 1e-6)
    end
  end
end)

check.test("rows with their own noise leave noise_sd alone", function()
  local m = gp { kernel = kernel.matern {}, noise_sd = 3 }:fit(times, accel, { noise_sd = times })
  check.close(m.noise_sd, 3, 1e-12)
end)

check.test("merging and compare take x and y", function()
  local rough = gp { kernel = kernel.matern { nu = 0.5, lengthscale = 5, variance = 2000 },
    noise_sd = 22 }
  local smooth = gp { kernel = kernel.rbf { lengthscale = 5, variance = 2000 }, noise_sd = 22 }
  local path = merging(rough, smooth, times, accel, { sizes = { 20, 133 } })
  check.close(path.distance[2], distance(rough:update(times, accel), smooth:update(times, accel)),
    1e-6)
  local ranked = compare({ rough = rough, smooth = smooth }, times, accel)
  check.close(ranked.log_evidence[1], smooth:update(times, accel):log_evidence(), 1e-12)
end)

check.test("the picture's band holds 95% of the predictive law", function()
  local m = gp { kernel = kernel.matern {} }:fit(times, accel)
  local band = m:figure()[1]
  check.close(m:predict(band.x[99]):cdf(band.high[99]), 0.975, 1e-10)
end)

check.test("every shape of process can be plotted", function()
  local prior = gp { kernel = kernel.rbf {}, noise_sd = 0.1 }
  for i, m in ipairs { prior, prior:update(1, 1), prior:update({ 0, 1 }, { { 1, 2 }, { 3, 5 } }),
    prior:update({ { 0, 1 }, { 1, 3 } }, { 1, 2 }),
      prior:update({ { 0, 1, 2 }, { 1, 1, 2 } }, { 1, 2 }) } do
    local path = check.scratch(i .. ".svg")
    m:plot(path)
    check.contains(check.read(path), "</svg>")
  end
end)

local function noisy(values, sd)
  seed(1)
  return values + law.normal(0, sd):sample(#values)
end

check.test("a fit finds a period that it was not told", function()
  seed(2)
  local x = law.uniform(0, 1e5):sample(100)
  local y = noisy((x * 2 * math.pi / 7300):map(math.sin), 0.3)
  check.close(gp { kernel = kernel.periodic {} }:fit(x, y).kernel.period, 7300, 0.01)
end)

check.test("a linear kernel finds a trend far from the origin", function()
  local years = array.linspace(2000, 2010, 60)
  local m = gp { kernel = kernel.linear {} }:fit(years, noisy(3 * (years - 2000), 1))
  check.within(m:latent(2011):mean(), 33, 1)
end)

check.test("a fit works with the mean held far from the data", function()
  local x = array.linspace(0, 10, 60)
  local m = gp { kernel = kernel.rbf {} }:fit(x, noisy(1e4 + x:map(math.sin), 0.1),
    { fixed = { "mean" } })
  check.close(m.noise_sd, 0.1, 0.3)
end)

check.test("a list of noise levels is used row by row, and not fitted", function()
  for _, k in ipairs { kernel.rbf {}, kernel.matern {} } do
    local prior = gp { kernel = k, noise_sd = times }
    local m, want = prior:fit(times, accel),
      gp { kernel = k }:fit(times, accel, { noise_sd = times })
    check.within(m:log_evidence(), want:log_evidence(), 1e-5)
    assert(m.noise_sd == times)
    check.close(m:predict(9):sd() ^ 2 - m:latent(9):sd() ^ 2, (times ^ 2):mean(), 1e-12)
    check.fails("lists 133 observations", m.update, m, 1, 1)
  end
end)

check.test("a steep period does not stall the search along the other axes", function()
  local t = array.linspace(0, 25, 150)
  local y = noisy(1.2 * t + 0.015 * t ^ 2 + 3 * (t * 2 * math.pi):map(math.sin), 0.1)
  local m = gp { kernel = kernel.rbf {} + kernel.periodic {} }:fit(t, y)
  check.within(m:prior():fit(t, y, { fixed = { "period" } }):log_evidence(), m:log_evidence(), 1e-3)
end)

check.test("a product of kernels fits one variance", function()
  local t = array.linspace(0, 10, 40)
  local prior = gp { kernel = kernel.rbf {} * kernel.linear { variance = 2 } }
  local ranking = compare({ only = prior }, t, noisy(t * t:map(math.sin), 0.1), { fit = true })
  check.equal(ranking.parameters[1], 4) -- a length scale, a variance, the noise and the mean
  check.equal(ranking:posterior().kernel.right.variance, 2)
end)

check.test("a list of noise levels cannot be shuffled apart from its rows", function()
  local prior = gp { kernel = kernel.rbf {}, noise_sd = { 1, 2, 3 } }
  check.fails("cannot be random", merging, prior, prior, { 1, 2, 3 }, { 1, 2, 3 }, { repeats = 2 })
end)
